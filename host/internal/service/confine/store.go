package confine

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mrhost/mrhost/host/internal/service/api"
	"github.com/mrhost/mrhost/host/internal/storage"
)

// Meter is told of bytes before they are written, and of those removed as a negative number.
// An error stops the write. It must be safe for concurrent use.
type Meter func(spill bool, bytes int64) error

// Store is one job's view of its tenant's files.
//
// Relative paths come from the tenant, and cannot reach working folders. Absolute ones come from
// the engine. Every path that Store gives back is relative, so guests never see where the root is.
type Store struct {
	root    *os.Root
	modules []string
	meter   Meter

	mu sync.Mutex
	// shown has the files in working folders whose relative paths Stat gave to the engine.
	shown   map[string]bool
	written map[string]*writer
}

// NewStore confines a job to root, whose name must be absolute and free of links.
// The paths in modules must be files, since the engine would build a folder.
func NewStore(root *os.Root, modules []string, meter Meter) *Store {
	return &Store{root: root, modules: modules, meter: meter, shown: map[string]bool{}, written: map[string]*writer{}}
}

// Adopt meters, as spilled, what an earlier process of the job left for an output.
func (s *Store) Adopt(output string) error {
	var total int64
	Measure(s.root, WorkFolder(output), func(name string, cost int64) {
		s.written[filepath.FromSlash(name)], total = &writer{spill: true, cost: cost}, total+cost
	})
	return s.meter(true, total)
}

// within gives path relative to the root.
func (s *Store) within(path string) (string, error) {
	if name, ours := strings.CutPrefix(filepath.Clean(path), s.root.Name()+string(filepath.Separator)); ours {
		return name, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !filepath.IsLocal(path) || Hidden(path) && !s.shown[path] {
		return "", &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return path, nil
}

// Stat implements storage.Store.
func (s *Store) Stat(_ context.Context, path string) (storage.Info, error) {
	name, err := s.within(path)
	if err != nil {
		return storage.Info{}, err
	}
	info, err := s.root.Stat(name)
	if err != nil {
		return storage.Info{}, err
	}
	if !info.Mode().IsRegular() && slices.Contains(s.modules, path) {
		return storage.Info{}, fmt.Errorf("the module %s is not a file, and the server builds no source; upload a .wasm file", path)
	}
	if name != path {
		s.mu.Lock()
		s.shown[name] = true
		s.mu.Unlock()
	}
	return storage.Info{
		Path: name, Origin: api.Origin(filepath.ToSlash(name)), Size: info.Size(), Modified: info.ModTime(), IsDir: info.IsDir(),
		Irregular: !info.IsDir() && !info.Mode().IsRegular(),
	}, nil
}

// List implements storage.Store.
func (s *Store) List(_ context.Context, folder string) ([]string, error) {
	file, err := s.open(folder)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(-1)
	slices.Sort(names)
	return slices.DeleteFunc(names, Hidden), err
}

func (s *Store) open(path string) (*os.File, error) {
	name, err := s.within(path)
	if err != nil {
		return nil, err
	}
	return s.root.Open(name)
}

// Open implements storage.Store.
func (s *Store) Open(_ context.Context, path string) (storage.File, error) {
	file, err := s.open(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Create implements storage.Store.
func (s *Store) Create(_ context.Context, path string, hint storage.Hint) (storage.Writer, error) {
	name, err := s.within(path)
	if err != nil {
		return nil, err
	}
	if err := s.root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return nil, err
	}
	// Publishing may give the file a folder of its own.
	w := &writer{store: s, name: name, spill: hint.Scratch, cost: 2 * EntryCost}
	if err := s.meter(w.spill, w.cost); err != nil {
		return nil, err
	}
	s.mu.Lock()
	s.written[name] = w
	s.mu.Unlock()
	file, err := s.root.Create(name)
	if err != nil {
		s.refund(name)
		return nil, err
	}
	w.Writer = storage.WriteTo(file, hint)
	return w, nil
}

// Remove implements storage.Store.
func (s *Store) Remove(_ context.Context, path string) error {
	name, err := s.within(path)
	if err == nil {
		err = s.root.RemoveAll(name)
	}
	if err == nil {
		s.refund(name)
	}
	return err
}

func (s *Store) refund(name string) {
	s.mu.Lock()
	w := s.written[name]
	delete(s.written, name)
	delete(s.shown, name)
	s.mu.Unlock()
	if w != nil {
		_ = s.meter(w.spill, -w.cost)
	}
}

type writer struct {
	storage.Writer
	store            *Store
	name             string
	spill, committed bool
	cost             int64
}

func (w *writer) Write(p []byte) (int, error) {
	if err := w.store.meter(w.spill, int64(len(p))); err != nil {
		return 0, err
	}
	w.cost += int64(len(p))
	return w.Writer.Write(p)
}

func (w *writer) Commit() error {
	err := w.Writer.Commit()
	w.committed = err == nil
	return err
}

func (w *writer) Discard() {
	if w.Writer.Discard(); !w.committed {
		w.store.refund(w.name)
	}
}
