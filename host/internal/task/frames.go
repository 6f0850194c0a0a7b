package task

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/mrhost/mrhost/abi"
)

const (
	maxCounterName = 256
	maxMessage     = 16 << 10
)

// failed is the message of a guest's FrameFail.
type failed string

func (f failed) Error() string { return string(f) }

// charge counts traffic against limits.burst. The timeout counts only the guest's own time,
// so without this a guest could keep the host busy for ever.
func (g *instance) charge(bytes int) error {
	const perFrame = 64
	if g.burst += int64(bytes) + perFrame; g.burst > int64(g.Stage.Step.Limits.Burst) {
		return g.failure(fmt.Errorf("the guest exchanged over %d bytes with the host without taking new input; limits.burst raises that",
			g.Stage.Step.Limits.Burst), false)
	}
	return nil
}

// Write implements sandbox.Host.
func (g *instance) Write(frame []byte) error {
	if !g.greeted {
		hello, err := parseHello(frame)
		g.greeted, g.cursorAt = err == nil, hello.Cursor
		return err
	}
	if len(frame) > g.task.MaxFrame {
		return g.failure(fmt.Errorf("the guest wrote a frame of %d bytes; limits.record_size raises the limit of %d",
			len(frame), g.task.MaxFrame), false)
	}
	if !g.started || g.done {
		return brokenFrame("it wrote before its task or after done")
	}
	if err := g.charge(len(frame)); err != nil {
		return err
	}
	d := abi.Decoder{Data: frame}
	kind := d.Int()
	switch kind {
	case abi.FrameLog:
		if text := readText(&d); d.Err == nil {
			g.logs.line(text)
		}
	case abi.FrameFail:
		if text := readText(&d); d.Err == nil {
			return failed(shorten(text, maxMessage))
		}
	case abi.FrameSkipGroup:
		g.skipGroup = true
	case abi.FrameSideRead:
		g.side.ask(&d)
	case abi.FrameDone:
		if g.done = true; !g.ended {
			return brokenFrame("it sent done before the end frame")
		}
	default:
		if g.turn != nil {
			return g.turn.offer(frame, g.apply)
		}
		return g.apply(frame)
	}
	return frameError(kind, d.Err)
}

func frameError(kind int64, err error) error {
	if err != nil {
		return brokenFrame("in a frame of kind %d: %v", kind, err)
	}
	return nil
}

// readText reads a str without copying it.
func readText(d *abi.Decoder) []byte {
	t, n, size := abi.Head(d.Data)
	if t != abi.Str {
		d.Str()
		return nil
	}
	return d.Raw()[size : size+int(n)]
}

// apply carries out a frame that changes the task's result.
func (g *instance) apply(frame []byte) (err error) {
	d := abi.Decoder{Data: frame}
	kind, combining := d.Int(), g.task.Function == abi.FunctionCombine
	switch {
	case kind == abi.FrameEmit && !combining:
		name := readText(&d)
		switch {
		case !d.More():
		case len(name) > 0:
			err = g.emitNamed(shorten(name, maxCounterName), d.Data)
		case g.task.Partition:
			err = brokenFrame("it emitted records without their partitions")
		default:
			err = g.emit(d.Data)
		}
	case kind == abi.FramePartitioned && g.task.Partition, kind == abi.FrameCombined && combining:
		err = g.emit(d.Data)
	case kind == abi.FrameCounters:
		err = g.addCounters(&d)
	case kind == abi.FrameReject && g.task.SkipBad:
		if index, message := d.Int(), readText(&d); d.Err == nil {
			err = g.reject(index, shorten(message, maxMessage))
		}
	case d.Err == nil:
		return brokenFrame("a frame of kind %d has no place in %s", kind, g.task.Function)
	}
	if errors.Is(err, abi.ErrMalformed) {
		return frameError(kind, abi.ErrMalformed)
	}
	if err != nil && kind != abi.FrameReject {
		return g.in.blame(err)
	}
	return cmp.Or(err, frameError(kind, d.Err))
}

func (g *instance) addCounters(d *abi.Decoder) error {
	counters, limit := g.result.UserCounters, g.Stage.Step.Limits.Counters
	for d.More() {
		name, amount := readText(d), d.Number()
		if d.Err != nil {
			break
		}
		if len(name) > maxCounterName {
			return fmt.Errorf("counter %q has a name over the limit of %d bytes", shorten(name, 40), maxCounterName)
		}
		if counters[string(name)] = counters[string(name)].Plus(amount); len(counters) > limit {
			return TooManyCounters(limit)
		}
	}
	return nil
}

// TooManyCounters is the error for one user counter too many.
func TooManyCounters(limit int) error {
	return fmt.Errorf("the guest used more than %d counters; limits.counters raises that", limit)
}

// reject sets aside the record or group of the current frame that the guest gave up on.
func (g *instance) reject(index int64, message string) error {
	if index < 0 || index >= int64(g.in.Count) {
		return brokenFrame("it rejected record %d of a frame of %d", index, g.in.Count)
	}
	if g.Kind == Sample {
		return nil
	}
	if !g.countBad() {
		g.cursor = uint32(index)
		return fmt.Errorf("%s\n%w", g.failure(failed(message), false).Error(), OverBudget(g.Stage.Step.Limits.BadRecords))
	}
	if g.task.Function == abi.FunctionMap {
		i := int64(0)
		for key, value := range g.in.Records() {
			if i++; i > index {
				return g.writeReject(g.in.file, g.in.Offsets[index], key, value, message)
			}
		}
	}
	for record := range groupRecords(g.in.Data) {
		if record.group == int(index) {
			if err := g.writeReject("", 0, record.key, record.value, message); err != nil {
				return err
			}
		}
	}
	return nil
}
