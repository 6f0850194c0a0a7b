package task

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"testing"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/host/internal/config"
	"github.com/mrhost/mrhost/host/internal/report"
	"github.com/mrhost/mrhost/host/internal/storage"
)

// sink is a store that holds nothing and takes anything.
type sink struct{ storage.Store }

func (sink) Open(context.Context, string) (storage.File, error) { return nil, fs.ErrNotExist }
func (sink) Create(context.Context, string, storage.Hint) (storage.Writer, error) {
	return sink{}, nil
}
func (sink) Write(p []byte) (int, error) { return len(p), nil }
func (sink) Commit() error               { return nil }
func (sink) Discard()                    {}

// FuzzFrames plays a guest: script is its frames, divided by c1 bytes, where an empty one is a read.
// Whatever it does, the host must not panic, and must keep to the limits.
func FuzzFrames(f *testing.F) {
	hello := abi.AppendHello(nil, &abi.Hello{Cursor: 4, Jobs: []abi.Job{{Maps: []abi.Stream{{}}, Reduce: &abi.Stream{}}}})
	for _, frames := range []string{
		"\x11\xa0\x92\xa1k\x01\x81\x01\x02\xc1\x11\xa1j\x01\xca\x00\x00\x00\x00\xc1\x11\xa1s\xa1k\x01\xc1\xc1\x1a",
		"\x14\xa1a\x01\xa1b\x02\xc1\x15\xa1x\xc1\x18\x00\xa1m\xc1\x16\xc1\x17\xa1f\x00\x01\xc1", "\x19\xa1m",
	} {
		f.Add(append(bytes.Clone(hello), "\xc1\xc1\xc1"+frames...), len(frames)%2 == 0)
	}
	f.Fuzz(func(t *testing.T, script []byte, reduce bool) {
		limits := config.Limits{BadRecords: 2, RecordSize: 1 << 10, Burst: 1 << 20, Counters: 3}
		a := &attempt{ctx: context.Background(), env: Env{Store: sink{}}, logs: &logs{}, Spec: Spec{Kind: Map, Stage: &Stage{
			Step: config.Job{Reducers: new(0), Limits: limits}, SideFiles: map[string]storage.Info{"f": {Size: 9}},
			Outputs: map[string]config.Output{Main: {}, "j": {Format: "jsonl"}, "s": {Format: "sequencefile"}},
		}}}
		a.result.Add(report.Totals{})
		out, err := a.output(Main)
		if err != nil {
			t.Fatal(err)
		}
		function, batches := abi.FunctionMap, []abi.Batch{{Data: []byte{1, 2}, Count: 1, Offsets: []int64{0}}}
		if reduce {
			function, batches = abi.FunctionReduce, []abi.Batch{{Data: []byte{abi.MarkNewGroup, 1, 2}, Count: 1}}
		}
		g := a.newInstance(function, 0, func(in *input, _ bool) error {
			if len(batches) == 0 {
				return io.EOF
			}
			in.Batch, batches = batches[0], nil
			return nil
		}, out.add)
		for frame := range bytes.SplitSeq(script, []byte{0xc1}) {
			if len(frame) == 0 {
				_, err = g.Read()
			} else {
				err = g.Write(frame)
			}
			if err != nil {
				g.readCursor(script)
				err = g.failure(err, true)
				break
			}
		}
		if a.closeOutputs(err) == nil && (len(a.result.UserCounters) > limits.Counters || a.result.Counters[BadRecords] > limits.BadRecords) {
			t.Fatalf("past the limits without an error: %+v", a.result.Totals)
		}
	})
}
