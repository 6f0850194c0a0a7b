// Package formats reads and writes data files: text, SequenceFiles and the other formats that
// [Readable] and [Writable] list, under each of Hadoop's codecs. It needs neither Java nor cgo.
//
// Start with [ReadFile] and [CreateFile], which deal in plain Go values. For speed, for splits, or
// for files that are not on disk, [Input] and [Output] move batches of msgpack records and
// allocate nothing per record.
//
// This package registers the built-in formats and gathers what their users need. Most of its types
// are declared, with their fields and methods, in package [format], which is also where a
// format of your own starts.
package formats

import (
	"github.com/mrhost/mrhost/formats/format"
	"github.com/mrhost/mrhost/formats/jsonl"
	"github.com/mrhost/mrhost/formats/msgpack"
	"github.com/mrhost/mrhost/formats/seqfile"
	"github.com/mrhost/mrhost/formats/stream"
	"github.com/mrhost/mrhost/formats/text"
)

// Format names a file format.
type Format = format.Name

// The names of Hadoop's formats, and of the two that keep any record as it is.
// MapFile is for output; as input a MapFile's data file is a SequenceFile.
const (
	Text         = text.Name
	KeyValue     = text.KeyValueName
	NLine        = text.NLineName
	Fixed        = text.FixedName
	WholeFile    = text.WholeFileName
	JSONL        = jsonl.Name
	Msgpack      = msgpack.Name
	SequenceFile = seqfile.Name
	MapFile      = seqfile.MapFileName
)

// DefaultMaxRecord is the size of the largest record that is read unless Input says otherwise.
const DefaultMaxRecord = format.DefaultMaxRecord

type (
	// Input says how files are read. See [format.Input].
	Input = format.Input
	// Condition picks rows by the value of a column. See [format.Condition].
	Condition = format.Condition
	// Constant is a column with one value for a whole file. See [format.Constant].
	Constant = format.Constant
	// Output says how records are written. See [format.Output].
	Output = format.Output
	// Option is a setting that belongs to a format. See [format.Option].
	Option = format.Option
	// File is an input's name, size and bytes. See [format.File].
	File = format.File
	// Range is the bytes [Start, End) of a file. Ranges that tile a file yield each record once.
	Range = format.Range
	// SplitSize sizes splits by Hadoop's formula. See [format.SplitSize].
	SplitSize = format.SplitSize
	// Description holds a file's ranges, classes and schema. See [format.Description].
	Description = format.Description
	// Reader yields the records of one range. See [format.Reader].
	Reader = format.Reader
	// Writer writes records in order. See [format.Writer].
	Writer = format.Writer
	// Taker is a Writer that can spare itself a copy of the records. See [format.Taker].
	Taker = format.Taker
	// Reserver is a file whose pieces can be written on several cores. See [format.Reserver].
	Reserver = format.Reserver
)

type (
	// Error is a fault in an input's bytes. See [format.Error].
	Error = format.Error
	// BadRecordError is a record that a Reader cannot parse and has skipped. See [format.BadRecordError].
	BadRecordError = format.BadRecordError
	// TooLargeError is a record above Input.MaxRecord. See [format.TooLargeError].
	TooLargeError = format.TooLargeError
	// SettingError is a wrong setting, with its key and a hint. See [format.SettingError].
	SettingError = format.SettingError
	// UnwritableError is a record that would not read back the same. See [format.UnwritableError].
	UnwritableError = format.UnwritableError
)

// Register adds a format of your own. It panics if the name is empty or taken.
func Register(f format.Format) { format.Register(f) }

// Lookup gives what is known of the format with that name, or nil.
func Lookup(name Format) *format.Format { return format.Lookup(name) }

// Readable gives the names of the formats that can be read.
func Readable() []Format { return format.Readable() }

// Writable gives the names of the formats that can be written.
func Writable() []Format { return format.Writable() }

// InputOptions gives the options of all readable formats, each name once.
func InputOptions() []Option { return format.InputOptions() }

// OutputOptions gives the options of all writable formats, each name once.
func OutputOptions() []Option { return format.OutputOptions() }

// Detect guesses f's format from its first bytes and its name.
// A file that cannot be read counts as Text, and opening it reports why.
func Detect(f File) Format { return stream.Detect(f) }

// FormatForName gives the format that a name's suffix suggests, looking behind any codec's suffix,
// or "" if it suggests none.
func FormatForName(name string) Format { return format.ForName(name) }

// ReadAhead runs r a few batches ahead on its own goroutine. Read swaps buffers with the
// caller's batch, so the caller must keep no slice of them. Close stops the goroutine and closes r.
func ReadAhead(r Reader) Reader { return format.ReadAhead(r) }

// WriteBehind runs w on its own goroutine, on copies of the batches it is given. An error
// comes from a later Write or from Close, which must be called and closes w.
func WriteBehind(w Writer) Writer { return format.WriteBehind(w) }
