package task

import (
	"context"
	"slices"

	"github.com/mrhost/mrhost/host/internal/storage"
	"github.com/mrhost/mrhost/shuffle"
)

// runStore is the shuffle's view of the task's storage.
type runStore struct {
	*attempt
	// metered counts what is read as the task's progress.
	metered bool
}

func (s *runStore) Create(size int64) (string, shuffle.Writer, error) {
	// Once a task has spilled, its later runs follow, so that a resumed job can use them all.
	if s.spilled.Load() {
		size = 0
	}
	path, w, err := s.create(s.Stage.Scratch, storage.Hint{Scratch: true, Size: size})
	return path, runWriter{w, s.attempt}, err
}

func (s *runStore) Remove(name string) error { return s.env.Store.Remove(s.ctx, name) }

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
// so the limit on file descriptors never limits a merge. A URL stays open, which saves a request for each block.
var keptOpen = make(chan struct{}, 96)

func (s *runStore) Open(name string, start, end int64) (_ shuffle.File, err error) {
	run := &runFile{runStore: s, name: name}
	if !storage.IsURL(name) {
		select {
		case keptOpen <- struct{}{}:
			run.counted = true
		default:
			return run, nil
		}
	}
	if run.file, err = storage.OpenRange(s.ctx, s.env.Store, name, start, end); err != nil {
		_ = run.Close()
		return nil, err
	}
	return run, nil
}

type runFile struct {
	*runStore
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
		if file, err = r.env.Store.Open(r.ctx, r.name); err != nil {
			return 0, err
		}
		defer file.Close()
	}
	if n, err = file.ReadAt(p, offset); r.metered {
		r.progress(int64(n))
	}
	return n, err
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

// Files gives the path of each file of the result.
func (r *Result) Files() (paths []string) {
	for _, run := range r.Runs {
		paths = append(paths, run.Name)
	}
	for _, part := range slices.Concat(r.Parts, r.Rejects) {
		paths = append(paths, part.Path)
	}
	return slices.Compact(paths)
}

// Intact reports whether the files of a result that an earlier process left can still be used.
func (r *Result) Intact(ctx context.Context, store storage.Store) bool {
	runs := &runStore{attempt: &attempt{ctx: ctx, env: Env{Store: store}}}
	for _, run := range r.Runs {
		// To verify remote runs would draw a whole shuffle through one machine. Their readers check them.
		if run.Remote {
			if info, err := store.Stat(ctx, run.Name); err != nil || info.Size < run.Offset+run.Size {
				return false
			}
		} else if run.Verify(runs) != nil {
			return false
		}
	}
	for _, parts := range [][]Part{r.Parts, r.Rejects} {
		for _, part := range parts {
			if info, err := store.Stat(ctx, part.Path); err != nil || info.Size != part.Size {
				return false
			}
		}
	}
	return true
}
