package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Local is the machine's own file system.
type Local struct{}

// Stat implements Store.
func (Local) Stat(_ context.Context, path string) (Info, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Info{}, err
	}
	return Info{
		Path: path, Size: info.Size(), Modified: info.ModTime(), Version: version(path), IsDir: info.IsDir(),
		Irregular: !info.IsDir() && !info.Mode().IsRegular(),
	}, nil
}

// List implements Store.
func (Local) List(_ context.Context, folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// Open implements Store.
func (Local) Open(_ context.Context, path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Create implements Store.
func (Local) Create(_ context.Context, path string, hint Hint) (Writer, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return WriteTo(file, hint), nil
}

// Remove implements Store.
func (Local) Remove(_ context.Context, path string) error { return os.RemoveAll(path) }

// Walk implements Walker.
func (Local) Walk(_ context.Context, folder string) (names []string, _ error) {
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// Mkdir implements Renamer.
func (Local) Mkdir(_ context.Context, path string) error {
	if err := os.Mkdir(path, 0o777); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Rmdir implements Renamer.
func (Local) Rmdir(_ context.Context, path string) error { return syscall.Rmdir(path) }

// Rename implements Renamer.
func (Local) Rename(_ context.Context, from, to string) error { return os.Rename(from, to) }

// writebackStep is how much of a durable file may wait in the page cache. Sending it to
// the disk early overlaps the disk's work with ours and leaves Commit little to wait for.
const writebackStep = 8 << 20

// keptInCache is how much of a final file's end stays cached. Reusing the pages before that
// is cheaper than taking fresh ones, and leaves the job's input in the cache.
const keptInCache = 32 << 20

type localWriter struct {
	file                 *os.File
	durable, final, done bool
	written, flushed     int64
}

func (w *localWriter) Write(p []byte) (int, error) {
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
	if w.durable {
		err = w.file.Sync()
	}
	err = errors.Join(err, w.file.Close())
	w.done = err == nil
	return err
}

func (w *localWriter) Discard() {
	if !w.done {
		w.done = true
		_ = w.file.Close()
		_ = os.Remove(w.file.Name())
	}
}
