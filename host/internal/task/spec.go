// Package task runs one task: a function from a small serialisable Spec to immutable files,
// all reached through one storage.Store. Every way of running a job comes down to Run.
package task

import (
	"context"
	"fmt"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats"
	"github.com/mrhost/mrhost/host/internal/config"
	"github.com/mrhost/mrhost/host/internal/report"
	"github.com/mrhost/mrhost/host/internal/sandbox"
	"github.com/mrhost/mrhost/host/internal/storage"
	"github.com/mrhost/mrhost/shuffle"
)

// Kind says what a task does. It is also the name of the phase that runs such tasks.
type Kind string

// The kinds of task.
const (
	Sample Kind = "sample" // maps a little of the input, for the cuts of a total order
	Map    Kind = "map"
	Reduce Kind = "reduce"
	Write  Kind = "write" // turns one part of a step's result into a part of its output
)

// Guest is the Combine, Partition or Reduce of a Stage whose module supplies that function.
const Guest = "guest"

// Main is the name of the main output.
const Main = ""

// Stage is what all tasks of one round of one step share.
type Stage struct {
	// Step is resolved, and its Combine, Partition and Reduce are never empty if it shuffles.
	Step config.Job
	// Label goes before a task's name in messages. It is empty for a plain job.
	Label string
	// Module is what Env.Module is asked for, and Job the job within it.
	Module    string
	Job       abi.Job
	Round     int
	Previous  map[string]abi.Number
	SideFiles map[string]storage.Info
	// KeyClass is the class of the shuffled keys, or "" if each goes by its type.
	KeyClass formats.Class
	Cuts     [][]byte
	// Outputs has Main and the named outputs.
	Outputs map[string]config.Output
	// Scratch and Staging are the folders in which tasks create runs and parts.
	Scratch, Staging string
	// Remote says that other machines will read the runs, so each map leaves one compressed file.
	Remote bool
}

// Spec is one task.
type Spec struct {
	Stage *Stage
	Kind  Kind
	// Index numbers the first split, or the partition.
	Index int
	// Splits are read in order, each by an instance of its own.
	Splits []Split
	// Runs, oldest first, are the input of a Reduce.
	Runs []shuffle.Run
	// Part is the input of a Write.
	Part Part
	// Memory bounds the task's buffers, and Cores is how many it may keep busy.
	Memory int64
	Cores  int
}

// Name identifies the task in messages.
func (s *Spec) Name() string { return fmt.Sprintf("%s%s-%05d", s.Stage.Label, s.Kind, s.Index) }

// Split is what one instance maps: a range of one file, or several small files.
type Split struct {
	// Input says how the pieces are read. It lists no paths.
	Input  config.Input
	Pieces []Piece
	// Limit, if set, is the most records to read.
	Limit int64
}

// Size is the split's length in bytes.
func (s Split) Size() (size int64) {
	for _, piece := range s.Pieces {
		size += piece.End - piece.Start
	}
	return size
}

// Piece is a range of a file, as the file was when the job was planned.
type Piece struct {
	File storage.Info
	formats.Range
	// Batches, if set, is the most batches to read.
	Batches int `json:",omitempty"`
}

// Part is a file of output.
type Part struct {
	// Output is the name of its output, and Task the task's share of its name, such as "r-00003".
	Output, Task string
	// Name is where it belongs in the output folder, with forward slashes. Path is where it lies now.
	Name, Path string
	Size       int64
}

// Result is what a finished task leaves.
type Result struct {
	Runs  []shuffle.Run
	Parts []Part
	// Rejects holds the records that were skipped, if there are any.
	Rejects []Part
	// InMemory says that some of the runs did not reach a disk.
	InMemory bool
	Cuts     [][]byte
	report.Totals
	// Partition and Keys give the sizes of what a Reduce read.
	Partition report.Partition
	Keys      []report.Key
}

// Env is what a task needs from the process that runs it. Its functions must be safe for concurrent use.
type Env struct {
	Store  storage.Store
	Module func(ctx context.Context, name string) (*sandbox.Module, error)
	// Slots, Progress and Log are optional. Progress is told of input bytes as they are read.
	Slots    Slots
	Progress func(bytes int64)
	Log      func(report.Log)
	// Syncing, if set, is called when a task has let go of its buffers, and only waits for its parts to become durable.
	Syncing func()
}

// Slots decides when tasks may run.
type Slots interface {
	// Acquire waits for a slot.
	Acquire(ctx context.Context) (Slot, error)
}

// Slot is one task's leave to run.
type Slot interface {
	// Yield is called at every batch and fuel slice, from any of the task's goroutines.
	// It may give the slot to another task, and wait to get one again.
	Yield(ctx context.Context) error
	Release()
}

// The counters of a Result. All but the last three are Hadoop's.
const (
	MapInputRecords      = "MAP_INPUT_RECORDS"
	MapOutputRecords     = "MAP_OUTPUT_RECORDS"
	MapOutputBytes       = "MAP_OUTPUT_BYTES"
	MaterializedBytes    = "MAP_OUTPUT_MATERIALIZED_BYTES"
	CombineInputRecords  = "COMBINE_INPUT_RECORDS"
	CombineOutputRecords = "COMBINE_OUTPUT_RECORDS"
	SpilledRecords       = "SPILLED_RECORDS"
	ShuffleBytes         = "REDUCE_SHUFFLE_BYTES"
	MergedMapOutputs     = "MERGED_MAP_OUTPUTS"
	ReduceInputGroups    = "REDUCE_INPUT_GROUPS"
	ReduceInputRecords   = "REDUCE_INPUT_RECORDS"
	ReduceOutputRecords  = "REDUCE_OUTPUT_RECORDS"
	BytesRead            = "BYTES_READ"
	BytesWritten         = "BYTES_WRITTEN"
	ExtraMergePasses     = "EXTRA_MERGE_PASSES"
	BadRecords           = "BAD_RECORDS"
	Fuel                 = "FUEL"
)
