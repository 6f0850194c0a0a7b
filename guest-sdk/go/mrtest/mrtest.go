// Package mrtest runs a guest's job natively and in memory, so that `go test` and a debugger
// work on it. The guest runs through the same frames and codecs as in the sandbox.
//
// The harness is stricter than mrhost, to bring mistakes out on small data: it overwrites
// borrowed text as soon as its time is up, and runs a combiner over its own results.
// Unlike in the sandbox, package variables last from task to task: set them in Setup.
package mrtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// Config stands for the job's config.yaml.
type Config struct {
	// Inputs are read in order, each by a map task of its own.
	Inputs    []Input
	Params    map[string]string
	SideFiles map[string]string
	// Reducers defaults to 1. Without a partitioner, keys are dealt out by a hash that is not mrhost's.
	Reducers int
	// MapOnly stands for `reducers: 0`.
	MapOnly bool
	// Reduce names a built-in to run in place of the job's: sum, min, max, count or first.
	Reduce     string
	GroupBy    int
	Descending []int
	// Round and Previous are what a step of a pipeline would be told.
	Round    int
	Previous map[string]float64
}

// Input is one file's records.
type Input struct {
	File, Tag string
	Records   []Record
}

// Record is a key and a value of any types.
type Record = mr.Pair[any, any]

// Lines returns an input as the text format reads it: each line's offset, and the line.
func Lines(text string) Input {
	input, offset := Input{File: "input.txt"}, 0
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		input.Records = append(input.Records, mr.PairOf[any, any](offset, trimmed))
		offset += len(line)
	}
	return input
}

// Result is what a job produced.
type Result[K, V any] struct {
	// Parts holds the main output of each reducer, or of each map task if there are none.
	Parts [][]mr.Pair[K, V]
	// Records is the parts joined.
	Records  []mr.Pair[K, V]
	Outputs  map[string][]Record
	Counters map[string]float64
	Logs     []string
}

// oneTask guards the SDK's state, which is that of a single instance.
var oneTask sync.Mutex

// Run runs job and reads its main output as records of (K, V).
// An error that the job returns is Run's. A panic goes on to the caller, with its stack.
func Run[K, V any](job mr.Job, config Config) (Result[K, V], error) {
	oneTask.Lock()
	defer oneTask.Unlock()
	r := run{job: job, config: config, outputs: map[string][]record{}, counters: map[string]float64{}}
	parts, err := r.execute()
	result := Result[K, V]{Outputs: map[string][]Record{}, Counters: r.counters, Logs: r.logs}
	if err != nil {
		return result, err
	}
	for _, part := range parts {
		records, err := decode[K, V](part)
		if err != nil {
			return result, err
		}
		result.Parts, result.Records = append(result.Parts, records), append(result.Records, records...)
	}
	for _, name := range slices.Sorted(maps.Keys(r.outputs)) {
		if result.Outputs[name], err = decode[any, any](r.outputs[name]); err != nil {
			return result, err
		}
	}
	return result, nil
}

// record is an encoded key and value.
type record struct {
	key, value []byte
	partition  int
}

func decode[K, V any](records []record) (decoded []mr.Pair[K, V], err error) {
	for _, r := range records {
		key, value, err := mr.DecodeRecord[K, V](slices.Concat(r.key, r.value))
		if err != nil {
			return nil, fmt.Errorf("reading the output: %w", err)
		}
		decoded = append(decoded, mr.PairOf(key, value))
	}
	return decoded, nil
}

// run is one job in progress.
type run struct {
	job      mr.Job
	config   Config
	outputs  map[string][]record
	counters map[string]float64
	logs     []string
}

func (r *run) reducers() int {
	if r.config.MapOnly {
		return 0
	}
	return max(r.config.Reducers, 1)
}

func (r *run) execute() (parts [][]record, err error) {
	parts = make([][]record, r.reducers())
	for i, input := range r.config.Inputs {
		records, err := r.mapInput(i, input)
		if err != nil {
			return nil, err
		}
		if r.config.MapOnly {
			parts = append(parts, records)
			continue
		}
		if err := r.shuffle(i, records, parts); err != nil {
			return nil, err
		}
	}
	for i := range r.reducers() {
		if parts[i], err = r.reduce(i, parts[i]); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (r *run) mapInput(index int, input Input) ([]record, error) {
	var frames []frame
	for i, each := range input.Records {
		head := abi.AppendStr(abi.AppendStr([]byte{abi.FrameRecords}, input.File), input.Tag)
		data, err := mr.AppendRecord(head, each.First, each.Second)
		if err != nil {
			return nil, fmt.Errorf("%s, record %d: %w", input.File, i+1, err)
		}
		frames = append(frames, frame{data: data, place: fmt.Sprintf("%s, record %d", input.File, i+1)})
	}
	partition := r.job.Partition != nil && !r.config.MapOnly
	return r.runTask(abi.Task{Function: abi.FunctionMap, Index: index, Tag: input.Tag, Partition: partition}, frames)
}

func (r *run) reduce(index int, records []record) ([]record, error) {
	groups := r.group(records, r.config.GroupBy)
	switch {
	case r.config.Reduce != "":
		return reduceBuiltIn(r.config.Reduce, groups)
	case r.job.Reduce != nil:
		return r.runTask(abi.Task{Function: abi.FunctionReduce, Index: index}, groupFrames(groups))
	default:
		return slices.Concat(groups...), nil
	}
}
