// Package formats reads and writes Hadoop's files: SequenceFiles, MapFiles and text, under each
// of Hadoop's codecs, and also jsonl and msgpack. It needs neither Java nor cgo.
//
// Start with [ReadFile] and [CreateFile], which deal in plain Go values. For speed, for splits, or
// for files that are not on disk, [Input] and [Output] move batches of msgpack records and
// allocate nothing per record.
package formats

import (
	"io"

	"github.com/mrhost/mrhost/abi"
)

// Format names a file format.
type Format string

// The formats. MapFile is for output; as input a MapFile's data file is a SequenceFile.
const (
	Text         Format = "text"
	KeyValue     Format = "keyvalue"
	NLine        Format = "nline"
	Fixed        Format = "fixed"
	WholeFile    Format = "wholefile"
	JSONL        Format = "jsonl"
	Msgpack      Format = "msgpack"
	SequenceFile Format = "sequencefile"
	MapFile      Format = "mapfile"
)

// DefaultMaxRecord is the size of the largest record that is read unless Input says otherwise.
const DefaultMaxRecord = 256 << 20

// File is an input. Its name's suffix picks the codec of compressed text, and appears in errors.
type File struct {
	Name string
	Size int64
	io.ReaderAt
}

// Range is the bytes [Start, End) of a file. Ranges that tile a file yield each record once.
type Range struct{ Start, End int64 }

// Reader yields the records of one range, in order. It is not safe for concurrent use.
type Reader interface {
	// Read resets batch and fills it, Offsets included. It returns either records and nil,
	// or no records and an error, which is io.EOF at the end.
	Read(batch *abi.Batch) error
	// Close releases the reader's buffers and goroutines. It leaves the File open.
	Close() error
}

// Writer writes records in order. It is not safe for concurrent use.
type Writer interface {
	// Write keeps nothing of batch. After an error, only Close may be called.
	Write(batch *abi.Batch) error
	// Close writes what is buffered. It leaves the underlying files open.
	Close() error
}
