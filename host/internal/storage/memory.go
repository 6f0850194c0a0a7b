package storage

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"sync"

	"github.com/mrhost/mrhost/shuffle/pages"
)

// Memory keeps scratch files of known size in memory while a budget lasts, and leaves all else
// to the store beneath. Files in memory can be opened and removed by their own paths only.
type Memory struct {
	Store
	mu    sync.Mutex
	free  int64
	files map[string]*memoryFile
}

// NewMemory puts budget bytes of memory in front of beneath. The result must be closed.
func NewMemory(beneath Store, budget int64) *Memory {
	return &Memory{Store: beneath, free: budget, files: map[string]*memoryFile{}}
}

// InMemory reports whether what is written to w will not reach a disk.
func InMemory(w Writer) bool {
	_, ok := w.(*memoryFile)
	return ok
}

// Create implements Store.
func (m *Memory) Create(ctx context.Context, path string, hint Hint) (Writer, error) {
	m.mu.Lock()
	fits := hint.Scratch && hint.Size > 0 && hint.Size <= m.free
	if fits {
		m.free -= hint.Size
	}
	m.mu.Unlock()
	if !fits {
		return m.Store.Create(ctx, path, hint)
	}
	data, err := pages.Alloc(int(hint.Size))
	if err != nil {
		return nil, err
	}
	return &memoryFile{store: m, path: path, data: data[:0:hint.Size]}, nil
}

// Open implements Store.
func (m *Memory) Open(ctx context.Context, path string) (File, error) {
	if file := m.held(path); file != nil {
		return file, nil
	}
	return m.Store.Open(ctx, path)
}

// OpenRange implements RangeOpener.
func (m *Memory) OpenRange(ctx context.Context, path string, start, end int64) (File, error) {
	if file := m.held(path); file != nil {
		return file, nil
	}
	return OpenRange(ctx, m.Store, path, start, end)
}

func (m *Memory) held(path string) *memoryFile {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.files[path]
}

// Remove implements Store.
func (m *Memory) Remove(ctx context.Context, path string) error {
	m.mu.Lock()
	file := m.files[path]
	delete(m.files, path)
	m.mu.Unlock()
	if file == nil {
		return m.Store.Remove(ctx, path)
	}
	file.release()
	return nil
}

// Close frees the files that are in memory. No other call may be under way.
func (m *Memory) Close() {
	for _, file := range m.files {
		file.release()
	}
	clear(m.files)
}

// memoryFile is both the writer of a file and, once committed, the open file.
type memoryFile struct {
	store     *Memory
	path      string
	committed bool
	// mu keeps data mapped while it is read.
	mu   sync.RWMutex
	data []byte
}

func (f *memoryFile) Write(p []byte) (int, error) {
	if len(p) > cap(f.data)-len(f.data) {
		return 0, errors.New(f.path + " outgrew the size it was created with")
	}
	f.data = append(f.data, p...)
	return len(p), nil
}

func (f *memoryFile) Commit() error {
	f.store.mu.Lock()
	defer f.store.mu.Unlock()
	f.store.files[f.path], f.committed = f, true
	return nil
}

func (f *memoryFile) Discard() {
	if !f.committed {
		f.release()
	}
}

func (f *memoryFile) release() {
	f.mu.Lock()
	data := f.data
	f.data = nil
	f.mu.Unlock()
	pages.Free(data)
	f.store.mu.Lock()
	defer f.store.mu.Unlock()
	f.store.free += int64(cap(data))
}

func (f *memoryFile) ReadAt(p []byte, offset int64) (int, error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if f.data == nil {
		return 0, &fs.PathError{Op: "read", Path: f.path, Err: fs.ErrNotExist}
	}
	return bytes.NewReader(f.data).ReadAt(p, offset)
}

func (f *memoryFile) Close() error { return nil }
