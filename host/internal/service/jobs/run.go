package jobs

import (
	"errors"
	"fmt"
	"time"

	"github.com/mrhost/mrhost/host/internal/service/api"
	"github.com/mrhost/mrhost/host/internal/service/child"
	"github.com/mrhost/mrhost/host/internal/service/state"
	"github.com/mrhost/mrhost/host/internal/service/volume"
)

const (
	// stopGrace is how long a process has to stop before it is killed.
	stopGrace = 3 * time.Second
	// saveInterval is the most usage and logs that a crash of the server loses.
	saveInterval = 500 * time.Millisecond
)

// run gives a job a process, and sees it to its end.
func (m *Manager) run(j *job, claim *volume.Claim) {
	s := &supervisor{Manager: m, job: j, claim: claim, spans: map[int]int{}}
	ending, err := s.supervise()
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		ending = failure("%s", refusal.Message)
	} else if err != nil {
		m.Log.Error("cannot start a job", "tenant", j.Tenant, "job", j.ID, "error", err)
		ending = failure("the server could not start the job; its log tells the operator why")
	}
	m.mu.Lock()
	for _, index := range s.spans {
		j.tasks[index].Ended = time.Now()
	}
	ending.Charge, ending.Logs, ending.Tasks = s.charge, s.logs, j.tasks
	m.mu.Unlock()
	m.end(j, claim, ending)
}

func failure(format string, args ...any) state.Ending {
	return state.Ending{State: api.Failed, Error: fmt.Sprintf(format, args...)}
}

func (s *supervisor) start() error {
	j := s.job
	before, err := s.db.Job(j.Tenant, j.ID)
	if err != nil {
		return err
	}
	submission, err := s.db.Submission(j.ID)
	if err != nil {
		return err
	}
	files, err := j.tenant.volume()
	if err != nil {
		return err
	}
	owner := j.ID
	if s.Cluster != nil {
		owner = s.Cluster.OwnerOf(j.ID)
	}
	if err := s.claim.Prepare(submission.Overwrite, owner, s.quota(j.tenant)); err != nil {
		return err
	}
	// An output that Prepare has let stand may be replaced: the job asked for that, or published it just before the server died.
	resume := before.Attempts > 0
	overwrite := submission.Overwrite || resume
	if s.charge.ID, err = s.db.StartJob(j.Pending); err != nil {
		return err
	}
	s.charge.Outcome, s.earlierCPU = string(api.Running), before.CPU
	s.process, err = child.Start(s.Runner, child.Spec{
		Job: submission.Job, Overwrite: overwrite, Resume: resume, Owner: owner, Workers: j.Workers, Compiler: s.Compiler,
		Data: s.Data, Root: files.Dir(), Cache: s.folder(j.Tenant, "cache"), Cluster: s.remote(files),
	})
	return err
}

func (s *supervisor) supervise() (state.Ending, error) {
	if err := s.start(); err != nil {
		return state.Ending{}, err
	}
	j, process := s.job, s.process
	s.Log.Info("job started", "tenant", j.Tenant, "job", j.ID, "pid", process.ID())
	share := s.scheduler.Join(j.Tenant, func(task int, run bool) {
		if run {
			process.Send(child.Order{Run: task})
		} else {
			process.Send(child.Order{Yield: task})
		}
	})
	s.change(func() { j.slots = share })

	ended, stopped := make(chan struct{}), make(chan state.Ending)
	go func() { stopped <- s.mind(ended) }()
	process.Follow(s.handle)
	close(ended)
	ending := <-stopped
	share.Leave()
	exit := process.Wait()
	s.chargeCPU(exit.CPU)

	switch result := s.result; {
	case result != nil && result.Report != nil:
		return state.Ending{State: api.Succeeded, Report: result.Report}, nil
	case result != nil && !result.Stopped:
		return state.Ending{State: api.Failed, Error: result.Error, BadConfig: result.BadConfig}, nil
	case ending.State != "":
		return ending, nil
	case result != nil:
		// A service manager has signalled the process itself.
		return state.Ending{State: api.Queued}, nil
	}
	s.Log.Error("a job's process died", "tenant", j.Tenant, "job", j.ID, "status", exit.Status, "stderr", exit.Stderr)
	return failure("the job's process died (%s); submit it again, and tell the operator if it happens twice", exit.Status), nil
}

// mind saves the job's usage and stops its process when asked, until ended closes. It returns what was asked for.
func (s *supervisor) mind(ended chan struct{}) (ending state.Ending) {
	stops, save := s.job.stops, time.Tick(saveInterval)
	var deadline <-chan time.Time
	for {
		select {
		case ending = <-stops:
			s.process.Send(child.Order{Stop: true})
			if stops, deadline = nil, time.After(stopGrace); s.Cluster != nil {
				deadline = time.After(clusterGrace)
			}
		case <-deadline:
			s.process.Kill()
		case <-save:
			s.save()
		case <-ended:
			// A process that outgrew its memory was killed without notice.
			select {
			case ending = <-stops:
			default:
			}
			return ending
		}
	}
}

func (s *supervisor) save() {
	s.mu.Lock()
	charge, logs := s.charge, s.logs
	s.mu.Unlock()
	if err := s.db.Record(s.job.ID, charge, logs); err != nil {
		s.Log.Error("cannot save a job's usage", "tenant", s.job.Tenant, "job", s.job.ID, "error", err)
		return
	}
	s.change(func() { s.logs = s.logs[len(logs):] })
}
