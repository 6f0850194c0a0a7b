package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/mrhost/mrhost/host/internal/service/api"
	"github.com/mrhost/mrhost/host/internal/service/state"
	"github.com/mrhost/mrhost/host/internal/service/volume"
)

func (m *Manager) enqueue(t *tenant, p state.Pending) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// Versions from an earlier server must not match.
	j := &job{Pending: p, tenant: t, cancelled: p.Cancelled, order: time.Now(), version: time.Now().UnixMicro(), changed: make(chan struct{}), gone: make(chan struct{})}
	m.live[j.ID], t.queue = j, append(t.queue, j)
	m.dispatch()
}

// dispatch starts what can start. A tenant's jobs start in order, and the tenant with the
// fewest running for its weight goes first. The caller holds mu.
func (m *Manager) dispatch() {
	for !m.draining {
		var waiting []*tenant
		for _, t := range m.tenants {
			if m.dropCancelled(t); len(t.queue) > 0 {
				waiting = append(waiting, t)
			}
		}
		slices.SortFunc(waiting, func(a, b *tenant) int {
			return cmp.Or(cmp.Compare(int64(a.running)*b.quota.Weight, int64(b.running)*a.quota.Weight), cmp.Compare(a.lastStart, b.lastStart))
		})
		if !m.startOne(waiting) {
			return
		}
	}
}

func (m *Manager) startOne(waiting []*tenant) bool {
	// Once a job lacks room, none passes it, or a large one could wait for ever.
	full := false
	for _, t := range waiting {
		j := t.queue[0]
		if t.blocked = t.overQuota(j); t.blocked != "" {
			continue
		}
		if full = full || m.running >= m.Processes || m.running > 0 && m.memory+j.Memory > m.Memory; full {
			t.blocked = "the server is running as many jobs as it has room for"
			continue
		}
		claim, err := t.claim(j)
		if err != nil {
			t.blocked = err.Error()
			continue
		}
		m.starts++
		t.queue, t.lastStart = slices.Delete(t.queue, 0, 1), m.starts
		m.count(j, 1)
		j.stops = make(chan state.Ending, 1)
		m.working.Go(func() { m.run(j, claim) })
		return true
	}
	return false
}

// claim is quick, as the volume of a tenant with jobs is open.
func (t *tenant) claim(j *job) (*volume.Claim, error) {
	files, err := t.volume()
	if err != nil {
		return nil, err
	}
	return files.Claim(j.Outputs)
}

func (t *tenant) overQuota(j *job) string {
	switch {
	case t.dailyCPU >= time.Duration(t.quota.DailyCPU):
		return fmt.Sprintf("your quota daily_cpu of %s is used up", time.Duration(t.quota.DailyCPU))
	case int64(t.running) >= t.quota.RunningJobs:
		return fmt.Sprintf("your quota running_jobs of %d is used up", t.quota.RunningJobs)
	case t.reserved > 0 && t.reserved+int64(j.Workers) > t.quota.Slots:
		return fmt.Sprintf("it has workers: %d, and your running jobs hold %d of your quota slots of %d", j.Workers, t.reserved, t.quota.Slots)
	case t.running > 0 && t.memory+j.Memory > t.quota.Memory:
		return fmt.Sprintf("it needs %s, and your running jobs hold %s of your quota memory of %s", api.Bytes(j.Memory), api.Bytes(t.memory), api.Bytes(t.quota.Memory))
	}
	return ""
}

// count adds a job to those that run, or with -1 takes it away.
func (m *Manager) count(j *job, n int) {
	m.running, m.memory = m.running+n, m.memory+int64(n)*j.Memory
	j.tenant.running, j.tenant.memory = j.tenant.running+n, j.tenant.memory+int64(n)*j.Memory
	if m.Cluster != nil {
		j.tenant.reserved += int64(n * j.Workers)
	}
}

// dropCancelled ends the queued jobs that were cancelled.
func (m *Manager) dropCancelled(t *tenant) {
	t.queue = slices.DeleteFunc(t.queue, func(j *job) bool {
		if j.cancelled {
			// A suspended job has left files, which end removes even if another job holds an overlapping output.
			claim, _ := t.claim(j)
			m.working.Go(func() {
				tasks, _ := m.db.Tasks(j.Tenant, j.ID)
				m.end(j, claim, state.Ending{State: api.Cancelled, Tasks: tasks})
			})
		}
		return j.cancelled
	})
}

// end saves how a job's turn ended, and queues it again if it was suspended.
func (m *Manager) end(j *job, claim *volume.Claim, ending state.Ending) {
	log := m.Log.With("tenant", j.Tenant, "job", j.ID)
	if m.Cluster != nil && ending.State.Ended() {
		if err := m.discard(j); err != nil {
			log.Error("cannot clear a job from the cluster", "error", err)
		}
	}
	files, err := j.tenant.volume()
	if claim != nil {
		err = claim.Release(!ending.State.Ended())
	} else if err == nil {
		err = files.Sweep(j.Outputs)
	}
	if err != nil {
		log.Error("cannot remove a job's working folder", "error", err)
	}
	if ending.Charge.Outcome = string(ending.State); !ending.State.Ended() {
		ending.Charge.Outcome = "suspended"
	}
	log.Info("job "+ending.Charge.Outcome, "cpu_seconds", ending.Charge.CPU.Seconds())
	m.Metrics.GetOrCreateCounter(fmt.Sprintf("mrhost_jobs_total{tenant=%q,outcome=%q}", j.Tenant, ending.Charge.Outcome)).Inc()
	for err := m.db.EndJob(j.Pending, ending); err != nil && !m.Draining(); err = m.db.EndJob(j.Pending, ending) {
		log.Error("cannot save a job's end; trying again", "error", err)
		time.Sleep(time.Second)
	}
	// This follows the save, since a job that resumes needs its inputs.
	if files != nil && ending.State.Ended() && j.Temporary != "" {
		_ = files.Remove(j.Temporary)
	}
	_, _ = m.refreshed(j.Tenant) // tend reports a failure

	m.mu.Lock()
	defer m.mu.Unlock()
	if j.stops != nil {
		m.count(j, -1)
	}
	if j.turn = (turn{}); ending.State.Ended() {
		delete(m.live, j.ID)
		close(j.gone)
	} else {
		t := j.tenant
		at, _ := slices.BinarySearchFunc(t.queue, j, func(a, b *job) int { return a.order.Compare(b.order) })
		t.queue = slices.Insert(t.queue, at, j)
	}
	j.touch()
	m.dispatch()
}
