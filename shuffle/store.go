package shuffle

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
)

// Store keeps runs. An error from it, such as a cancellation, stops the work in hand.
// [MemoryStore] and [FolderStore] are ready to use.
type Store interface {
	// Create starts a run of at most size bytes.
	Create(size int64) (name string, w Writer, err error)
	// Open opens a run, of which only the bytes from start to end will be read. For remote runs it is called concurrently.
	Open(name string, start, end int64) (File, error)
	// Remove deletes a run.
	Remove(name string) error
}

// Writer is a run being written. The store cleans up after one that is never committed.
type Writer interface {
	io.Writer
	// Commit makes the run readable, and is told how many records it holds.
	Commit(records int64) error
}

// Lender is a Writer in memory, where a run can be built without a copy.
type Lender interface {
	// LendBuffer gives nil, or an empty buffer to append to and pass to the next Write. It is not named AvailableBuffer,
	// which a Writer that frames its writes could inherit from an embedded [bytes.Buffer].
	LendBuffer() []byte
}

// File is an open run.
type File interface {
	io.ReaderAt
	io.Closer
}

// InPlace is a File that lies in memory, where a merge can read it without a copy.
type InPlace interface {
	// From gives the bytes from offset on. They are valid until the file is closed.
	From(offset int64) ([]byte, error)
}

// MemoryStore keeps runs on Go's heap, with no limit. Its zero value is ready, and it is safe for concurrent use.
type MemoryStore struct {
	mu      sync.Mutex
	runs    map[string][]byte
	created int
}

type memoryWriter struct {
	*bytes.Buffer
	store *MemoryStore
	name  string
}

type memoryFile struct {
	*bytes.Reader
	data []byte
}

func (f memoryFile) From(offset int64) ([]byte, error) { return f.data[offset:], nil }

func (memoryFile) Close() error { return nil }

// Create implements Store.
func (s *MemoryStore) Create(size int64) (string, Writer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.runs == nil {
		s.runs = map[string][]byte{}
	}
	s.created++
	name := "run-" + strconv.Itoa(s.created)
	return name, memoryWriter{bytes.NewBuffer(make([]byte, 0, size)), s, name}, nil
}

func (w memoryWriter) LendBuffer() []byte { return w.AvailableBuffer() }

func (w memoryWriter) Commit(int64) error {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	w.store.runs[w.name] = w.Bytes()
	return nil
}

// Open implements Store.
func (s *MemoryStore) Open(name string, _, _ int64) (File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, found := s.runs[name]
	if !found {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return memoryFile{bytes.NewReader(data), data}, nil
}

// Remove implements Store.
func (s *MemoryStore) Remove(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.runs, name)
	return nil
}

// FolderStore keeps runs as files in a private temporary folder. It is safe for concurrent use.
// A merge holds each of its runs open, so set [MergeConfig.Width] if open files are scarce.
type FolderStore struct {
	dir string
	// unfinished has the files that have not been committed as its keys.
	unfinished sync.Map
}

type folderWriter struct {
	*os.File
	store *FolderStore
}

// NewFolderStore makes a store in a new folder under parent, or under [os.TempDir] if that is "". It must be closed.
func NewFolderStore(parent string) (*FolderStore, error) {
	dir, err := os.MkdirTemp(parent, "shuffle-")
	if err != nil {
		return nil, err
	}
	return &FolderStore{dir: dir}, nil
}

// Create implements Store.
func (s *FolderStore) Create(int64) (string, Writer, error) {
	file, err := os.CreateTemp(s.dir, "run-")
	if err != nil {
		return "", nil, err
	}
	s.unfinished.Store(file, nil)
	return filepath.Base(file.Name()), folderWriter{file, s}, nil
}

func (w folderWriter) Commit(int64) error {
	w.store.unfinished.Delete(w.File)
	return w.Close()
}

// Open implements Store.
func (s *FolderStore) Open(name string, _, _ int64) (File, error) {
	file, err := os.Open(filepath.Join(s.dir, name))
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Remove implements Store.
func (s *FolderStore) Remove(name string) error { return os.Remove(filepath.Join(s.dir, name)) }

// Close removes the folder with all its runs.
func (s *FolderStore) Close() error {
	for file := range s.unfinished.Range {
		file.(*os.File).Close()
	}
	return os.RemoveAll(s.dir)
}
