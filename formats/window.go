package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/mrhost/mrhost/abi"
)

const (
	// readSize keeps a window and the batch it feeds in the L2 cache.
	readSize = 128 << 10
	// overRead is read past a range's end in the hope of finishing its last record.
	overRead = 4 << 10
)

var windowBuffers = sync.Pool{New: func() any { return new([readSize + overRead]byte) }}

// window slides over the plain bytes of a file. It grows to hold one record, up to maxRecord.
type window struct {
	name      string
	source    io.Reader
	decoders  []io.Closer
	pooled    *[readSize + overRead]byte
	maxRecord int64

	buf  []byte
	pos  int   // buf[pos:] is unread
	base int64 // the offset of buf[0]
	// owned is the range whose records are wanted, in plain offsets.
	owned Range
	// sourceErr ended the source; buf may still hold records. err ended the records.
	sourceErr, err error
}

func newWindow(f File, r Range) *window {
	w := &window{name: f.Name, owned: r, pooled: windowBuffers.Get().(*[readSize + overRead]byte)}
	w.seek(f, 0)
	return w
}

// openWindow starts at r, or just enough before it to tell where records begin.
func openWindow(in Input, f File, r Range) (*window, error) {
	w := newWindow(f, r)
	w.maxRecord = in.MaxRecord
	err := w.unwrap(in)
	if err == nil && r.Start > 0 && w.err == nil {
		var start int64
		start, err = in.scanStart(f, r.Start)
		w.seek(f, start)
	}
	if err != nil {
		_ = w.Close()
		return nil, &Error{File: f.Name, Offset: w.base, Err: err}
	}
	return w, nil
}

func (in Input) scanStart(f File, start int64) (int64, error) {
	if length := int64(in.RecordLength); length > 0 {
		return (start + length - 1) / length * length, nil
	}
	return clearOfDelimiters(f, start, []byte(in.Delimiter))
}

func (w *window) seek(f File, offset int64) {
	w.source = &sizedReader{file: f, offset: offset}
	w.buf, w.pos, w.base, w.sourceErr = w.pooled[:0], 0, offset, nil
}

// decode puts a decoder between the source and the window, and reads its first bytes. Offsets
// then count decoded bytes, so the range that starts at 0 takes every record and the others none.
func (w *window) decode(open func(io.Reader) (io.ReadCloser, error)) error {
	if w.owned.Start > 0 {
		w.err = io.EOF
		return nil
	}
	source := w.source
	if len(w.buf) > 0 {
		source = io.MultiReader(bytes.NewReader(bytes.Clone(w.buf)), source)
	}
	decoder, err := open(source)
	if err != nil {
		return err
	}
	w.source, w.decoders = decoder, append(w.decoders, decoder)
	w.buf, w.sourceErr, w.owned.End = w.buf[:0], nil, math.MaxInt64/2
	w.read(sniffSize)
	return nil
}

func (w *window) offset() int64 { return w.base + int64(w.pos) }

func (w *window) unread() []byte { return w.buf[w.pos:] }

// fill moves the unread bytes to the front and reads more. It reports whether any came.
func (w *window) fill() bool {
	if w.sourceErr != nil {
		return false
	}
	if w.pos > 0 {
		w.buf, w.base, w.pos = w.buf[:copy(w.buf, w.unread())], w.offset(), 0
	}
	size := len(w.buf)
	if cap(w.buf)-size < overRead {
		w.grow()
	}
	wanted := max(w.owned.End-w.base-int64(size), int64(size)) + overRead
	return w.read(int(min(wanted, readSize, int64(cap(w.buf)-size))))
}

// grow quadruples the buffer, so the buffers left behind add a third to the largest.
func (w *window) grow() {
	size := 4 * int64(cap(w.buf))
	if size > w.maxRecord/2 {
		size = max(w.maxRecord, int64(len(w.buf))) + readSize
	}
	w.buf = append(make([]byte, 0, size), w.buf...)
}

// read appends up to n bytes, for which buf must have room.
func (w *window) read(n int) bool {
	size := len(w.buf)
	for got := 0; len(w.buf) < size+n && w.sourceErr == nil; w.buf = w.buf[:len(w.buf)+got] {
		got, w.sourceErr = w.source.Read(w.buf[len(w.buf) : size+n])
	}
	return len(w.buf) > size
}

// need reports whether n unread bytes could be had.
func (w *window) need(n int) bool {
	for len(w.unread()) < n {
		if !w.fill() {
			return false
		}
	}
	return true
}

// fail ends the records with a fault in the one at offset.
func (w *window) fail(offset int64, err error) {
	w.err = &Error{File: w.name, Offset: offset, Err: err}
}

// end ends the records because the source ran dry. If that leaves bytes unread, cut is the fault.
func (w *window) end(cut error) {
	switch {
	case !errors.Is(w.sourceErr, io.EOF):
		w.fail(w.base+int64(len(w.buf)), w.sourceErr)
	case cut != nil && len(w.unread()) > 0:
		w.fail(w.offset(), cut)
	default:
		w.err = io.EOF
	}
}

// finish completes a Read: records go out first, and the error that ended them comes next time.
func (w *window) finish(batch *abi.Batch) error {
	if batch.Count = len(batch.Offsets); batch.Count > 0 {
		return nil
	}
	return w.err
}

// Close implements Reader.
func (w *window) Close() error {
	for _, decoder := range w.decoders {
		_ = decoder.Close() // it can only repeat what Read reported
	}
	if w.pooled != nil {
		windowBuffers.Put(w.pooled)
	}
	*w = window{err: fs.ErrClosed, sourceErr: fs.ErrClosed}
	return nil
}

var errFileShrank = errors.New("the file is shorter than when it was listed; run again once nothing is writing to it")

func recordAboveLimit(limit int64) error {
	return fmt.Errorf("a record is larger than %s; check the format, or raise limits.record_size", humanize.IBytes(uint64(limit)))
}

// sizedReader reads a File in order, and fails if it holds less than its Size.
type sizedReader struct {
	file   File
	offset int64
}

func (r *sizedReader) Read(p []byte) (int, error) {
	if r.offset >= r.file.Size {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), r.file.Size-r.offset)]
	n, err := r.file.ReadAt(p, r.offset)
	r.offset += int64(n)
	switch {
	case n == len(p):
		return n, nil
	case errors.Is(err, io.EOF):
		return n, errFileShrank
	default:
		return n, err
	}
}
