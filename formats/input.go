package formats

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mrhost/mrhost/abi"
)

// Input says how files are read. The zero value reads lines of text.
type Input struct {
	Format Format
	// Delimiter ends a text or keyvalue record in place of LF, CRLF and CR.
	Delimiter string
	// Separator divides a keyvalue record. The default is a tab.
	Separator string
	// Lines is the number of lines in each nline split. The default is 1.
	Lines int
	// RecordLength is the size of each fixed record.
	RecordLength int
	// MaxRecord is the size of the largest record. The default is DefaultMaxRecord.
	MaxRecord int64
	// Workers above 1 lets one reader use more cores.
	Workers int
}

var inputFormats = []Format{Text, KeyValue, NLine, Fixed, WholeFile, JSONL, Msgpack, SequenceFile}

// longestRecord leaves room for framing within msgpack's and Hadoop's 32-bit lengths.
const longestRecord = 1<<31 - 1<<20

func (in Input) withDefaults() Input {
	in.Format = cmp.Or(in.Format, Text)
	in.Separator = cmp.Or(in.Separator, "\t")
	in.Lines = cmp.Or(in.Lines, 1)
	in.MaxRecord = min(cmp.Or(in.MaxRecord, DefaultMaxRecord), longestRecord)
	return in
}

// Validate reports a setting that is missing, out of range, or meant for another format.
func (in Input) Validate() error {
	in = in.withDefaults()
	switch {
	case in.Format == MapFile:
		return errors.New("a MapFile is read with format sequencefile")
	case !slices.Contains(inputFormats, in.Format):
		return unknownFormat("input", in.Format, inputFormats)
	case in.MaxRecord < 0 || in.Lines < 0:
		return errors.New("lines and limits.record_size must not be negative")
	case in.Format == Fixed && in.RecordLength <= 0:
		return errors.New("format fixed needs a record_length above 0")
	case int64(in.RecordLength) > in.MaxRecord:
		return fmt.Errorf("record_length %d is above the largest record; raise limits.record_size", in.RecordLength)
	case in.Delimiter != "" && in.Format != Text && in.Format != KeyValue:
		return in.misplaced("delimiter", "text or keyvalue")
	case in.Separator != "\t" && in.Format != KeyValue:
		return in.misplaced("separator", KeyValue)
	case in.Lines != 1 && in.Format != NLine:
		return in.misplaced("lines", NLine)
	case in.RecordLength != 0 && in.Format != Fixed:
		return in.misplaced("record_length", Fixed)
	}
	return nil
}

func (in Input) misplaced(setting string, owner Format) error {
	return fmt.Errorf("%s has no effect on format %s; remove it, or use format %s", setting, in.Format, owner)
}

func unknownFormat(role string, format Format, known []Format) error {
	names := make([]string, len(known))
	for i, name := range known {
		names[i] = string(name)
	}
	return fmt.Errorf("unknown %s format %q; use one of %s", role, format, strings.Join(names, ", "))
}

// Classes gives the Writable classes of f's keys and values, or "" where they vary or are unknown.
// It reads f only for a SequenceFile.
func (in Input) Classes(f File) (key, value Class, err error) {
	switch in.withDefaults().Format {
	case Text, NLine:
		return LongClass, TextClass, nil
	case KeyValue:
		return TextClass, TextClass, nil
	case Fixed:
		return LongClass, BytesClass, nil
	case WholeFile:
		return TextClass, BytesClass, nil
	case SequenceFile:
		if f.Size > 0 {
			header, err := ReadHeader(f)
			if err != nil {
				return "", "", err
			}
			return header.Key, header.Value, nil
		}
	}
	return "", "", nil
}

// Open reads the records that belong to r. Of a file that cannot be split,
// the range that starts at 0 holds them all.
func (in Input) Open(f File, r Range) (Reader, error) {
	if err := in.Validate(); err != nil {
		return nil, err
	}
	in = in.withDefaults()
	if in.Format == WholeFile && r.Start == 0 && (r.End > 0 || f.Size == 0) {
		return &wholeReader{file: f, maxRecord: in.MaxRecord}, nil
	}
	r.End = min(r.End, f.Size)
	if r.Start >= r.End || r.Start > 0 && !in.Splittable(f.Name) {
		return noRecords{}, nil
	}
	if in.Format == SequenceFile {
		return openSequenceFile(in, f, r)
	}
	w, err := openWindow(in, f, r)
	if err != nil {
		return nil, err
	}
	if in.Format == JSONL && in.Workers > 1 && len(w.decoders) == 0 && w.err == nil && r.End-r.Start > 2*pieceSize {
		return newSpreadReader(in, f, r), w.Close()
	}
	var reader Reader
	switch in.Format {
	case Fixed:
		reader = &fixedReader{window: w, length: in.RecordLength}
	case Msgpack:
		reader = &msgpackReader{window: w}
	case JSONL:
		reader = &jsonReader{lines: newLines(w, "")}
	case KeyValue:
		reader = &keyValueReader{lines: newLines(w, in.Delimiter), separator: []byte(in.Separator)}
	default:
		reader = &textReader{newLines(w, in.Delimiter)}
	}
	if in.Workers > 1 && len(w.decoders) > 0 && f.Size > abi.BatchSize {
		reader = ReadAhead(reader)
	}
	return reader, nil
}

type noRecords struct{}

func (noRecords) Read(batch *abi.Batch) error { batch.Reset(); return io.EOF }
func (noRecords) Close() error                { return nil }
