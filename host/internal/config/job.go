// Package config defines a job and reads it from YAML.
package config

import "time"

// Size is a number of bytes.
type Size int64

// Job describes one MapReduce job, or a pipeline of them. A zero field takes its default.
// docs/config.md explains each one under its YAML name.
type Job struct {
	Name string `yaml:"name"`
	// Module is a .wasm file or a guest's source folder. Without one, map and reduce are identity.
	Module string `yaml:"module"`
	// Job picks one of the module's named jobs.
	Job       string            `yaml:"job"`
	Params    map[string]string `yaml:"params"`
	Input     []Input           `yaml:"input"`
	SideFiles map[string]string `yaml:"side_files"`
	MapOutput MapOutput         `yaml:"map_output"`
	// Combine is sum, min, max or none. Default: the module's, if it has one.
	Combine string `yaml:"combine"`
	// Reduce is sum, min, max, count, first or identity. Default: the module's, else identity.
	Reduce string `yaml:"reduce"`
	// Partition is hash or total. Default: the module's, else hash.
	Partition string `yaml:"partition"`
	// Reducers defaults to 1. Zero makes a map-only job.
	Reducers   *int   `yaml:"reducers"`
	GroupBy    int    `yaml:"group_by"`
	Descending []int  `yaml:"descending"`
	Output     Output `yaml:"output"`
	// Outputs are the guest's named outputs. They have no path of their own.
	Outputs map[string]Output `yaml:"outputs"`
	Scratch string            `yaml:"scratch"`
	Workers int               `yaml:"workers"`
	Memory  Size              `yaml:"memory"`
	// MergeWidth caps the runs merged at once. Default: as many as Memory holds.
	MergeWidth int    `yaml:"merge_width"`
	Limits     Limits `yaml:"limits"`

	// Steps makes the job a pipeline.
	Steps []Job `yaml:"steps"`
	// Repeat runs a step for several rounds.
	Repeat *Repeat `yaml:"repeat"`
}

// Previous is the Input.Step that means the step before or, in a loop, the round before.
const Previous = "previous"

// Input is one source of records: files, or the result of an earlier step.
type Input struct {
	Paths     []string `yaml:"paths"`
	Recursive bool     `yaml:"recursive"`
	// Step names an earlier step, and Output one of its named outputs in place of the main one.
	Step   string `yaml:"step"`
	Output string `yaml:"output"`
	Tag    string `yaml:"tag"`
	Format string `yaml:"format"`
	Split  Split  `yaml:"split"`
	// Delimiter ends a record in place of a line ending. Separator divides a keyvalue line.
	Delimiter string `yaml:"delimiter"`
	Separator string `yaml:"separator"`
	// Lines is the lines in each nline split. RecordLength is the bytes in each fixed record.
	Lines        int `yaml:"lines"`
	RecordLength int `yaml:"record_length"`
}

// Split sizes splits by Hadoop's formula, max(Min, min(Max, Block)).
type Split struct {
	Min   Size `yaml:"min"`
	Max   Size `yaml:"max"`
	Block Size `yaml:"block"`
}

// MapOutput describes the records that are shuffled.
type MapOutput struct {
	// Key is the Writable class whose hash partitions.
	Key string `yaml:"key"`
}

// Output says where and how records are written.
type Output struct {
	Path   string `yaml:"path"`
	Format string `yaml:"format"`
	// Key and Value are Writable classes.
	Key         string `yaml:"key"`
	Value       string `yaml:"value"`
	Compression string `yaml:"compression"`
	Codec       string `yaml:"codec"`
	// Separator is nil for a tab; it may be empty.
	Separator *string           `yaml:"separator"`
	Metadata  map[string]string `yaml:"metadata"`
	// SkipEmpty writes no part that would hold no records.
	SkipEmpty bool `yaml:"skip_empty"`
	// FolderByKey files each record under a folder named after its key, or a tuple's first field.
	FolderByKey bool `yaml:"folder_by_key"`
}

// Limits bound what a guest and its input may cost.
type Limits struct {
	GuestMemory Size          `yaml:"guest_memory"`
	Timeout     time.Duration `yaml:"timeout"`
	Fuel        int64         `yaml:"fuel"`
	// BadRecords is how many records or groups of a step may fail and be skipped.
	BadRecords int64 `yaml:"bad_records"`
	RecordSize Size  `yaml:"record_size"`
	// Counters caps the number of distinct user counters.
	Counters int `yaml:"counters"`
}

// Repeat runs a step until a condition holds, or Max times if there is none.
type Repeat struct {
	Until *Until `yaml:"until"`
	Max   int    `yaml:"max"`
}

// Until holds once a round's counter is below or above a bound. A counter never touched is 0.
type Until struct {
	Counter string   `yaml:"counter"`
	Below   *float64 `yaml:"below"`
	Above   *float64 `yaml:"above"`
}
