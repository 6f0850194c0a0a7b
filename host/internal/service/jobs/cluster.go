package jobs

import (
	"context"
	"time"

	"github.com/mrhost/mrhost/host/internal/cluster"
	"github.com/mrhost/mrhost/host/internal/service/child"
	"github.com/mrhost/mrhost/host/internal/service/volume"
)

// clusterGrace is how long a job on a cluster has to stop, which it learns of by heartbeats.
const clusterGrace = 30 * time.Second

// remote says how the job runs on the cluster, or is nil without one.
func (s *supervisor) remote(files *volume.Volume) *child.Remote {
	if s.Cluster == nil {
		return nil
	}
	quota := s.quota(s.job.tenant)
	room := func(spill bool) cluster.Room {
		bytes, refusal := files.Room(spill, quota)
		return cluster.Room{Bytes: bytes, Refusal: refusal.Error()}
	}
	return &child.Remote{Target: *s.Cluster, Tenant: cluster.Tenant{
		Root: files.Dir(), Scratch: s.Cluster.ScratchOf(s.job.ID), Weight: float32(quota.Weight),
		Output: room(false), Spills: room(true), CPU: s.earlierCPU, Memory: s.job.Memory,
	}}
}

// discard makes sure that a job that has ended leaves nothing on the cluster, even if its process died.
func (m *Manager) discard(j *job) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*clusterGrace)
	defer cancel()
	return m.clusterClient.Discard(ctx, m.Cluster.ScratchOf(j.ID))
}
