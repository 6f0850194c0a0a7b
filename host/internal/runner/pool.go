package runner

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mrhost/mrhost/host/internal/report"
	"github.com/mrhost/mrhost/host/internal/storage"
	"github.com/mrhost/mrhost/host/internal/task"
	"github.com/mrhost/mrhost/shuffle"
)

// pool runs the tasks of one round within the step's workers and memory.
type pool struct {
	*run
	round *round
	stage *task.Stage
	env   task.Env
	runs  *storage.Memory
	// workers is how many tasks run at once, and memory what each may use.
	workers int
	memory  int64

	mu sync.Mutex
	// totals sums the round's tasks so far, for the limits that hold for all together.
	totals report.Totals
}

// workerMemory is the least of the budget that one more worker is started for, beyond the first few.
const (
	workerMemory = 16 << 20
	fewWorkers   = 4
)

// newPool divides the memory budget. Tasks get up to five eighths to sort in, an eighth is left
// for reading and writing, and the rest holds runs that would otherwise spill.
func (r *run) newPool(c *round, stage *task.Stage) *pool {
	budget := int64(stage.Step.Memory)
	p := &pool{run: r, round: c, stage: stage, workers: int(min(int64(stage.Step.Workers), max(budget/workerMemory, fewWorkers)))}
	p.memory = min(budget/8*5/int64(p.workers), shuffle.UsefulMemory(stage.Combines())*int64(len(stage.Outputs)))
	p.runs = storage.NewMemory(r.Store, budget/8*7-p.memory*int64(p.workers))
	p.env = task.Env{
		Store: p.runs, Module: r.modules.get, Slots: r.Slots, Log: r.monitor.log,
		Progress: func(bytes int64) { r.monitor.advance(bytes, 0) },
	}
	return p
}

func (p *pool) close() { p.runs.Close() }

// runPhase runs one phase, and returns the results in the order of specs.
func (p *pool) runPhase(ctx context.Context, specs []task.Spec) ([]task.Result, error) {
	if len(specs) == 0 {
		return nil, nil
	}
	sizes, total := inputSizes(specs)
	p.monitor.enter(report.Progress{Step: p.round.step.Name, Round: p.round.number, Phase: string(specs[0].Kind), Total: total, Tasks: len(specs)})

	results := make([]task.Result, len(specs))
	group, tasksCtx := errgroup.WithContext(ctx)
	group.SetLimit(p.workers)
	for i, spec := range specs {
		if tasksCtx.Err() != nil {
			break
		}
		// A task that is more than one worker's share of the phase gets the cores that the others will leave idle.
		spec.Stage, spec.Memory, spec.Cores = p.stage, p.memory, 1
		if spec.Kind != task.Sample && total > 0 {
			spec.Cores = min(max(int(float64(p.workers)*float64(sizes[i])/float64(total)+0.75), 1), p.workers)
		}
		group.Go(func() (err error) {
			results[i], err = p.runTask(tasksCtx, spec)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, ctx.Err()
}

// inputSizes gives the bytes that each task reads. Partitions are taken to be equal.
func inputSizes(specs []task.Spec) (sizes []int64, total int64) {
	var runs int64
	for _, run := range specs[0].Runs {
		runs += run.Size
	}
	for _, spec := range specs {
		size := totalSize(spec.Splits) + runs/int64(len(specs))
		sizes, total = append(sizes, size), total+size
	}
	return sizes, total
}

// runTask runs a task, unless an earlier run left its result.
func (p *pool) runTask(ctx context.Context, spec task.Spec) (result task.Result, err error) {
	id := fingerprint(p.round.id, spec.Kind, spec.Index, len(spec.Splits), spec.Part.Path)
	if !p.journal.recall(id, &result) || !result.Intact(ctx, p.Store) {
		if result, err = task.Run(ctx, p.env, spec); err != nil {
			return result, err
		}
		if !result.InMemory && spec.Kind != task.Sample {
			if err := p.journal.note(id, result); err != nil {
				return result, err
			}
		}
	}
	p.monitor.advance(0, 1)
	if spec.Kind == task.Sample {
		return result, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.totals.Add(result.Totals)
	if err := withinLimits(p.totals, p.stage.Step.Limits); err != nil {
		return result, fmt.Errorf("after task %s: %w", spec.Name(), err)
	}
	return result, nil
}
