package formats

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/mrhost/mrhost/abi"
)

// Output says how records are written. The zero value writes Hadoop's text.
type Output struct {
	Format Format
	// Key and Value are the classes of a SequenceFile or MapFile. An empty class is taken
	// from the first record, and is NullClass if there is none.
	Key, Value Class
	// Compression is block if only Codec is set. Formats other than SequenceFile and MapFile
	// are compressed as one stream under either record or block.
	Compression Compression
	// Codec is zlib if only Compression is set, and is unused under NoCompression.
	Codec *Codec
	// Separator goes between the fields of text. Nil is a tab.
	Separator *string
	// Metadata goes in the header of a SequenceFile.
	Metadata map[string]string
	// Workers above 1 lets one writer compress on more cores.
	Workers int
}

var outputFormats = []Format{Text, JSONL, Msgpack, SequenceFile, MapFile}

func (o Output) withDefaults() Output {
	o.Format = cmp.Or(o.Format, Text)
	switch {
	case o.Compression == NoCompression, o.Compression == "" && o.Codec == nil:
		o.Compression, o.Codec = NoCompression, nil
	case o.Compression == "":
		o.Compression = BlockCompression
	case o.Codec == nil:
		o.Codec = defaultCodec
	}
	return o
}

// Validate reports a setting that is unknown, or that the format has no place for.
func (o Output) Validate() error {
	o = o.withDefaults()
	switch {
	case !slices.Contains(outputFormats, o.Format):
		return unknownFormat("output", o.Format, outputFormats)
	case !slices.Contains([]Compression{NoCompression, RecordCompression, BlockCompression}, o.Compression):
		return fmt.Errorf("unknown compression %q; use none, record or block", o.Compression)
	case len(o.Metadata) > 0 && o.Format != SequenceFile && o.Format != MapFile:
		return fmt.Errorf("format %s cannot hold metadata; remove it, or use format sequencefile", o.Format)
	}
	return nil
}

// Create starts one part. It calls create for each of the part's files, with what to add to
// the part's name: "", a codec's suffix such as ".gz", or "/data" and "/index" for a MapFile.
func (o Output) Create(create func(suffix string) (io.Writer, error)) (Writer, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	o = o.withDefaults()
	suffix := ""
	if o.Format == MapFile {
		suffix = "/data"
	} else if o.Format != SequenceFile && o.Codec != nil {
		suffix = o.Codec.Suffix()
	}
	file, err := create(suffix)
	if err != nil {
		return nil, err
	}
	switch o.Format {
	case SequenceFile:
		return newSequenceWriter(o, file)
	case MapFile:
		index, err := create("/index")
		if err != nil {
			return nil, err
		}
		return newMapFileWriter(o, file, index)
	}
	w := &streamWriter{file: file, appendRecords: o.recordPrinter()}
	if o.Codec != nil {
		if w.compressor, err = o.Codec.NewWriter(file, o.Workers); err != nil {
			return nil, err
		}
		w.file = w.compressor
	}
	w.pooled = writeBuffers.Get().(*writeBuffer)
	w.buf = w.pooled[:0]
	// One core prints as fast as another can supply records.
	if o.Workers > 2 {
		return newSpreadWriter(w, o.Workers), nil
	}
	return w, nil
}

func (o Output) recordPrinter() func(dst, records []byte) ([]byte, error) {
	switch {
	case o.Format == JSONL:
		return appendJSONRecords
	case o.Format == Msgpack:
		return appendMsgpackRecords
	case o.Separator != nil:
		return textPrinter(*o.Separator).appendRecords
	default:
		return textPrinter("\t").appendRecords
	}
}

// writeSize is the least that a streamWriter hands its file at once.
const writeSize = 256 << 10

type writeBuffer [writeSize + 2*abi.BatchSize]byte

var writeBuffers = sync.Pool{New: func() any { return new(writeBuffer) }}

// streamWriter writes the formats that are records end to end, under at most one codec.
type streamWriter struct {
	file          io.Writer
	compressor    io.WriteCloser
	appendRecords func(dst, records []byte) ([]byte, error)
	pooled        *writeBuffer
	buf           []byte
	err           error
}

func (w *streamWriter) Write(batch *abi.Batch) error {
	if w.err == nil {
		w.buf, w.err = w.appendRecords(w.buf, batch.Data)
	}
	if len(w.buf) >= writeSize {
		w.put(w.buf)
		w.buf = w.buf[:0]
	}
	return w.err
}

func (w *streamWriter) put(printed []byte) {
	if w.err == nil && len(printed) > 0 {
		_, w.err = w.file.Write(printed)
	}
}

func (w *streamWriter) Close() error {
	if w.pooled == nil {
		return nil
	}
	w.put(w.buf)
	err := w.err
	if w.compressor != nil {
		err = cmp.Or(err, w.compressor.Close())
	}
	writeBuffers.Put(w.pooled)
	*w = streamWriter{err: fs.ErrClosed}
	return err
}
