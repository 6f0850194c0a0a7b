package task

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/host/internal/sandbox"
)

// input is the records or groups of one frame.
type input struct {
	abi.Batch
	// file holds the records. It is empty for groups.
	file string
	// Record or group i has the ordinal first+i within the task, unless ordinals lists them because some were left out.
	first    int64
	ordinals []int64
}

func (in *input) ordinal(i int) int64 {
	if len(in.ordinals) > 0 {
		return in.ordinals[i]
	}
	return in.first + int64(i)
}

// blame says which input the records came from that the host could not take.
func (in *input) blame(err error) error {
	if _, placed := errors.AsType[*guestError](err); err == nil || placed || len(in.Offsets) == 0 {
		return err
	}
	if first, last := in.Offsets[0], in.Offsets[len(in.Offsets)-1]; first != last {
		return fmt.Errorf("map of %s between offsets %d and %d: %w", in.file, first, last, withKey(err))
	}
	return fmt.Errorf("map of %s at offset %d: %w", in.file, in.Offsets[0], withKey(err))
}

// feed fills in with the next frame's worth, or returns io.EOF. skipGroup leaves out the rest of an open group.
type feed func(in *input, skipGroup bool) error

// instance is the host's side of the conversation with one guest instance.
type instance struct {
	*attempt
	ctx  context.Context
	task abi.Task
	feed feed
	// emit takes the body of each frame meant for the main output, or of each FrameCombined.
	emit func(data []byte) error
	// turn, if set, orders this instance's results among those of others that share its feed.
	turn *turn

	greeted, started, ended, done bool
	skipGroup                     bool
	in                            input
	head                          []byte
	side                          sideReader
	// burst counts the bytes exchanged since the guest last took input.
	burst int64
	// The cursor's address, and its value once the guest has stopped.
	cursorAt, cursor uint32
}

// newInstance prepares to run function on the split or partition with that index.
func (a *attempt) newInstance(function string, index int, feed feed, emit func([]byte) error) *instance {
	stage := a.Stage
	sizes := make(map[string]int64, len(stage.SideFiles))
	for name, file := range stage.SideFiles {
		sizes[name] = file.Size
	}
	const frameOverhead = 1 << 20
	return &instance{
		attempt: a, ctx: a.ctx, feed: feed, emit: emit, cursor: abi.NoRecord,
		task: abi.Task{
			Function: function, Job: stage.Job.Name, Index: index, Reducers: *stage.Step.Reducers, GroupBy: stage.Step.GroupBy,
			SkipBad:  function != abi.FunctionCombine && (stage.Step.Limits.BadRecords > 0 || a.Kind == Sample),
			MaxFrame: int(stage.Step.Limits.RecordSize) + frameOverhead,
			Round:    max(stage.Round, 1), Params: stage.Step.Params, SideFiles: sizes, Previous: stage.Previous,
		},
	}
}

// run runs the guest to its end.
func (g *instance) run() error {
	module, err := g.env.Module(g.ctx, g.Stage.Module)
	if err != nil {
		return err
	}
	defer g.side.close()
	stdout, stderr := &printer{logs: g.logs}, &printer{logs: g.logs}
	settings := sandboxConfig(g.Stage.Step.Limits)
	settings.Seed, settings.Stdout, settings.Stderr, settings.Yield, settings.Stopped = g.seed(), stdout, stderr, g.yield, g.readCursor
	usage, err := module.Run(g.ctx, settings, g)
	fault, crashed := errors.AsType[*sandbox.Fault](err)
	stdout.close(false)
	stderr.close(crashed || g.ctx.Err() != nil)

	g.count(Fuel, usage.Fuel)
	g.mu.Lock()
	g.result.GuestTime += usage.GuestTime
	g.mu.Unlock()

	if _, nested := errors.AsType[*guestError](err); nested {
		return err
	}
	if crashed {
		// Running out of memory, time or fuel is no proof that the current record is to blame.
		return g.failure(fault, fault.Kind == sandbox.Trap || fault.Kind == sandbox.Exit || fault.Kind == sandbox.StackOverflow)
	}
	switch {
	case errors.As(err, new(failed)):
		return g.failure(err, true)
	case err == nil && !g.done:
		return g.failure(errors.New("the guest exited before its work was done"), true)
	case err == nil && g.turn != nil:
		return g.turn.pass(g.apply)
	}
	return err
}

// seed differs between instances and repeats between runs.
func (g *instance) seed() uint64 {
	hash := fnv.New64a()
	fmt.Fprintln(hash, g.Stage.Label, g.task.Function, g.task.Index, g.task.Round)
	if g.turn != nil {
		fmt.Fprintln(hash, g.turn.member)
	}
	return hash.Sum64()
}

func (g *instance) readCursor(memory []byte) {
	if g.greeted && int64(g.cursorAt)+4 <= int64(len(memory)) {
		g.cursor = binary.LittleEndian.Uint32(memory[g.cursorAt:])
	}
}

// failure blames the record or group under the cursor.
func (g *instance) failure(cause error, skippable bool) *guestError {
	e := &guestError{cause: cause, where: g.task.Function}
	switch index := int(g.cursor); {
	case g.ended:
		e.where += " in finish"
	case g.in.Count == 0:
		e.where += " in setup"
	case index < g.in.Count:
		e.skippable, e.ordinal = skippable && g.task.Function != abi.FunctionCombine, g.in.ordinal(index)
		if g.task.Function == abi.FunctionMap {
			e.where += fmt.Sprintf(" of %s at offset %d", g.in.file, g.in.Offsets[index])
		} else {
			e.where += " of key " + showKey(groupKey(g.in.Data, index))
		}
	}
	return e
}

// Read implements sandbox.Host.
func (g *instance) Read() (sandbox.Frame, error) {
	switch {
	case !g.greeted || g.done:
		return sandbox.Frame{}, brokenFrame("it read before its hello or after done")
	case g.side.asked:
		frame, err := g.side.answer(g.attempt)
		if err == nil {
			err = g.charge(len(frame.Body))
		}
		return frame, err
	case g.ended:
		return sandbox.Frame{}, brokenFrame("it read after the end frame")
	case !g.started:
		g.started = true
		return sandbox.Frame{Head: abi.AppendTask(nil, &g.task), NewInput: true}, nil
	}

	var err error
	if g.turn != nil {
		err = g.turn.next(g.apply, func() error { return g.feed(&g.in, false) })
	} else {
		err = g.feed(&g.in, g.skipGroup)
	}
	g.skipGroup, g.burst = false, 0
	switch {
	case err == io.EOF: //nolint:errorlint // a wrapped EOF is a failure
		g.ended = true
		g.in.Reset()
		return sandbox.Frame{Head: []byte{abi.FrameEnd}, NewInput: true}, nil
	case err != nil:
		return sandbox.Frame{}, err
	case g.task.Function == abi.FunctionMap:
		g.head = abi.AppendStr(abi.AppendStr(append(g.head[:0], abi.FrameRecords), g.in.file), g.task.Tag)
	default:
		g.head = abi.AppendBool(append(g.head[:0], abi.FrameGroups), g.in.Open)
	}
	return sandbox.Frame{Head: g.head, Body: g.in.Data, NewInput: true}, nil
}
