package storage

import (
	"errors"
	"os"
)

// WriteTo is the Writer of a local file that its caller has created. A final file must be empty.
func WriteTo(file *os.File, hint Hint) Writer {
	return &localWriter{file: file, durable: !hint.Scratch, final: hint.Final, mayGoDirect: hint.Final && hint.Memory >= directMemory}
}

// writebackStep is how much of a durable file may wait in the page cache. Sending it to
// the disk early overlaps the disk's work with ours and leaves Commit little to wait for.
const writebackStep = 8 << 20

// directFrom is the size from which a final file goes past the page cache, if its file system allows that.
const directFrom = writebackStep

// keptInCache is how much of its end stays cached, when a final file is written through the cache.
// Reusing the pages before that is cheaper than taking fresh ones, and leaves the job's input in the cache.
const keptInCache = 32 << 20

type localWriter struct {
	file                 *os.File
	durable, final, done bool
	written, flushed     int64
	mayGoDirect          bool
	direct               *directWriter
}

func (w *localWriter) Write(p []byte) (n int, err error) {
	if room := directFrom - w.written; w.mayGoDirect && room > 0 && room <= int64(len(p)) {
		if n, err = w.writeCached(p[:room]); err != nil {
			return n, err
		}
		w.direct = newDirectWriter(w.file, w.written)
	}
	if fill := w.Reserve(len(p) - n); fill != nil {
		if err := fill(p[n:]); err != nil {
			return n, err
		}
		return len(p), nil
	}
	more, err := w.writeCached(p[n:])
	return n + more, err
}

// Reserve implements formats.Reserver.
func (w *localWriter) Reserve(size int) (fill func([]byte) error) {
	if w.direct == nil {
		return nil
	}
	return w.direct.reserve(size)
}

func (w *localWriter) writeCached(p []byte) (int, error) {
	n, err := w.file.Write(p)
	w.written += int64(n)
	if w.durable && w.written-w.flushed >= writebackStep {
		startWriteback(w.file, w.flushed, w.written-w.flushed)
		if w.flushed = w.written; w.final && w.flushed > keptInCache {
			dropFromCache(w.file, w.flushed-keptInCache)
		}
	}
	return n, err
}

func (w *localWriter) Commit() error {
	var err error
	if w.direct != nil {
		err = w.direct.finish()
	}
	if err == nil && w.durable {
		err = w.file.Sync()
	}
	err = errors.Join(err, w.close())
	w.done = err == nil
	return err
}

func (w *localWriter) Discard() {
	if !w.done {
		w.done = true
		_ = w.close()
		_ = os.Remove(w.file.Name())
	}
}

func (w *localWriter) close() error {
	if w.direct != nil {
		w.direct.free()
	}
	return w.file.Close()
}
