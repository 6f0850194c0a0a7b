package mrtest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// frame is a frame for the guest. Each holds one record, so that no borrowed text outlives its turn.
type frame struct {
	data []byte
	// place names the record in errors.
	place string
	// continues says that the record is not its group's first.
	continues bool
}

func groupFrames(groups [][]record) (frames []frame) {
	for _, group := range groups {
		place := "the key " + show(group[0].key)
		for i, r := range group {
			mark := byte(abi.MarkSameGroup)
			if i == 0 {
				mark = abi.MarkNewGroup
			}
			head := append(abi.AppendBool([]byte{abi.FrameGroups}, i < len(group)-1), mark)
			frames = append(frames, frame{slices.Concat(head, r.key, r.value), place, i > 0})
		}
	}
	return frames
}

// host plays mrhost's part for one task.
type host struct {
	*run
	frames  []frame
	place   string
	emitted []record
	err     error
}

// runTask returns what the task emits on its main output.
func (r *run) runTask(task abi.Task, input []frame) ([]record, error) {
	task.Job, task.Params, task.Round = r.job.Name, r.config.Params, max(r.config.Round, 1)
	task.Reducers, task.GroupBy = r.reducers(), r.config.GroupBy
	task.SideFiles, task.Previous = map[string]int64{}, map[string]abi.Number{}
	for name, content := range r.config.SideFiles {
		task.SideFiles[name] = int64(len(content))
	}
	for name, value := range r.config.Previous {
		task.Previous[name] = abi.Number{Float: value, IsFloat: true}
	}
	start := []frame{{data: abi.AppendTask(nil, &task), place: "setup"}}
	end := []frame{{data: []byte{abi.FrameEnd}, place: "finish"}}
	h := host{run: r, frames: slices.Concat(start, input, end)}
	mr.Serve(&h, r.job)
	if h.err != nil {
		return nil, fmt.Errorf("%s task %d: %s: %w", task.Function, task.Index, h.place, h.err)
	}
	return h.emitted, nil
}

func (h *host) Read(buffer []byte) int {
	next := h.frames[0]
	if len(next.data) <= len(buffer) {
		copy(buffer, next.data)
		h.frames, h.place = h.frames[1:], next.place
	}
	return len(next.data)
}

func (h *host) Write(data []byte) {
	d := abi.Decoder{Data: bytes.Clone(data)}
	switch d.Int() {
	case abi.FrameEmit:
		for name := d.Str(); d.More(); {
			if r := (record{key: d.Raw(), value: d.Raw()}); name == "" {
				h.emitted = append(h.emitted, r)
			} else {
				h.outputs[name] = append(h.outputs[name], r)
			}
		}
	case abi.FramePartitioned:
		for d.More() {
			h.emitted = append(h.emitted, record{key: d.Raw(), partition: int(d.Int()), value: d.Raw()})
		}
	case abi.FrameCombined:
		for d.More() {
			h.emitted = append(h.emitted, record{value: d.Raw()})
		}
	case abi.FrameCounters:
		for d.More() {
			name := d.Str()
			h.counters[name] += d.Number().Value()
		}
	case abi.FrameLog:
		h.logs = append(h.logs, d.Str())
	case abi.FrameSkipGroup:
		for h.frames[0].continues {
			h.frames = h.frames[1:]
		}
	case abi.FrameSideRead:
		content := h.config.SideFiles[d.Str()]
		content = content[min(int(d.Int()), len(content)):]
		content = content[:min(int(d.Int()), len(content))]
		h.frames = slices.Insert(h.frames, 0, frame{data: abi.AppendBin([]byte{abi.FrameSideData}, content), place: h.place})
	case abi.FrameFail:
		h.err = errors.New(d.Str())
	}
	h.err = errors.Join(h.err, d.Err)
}
