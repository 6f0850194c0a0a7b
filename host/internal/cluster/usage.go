package cluster

import (
	"errors"
	"sync"
	"time"

	"github.com/mrhost/mrhost/host/internal/rusage"
)

// Usage is what work has cost, failed attempts included: each attempt counts on from the last heartbeat of the one before.
// Bytes are counted for tenants only.
type Usage struct {
	CPU            time.Duration
	Output, Spills Bytes `json:",omitzero"`
}

// Bytes counts what was written, and how much of that is still held.
type Bytes struct{ Written, Held int64 }

func (u Usage) plus(other Usage) Usage {
	return Usage{u.CPU + other.CPU, u.Output.plus(other.Output), u.Spills.plus(other.Spills)}
}

func (b Bytes) plus(other Bytes) Bytes { return Bytes{b.Written + other.Written, b.Held + other.Held} }

// Room is how many more bytes a quota allows, and what to say beyond that.
type Room struct {
	Bytes   int64
	Refusal string
}

// check fails if used is more than the tenant, if there is one, had room for.
func (t *Tenant) check(used Usage) error {
	switch {
	case t == nil:
	case used.Output.Held > t.Output.Bytes:
		return errors.New(t.Output.Refusal)
	case used.Spills.Held > t.Spills.Bytes:
		return errors.New(t.Spills.Refusal)
	}
	return nil
}

// meter measures one order of a child process.
type meter struct {
	tenant *Tenant
	// before is the CPU time that the process had used.
	before time.Duration
	mu     sync.Mutex
	used   Usage
}

func newMeter(tenant *Tenant, earlier Usage) *meter {
	m := &meter{tenant: tenant, used: earlier}
	m.before, _ = rusage.Measure()
	return m
}

// count is a confine.Meter.
func (m *meter) count(spill bool, bytes int64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	more := Usage{Output: Bytes{max(bytes, 0), bytes}}
	if spill {
		more = Usage{Spills: more.Output}
	}
	if err := m.tenant.check(m.used.plus(more)); err != nil && bytes > 0 {
		return err
	}
	m.used = m.used.plus(more)
	return nil
}

func (m *meter) add(more Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.used = m.used.plus(more)
}

func (m *meter) usage() Usage {
	cpu, _ := rusage.Measure()
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.used.plus(Usage{CPU: cpu - m.before})
}
