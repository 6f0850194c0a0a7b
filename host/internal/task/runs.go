package task

import (
	"context"
	"errors"

	"github.com/mrhost/mrhost/host/internal/storage"
	"github.com/mrhost/mrhost/shuffle"
)

// runStore is the shuffle's view of the task's storage.
type runStore struct {
	runReader
	attempt *attempt
}

func (a *attempt) newRunStore() *runStore {
	return &runStore{runReader{ctx: a.ctx, store: a.env.Store, yield: a.yield}, a}
}

func (s *runStore) Create(size int64) (string, shuffle.Writer, error) {
	// Once a task has spilled, its later runs follow, so that a resumed job can use them all.
	if s.attempt.spilled.Load() {
		size = 0
	}
	path, w, err := s.attempt.create(s.attempt.Stage.Scratch, storage.Hint{Scratch: true, Size: size})
	return path, runWriter{w, s.attempt}, err
}

// Open counts each range of a run that is not in memory. On a remote store, that is one request.
func (s *runStore) Open(name string, start, end int64) (shuffle.File, error) {
	file, err := s.runReader.Open(name, start, end)
	reads := int64(1)
	if _, held := file.(heldRun); held {
		reads = 0
	}
	s.attempt.count(ShuffleReads, reads)
	return file, err
}

func (s *runStore) Remove(name string) error { return s.store.Remove(s.ctx, name) }

type runWriter struct {
	storage.Writer
	attempt *attempt
}

func (w runWriter) Write(p []byte) (int, error) {
	if err := w.attempt.yield(); err != nil {
		return 0, err
	}
	return w.Writer.Write(p)
}

// LendBuffer implements shuffle.Lender.
func (w runWriter) LendBuffer() []byte {
	if file, ok := w.Writer.(shuffle.Lender); ok {
		return file.LendBuffer()
	}
	return nil
}

func (w runWriter) Commit(records int64) error {
	if storage.InMemory(w.Writer) {
		w.attempt.inMemory.Store(true)
	} else {
		w.attempt.spilled.Store(true)
		w.attempt.count(SpilledRecords, records)
	}
	return w.Writer.Commit()
}

// keptOpen bounds the local runs that this process holds open. Others are opened for each read,
// so the limit on open files never bounds a merge. A URL stays open, which saves a request for each block.
var keptOpen = make(chan struct{}, min(96, SpareFiles()))

// runReader opens runs.
type runReader struct {
	ctx   context.Context
	store storage.Store
	yield func() error
}

func (s *runReader) Open(name string, start, end int64) (_ shuffle.File, err error) {
	if memory, ok := s.store.(*storage.Memory); ok {
		if held := memory.OpenHeld(name); held != nil {
			return heldRun{held, s.yield}, nil
		}
	}
	run := &runFile{runReader: s, name: name}
	if !storage.IsURL(name) {
		select {
		case keptOpen <- struct{}{}:
			run.counted = true
		default:
			return run, nil
		}
	}
	if run.file, err = storage.OpenRange(s.ctx, s.store, name, start, end); err != nil {
		_ = run.Close()
		return nil, err
	}
	return run, nil
}

// heldRun is a run in memory. It implements shuffle.InPlace.
type heldRun struct {
	*storage.HeldFile
	yield func() error
}

func (r heldRun) From(offset int64) ([]byte, error) { return r.Data[offset:], r.yield() }

type runFile struct {
	*runReader
	name string
	file storage.File
	// counted says that the file has a place in keptOpen.
	counted bool
}

func (r *runFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if err := r.yield(); err != nil {
		return 0, err
	}
	file := r.file
	if file == nil {
		if file, err = r.store.Open(r.ctx, r.name); err != nil {
			return 0, err
		}
		defer file.Close()
	}
	return file.ReadAt(p, offset)
}

func (r *runFile) Close() error {
	if r.counted {
		defer func() { <-keptOpen }()
	}
	if r.file == nil {
		return nil
	}
	return r.file.Close()
}

// readOnly is a shuffle.Store for a caller that only reads.
type readOnly struct{ *runReader }

func (readOnly) Create(int64) (string, shuffle.Writer, error) { return "", nil, errors.ErrUnsupported }
func (readOnly) Remove(string) error                          { return errors.ErrUnsupported }
