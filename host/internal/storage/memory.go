package storage

import (
	"bytes"
	"context"
	"errors"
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
	slab  pages.Slab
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
	data, err := m.reserve(hint)
	switch {
	case err != nil:
		return nil, err
	case data == nil:
		return m.Store.Create(ctx, path, hint)
	}
	return &memoryFile{store: m, path: path, data: data[:0:hint.Size], users: 1}, nil
}

// reserve gives nil for a file that does not belong in memory.
func (m *Memory) reserve(hint Hint) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !hint.Scratch || hint.Size <= 0 || hint.Size > m.free {
		return nil, nil
	}
	data, err := m.slab.Alloc(int(hint.Size))
	m.free -= int64(len(data))
	return data, err
}

// Open implements Store.
func (m *Memory) Open(ctx context.Context, path string) (File, error) {
	if file := m.OpenHeld(path); file != nil {
		return file, nil
	}
	return m.Store.Open(ctx, path)
}

// OpenRange implements RangeOpener.
func (m *Memory) OpenRange(ctx context.Context, path string, start, end int64) (File, error) {
	if file := m.OpenHeld(path); file != nil {
		return file, nil
	}
	return OpenRange(ctx, m.Store, path, start, end)
}

// OpenHeld opens a file that is in memory, and gives nil for any other.
func (m *Memory) OpenHeld(path string) *HeldFile {
	m.mu.Lock()
	defer m.mu.Unlock()
	file := m.files[path]
	if file == nil {
		return nil
	}
	file.users++
	return &HeldFile{bytes.NewReader(file.data), file.data, sync.OnceFunc(file.release)}
}

// HeldFile is an open file in memory. Its bytes stay valid until it is closed, even if the file is removed.
type HeldFile struct {
	*bytes.Reader
	Data    []byte
	release func()
}

// Close implements File.
func (f *HeldFile) Close() error {
	f.Reset(nil)
	f.Data = nil
	f.release()
	return nil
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
	m.slab.Close()
}

// memoryFile is a file in memory, and its writer.
type memoryFile struct {
	store     *Memory
	path      string
	committed bool
	data      []byte
	// users counts the file's name and each time that it is open. The store's mu guards it.
	users int
}

func (f *memoryFile) Write(p []byte) (int, error) {
	if len(p) > cap(f.data)-len(f.data) {
		return 0, errors.New(f.path + " outgrew the size it was created with")
	}
	f.data = append(f.data, p...)
	return len(p), nil
}

// LendBuffer implements shuffle.Lender.
func (f *memoryFile) LendBuffer() []byte { return f.data[len(f.data):] }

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
	f.store.mu.Lock()
	var unused []byte
	f.users--
	if f.users == 0 {
		unused, f.data = f.data, nil
		f.store.free += int64(cap(unused))
	}
	f.store.mu.Unlock()
	pages.Free(unused)
}
