// Package format is the seam between file formats and the code that uses them. A format is a
// package that calls [Register]; [Input] and [Output] find it by name.
//
// Programs that only read and write files import package formats, which registers the built-in
// formats and has the same types. To write a format, see also package stream, which does most
// of the work for one that is read from start to end, and package formattest, which tests it.
package format

import (
	"io"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats/codec"
	"github.com/mrhost/mrhost/formats/writable"
)

// Name names a file format, in lower case.
type Name string

// Default is the format of an Input or Output that names none.
const Default Name = "text"

// Format is everything that the rest of a program knows about a file format.
type Format struct {
	Name Name
	// Title is how prose spells the format, such as "SequenceFile", where that differs from Name.
	Title string
	// Suffixes end the names of its files, such as ".parquet". They are in lower case.
	Suffixes []string
	// Magic lists the ways in which its files start, in the form that [HasMagic] takes.
	Magic []string
	// Recognize, if set, tells its files by their first 4 KiB where Magic cannot.
	Recognize func(start []byte) bool
	// Narrows names a format whose suffixes this one's files may have too. Recognize then tells them apart.
	Narrows Name
	// Binary says that a file which Magic or Recognize accepts is this format whatever its
	// name, and is refused when it is given as text.
	Binary bool

	// Reading is nil if the format cannot be read, and Writing if it cannot be written.
	Reading *Reading
	Writing *Writing
	// Counterpart reads what a format without Reading writes, or writes what one without Writing reads.
	Counterpart Name
}

// Reading is how a format is read. Its functions get a valid Input whose Format and MaxRecord
// are filled in, and must be safe for concurrent use.
type Reading struct {
	Options []Option
	// Table says that records are rows, and that Open honours the fields of Input for tables.
	Table bool
	// Lines says that a record is a line of the file, under its offset.
	Lines bool
	// Verbatim says that each file is one record, as it is stored, even if it is empty.
	Verbatim bool
	// Scattered says that Open reads here and there, as from a footer, and not forward through its range.
	Scattered bool
	// Unpacked says that each range must stay a split of its own, however small its file is.
	Unpacked bool

	// Check, if set, refuses settings that the options' types do not rule out. It returns a *SettingError.
	Check func(in Input) error
	// Splittable reports whether a file of this name may be cut into ranges at any offsets. Nil is never.
	Splittable func(in Input, name string) bool
	// Classes, if set, gives the Writable classes of a file's keys and values.
	Classes func(f File) (key, value writable.Class, err error)
	// Describe, if set, examines a file that is not empty, and fails if it lacks a column that the
	// Input needs. It leaves the classes to Classes. Nil Ranges
	// stand for those of [SplitSize.Divide], or for the whole file if it is not Splittable.
	Describe func(in Input, f File, size SplitSize) (Description, error)
	// Open reads the records that belong to r, which lies within f and is not empty unless Verbatim
	// is set. A unit such as a row group belongs to the range in which it starts. If the file is
	// not Splittable, r is all of it.
	Open func(in Input, f File, r Range) (Reader, error)
}

// Writing is how a format is written. Its functions get a valid Output whose Format and
// Compression are filled in, and whose Codec is nil exactly under NoCompression.
type Writing struct {
	Options []Option
	// Table, Classes, Metadata and Checked say whether the format uses Output's Columns,
	// its Key and Value, its Metadata and its Unchecked. Validate refuses those that it does not.
	Table, Classes, Metadata, Checked bool
	// Ragged says that a table's rows need not share their columns, unless Output's Columns names them.
	Ragged bool
	// SelfCompressing says that the codec works inside the file, whose name then has no codec's suffix.
	SelfCompressing bool
	// Codec is used if the Output names none. Nil leaves files uncompressed unless Compression is set.
	Codec *codec.Codec
	// Extension, such as ".parquet", is for the names of a job's parts, before any codec's suffix.
	Extension string
	// Folder says that a part is a folder of files.
	Folder bool

	// Check, if set, refuses settings that the options' types do not rule out. It returns a *SettingError.
	Check func(o Output) error
	// OneFile, if set, reports whether all of a job's records must go to a single part.
	OneFile func(o Output) bool
	// Create starts one part, as [Output.Create] describes.
	Create func(o Output, create CreateFunc) (Writer, error)
}

// CreateFunc makes one file of a part, given what to add to the part's name.
type CreateFunc = func(suffix string) (io.Writer, error)

// Reserver is a file, given by a CreateFunc, whose pieces can be written on several cores.
type Reserver interface {
	// Reserve sets aside the file's next size bytes, or gives nil if they must go through Write.
	// fill takes those bytes, once and on any goroutine, and keeps nothing of them.
	Reserve(size int) (fill func([]byte) error)
}

// Taker is a Writer that can spare itself a copy of the records.
type Taker interface {
	// Take is Write, but may swap buffers with batch, so the caller must keep no slice of them.
	Take(batch *abi.Batch) error
}

// File is an input. Its name's suffix picks the codec of compressed text, and appears in errors.
type File struct {
	Name string
	Size int64
	io.ReaderAt
	// Scratch, if set, lets a reader of columns keep to Input.Memory however many of them it reads.
	Scratch Scratch
}

// Range is the bytes [Start, End) of a file. Ranges that tile a file yield each record once.
type Range struct{ Start, End int64 }

// Reader yields the records of one range, in order. It is not safe for concurrent use.
type Reader interface {
	// Read resets batch and fills it, Offsets included. It returns either records and nil, or no
	// records and an error, which is io.EOF at the end. After a *BadRecordError the next Read
	// goes on with the record that follows. Any other error ends the records.
	Read(batch *abi.Batch) error
	// Close releases the reader's buffers and goroutines. It leaves the File open, and may be called twice.
	Close() error
}

// Writer writes records in order. It is not safe for concurrent use.
type Writer interface {
	// Write keeps nothing of batch. After an error, only Close may be called.
	Write(batch *abi.Batch) error
	// Close writes what is buffered. It leaves the underlying files open, and may be called twice.
	Close() error
}
