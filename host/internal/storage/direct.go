package storage

import (
	"cmp"
	"errors"
	"os"
	"sync"
	"syscall"

	"github.com/mrhost/mrhost/shuffle/pages"
)

const (
	// chunkSize is what goes to the disk at once. It is one huge page, which the kernel hands over in one step.
	chunkSize = 2 << 20
	// directMemory holds a chunk that is being filled, and one on its way to the disk. Each further core that fills
	// the file may take as much again, out of the share of the task that it would otherwise run.
	directMemory = 2 * chunkSize
)

// directWriter continues a file past the page cache, which takes a fraction of the CPU time.
// The kernel then takes only whole blocks from aligned memory, so the bytes are gathered in chunks.
type directWriter struct {
	file *os.File
	// size counts the bytes that are reserved, from the start of the file.
	size int64
	// sending is locked while a chunk is on its way to the disk.
	sending sync.Mutex

	mu sync.Mutex
	// open has the chunks that are partly filled, by their place in the file.
	open  map[int64]*chunk
	spare []*chunk
	err   error
}

type chunk struct {
	data   []byte
	filled int
}

// newDirectWriter takes over a file of size bytes, a multiple of chunkSize. It gives nil if the file system cannot do it.
func newDirectWriter(file *os.File, size int64) *directWriter {
	if !allowsDirect(file) || setDirect(file, true) != nil {
		return nil
	}
	return &directWriter{file: file, size: size, open: map[int64]*chunk{}}
}

func (w *directWriter) reserve(size int) (fill func([]byte) error) {
	offset := w.size
	w.size += int64(size)
	return func(p []byte) error { return w.fill(p[:size], offset) }
}

func (w *directWriter) fill(p []byte, offset int64) error {
	for len(p) > 0 {
		start := offset - offset%chunkSize
		c, err := w.chunkAt(start)
		if err != nil {
			return err
		}
		n := copy(c.data[offset-start:], p)
		if w.completes(c, start, n) {
			w.send(c, start)
		}
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

func (w *directWriter) chunkAt(start int64) (*chunk, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c := w.open[start]; c != nil || w.err != nil {
		return c, w.err
	}
	if len(w.spare) == 0 {
		var data []byte
		if data, w.err = pages.Alloc(chunkSize); w.err != nil {
			return nil, w.err
		}
		w.spare = append(w.spare, &chunk{data: data})
	}
	last := len(w.spare) - 1
	w.open[start], w.spare = w.spare[last], w.spare[:last]
	return w.open[start], nil
}

// completes counts n more bytes of c, and reports whether they were its last.
func (w *directWriter) completes(c *chunk, start int64, n int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c.filled += n; c.filled < chunkSize {
		return false
	}
	delete(w.open, start)
	return true
}

func (w *directWriter) send(c *chunk, start int64) {
	w.sending.Lock()
	go func() {
		defer w.sending.Unlock()
		_, err := w.file.WriteAt(c.data, start)
		// A limit on the file's size can cut a chunk within a block. Only a cached write then names the cause.
		if errors.Is(err, syscall.EINVAL) && setDirect(w.file, false) == nil {
			_, err = w.file.WriteAt(c.data, start)
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		c.filled, w.spare, w.err = 0, append(w.spare, c), cmp.Or(w.err, err)
	}()
}

// finish writes the last chunk, which may end within a block, through the page cache.
func (w *directWriter) finish() error {
	w.sending.Lock()
	defer w.sending.Unlock()
	start := w.size - w.size%chunkSize
	if last := w.open[start]; last != nil && w.err == nil {
		if w.err = setDirect(w.file, false); w.err == nil {
			_, w.err = w.file.WriteAt(last.data[:last.filled], start)
		}
	}
	return w.err
}

// free waits for the disk and releases the chunks. It may be called again.
func (w *directWriter) free() {
	w.sending.Lock()
	defer w.sending.Unlock()
	for _, c := range w.open {
		pages.Free(c.data)
	}
	for _, c := range w.spare {
		pages.Free(c.data)
	}
	w.open, w.spare, w.err = nil, nil, os.ErrClosed
}
