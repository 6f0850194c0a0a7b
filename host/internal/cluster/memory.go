package cluster

import (
	"fmt"
	"time"

	"github.com/mrhost/mrhost/host/internal/rusage"
	"github.com/mrhost/mrhost/host/internal/service/api"
)

// memoryInterval is how often the process of a tenant's task is measured.
const memoryInterval = 25 * time.Millisecond

// allow lets the process grow to what was set aside for the tenant's job.
func (s *server) allow(tenant *Tenant) {
	if tenant != nil {
		s.allowed = max(s.allowed, tenant.Memory)
	}
}

// watchMemory fails a tenant's task, and has the worker kill the process, if that outgrows what it is allowed before stop.
func (s *server) watchMemory(tenant *Tenant, now func() status) (stop func()) {
	if tenant == nil {
		return func() {}
	}
	s.allow(tenant)
	check := func() {
		if _, peak := rusage.Measure(); peak > s.allowed {
			s.send(reply{Status: new(now())})
			s.send(reply{Overgrown: true, Error: fmt.Sprintf(
				"a task used more than the %s of memory set aside for its job; raise memory, within your quota", api.Bytes(tenant.Memory))})
		}
	}
	stopChecks := every(memoryInterval, check)
	return func() {
		stopChecks()
		// A peak that went unseen would be blamed on the next task.
		check()
	}
}
