package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mrhost/mrhost/host/internal/storage"
)

// convertTarget is a local file or MapFile that is written under a hidden name, and appears whole.
type convertTarget struct {
	store storage.Store
	path  string
	// staging is a folder beside path. It holds "new", and briefly "old".
	staging   string
	inputs    []storage.Info
	overwrite bool
	files     []storage.Writer
}

func newConvertTarget(store storage.Store, path string, inputs []storage.Info, overwrite bool) (*convertTarget, error) {
	path = filepath.Clean(path)
	t := &convertTarget{
		store: store, path: path, inputs: inputs, overwrite: overwrite,
		staging: filepath.Join(filepath.Dir(path), ".mrhost-convert-"+rand.Text()),
	}
	_, err := t.replaced()
	return t, err
}

// replaced describes what the target would replace, or gives nil. It fails if that must be kept.
func (t *convertTarget) replaced() (fs.FileInfo, error) {
	old, err := os.Stat(t.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case t.isInput(t.path) || t.isInput(filepath.Join(t.path, "data")) || t.isInput(filepath.Join(t.path, "index")):
		return nil, fmt.Errorf("%s is the input; choose another name for the output", t.path)
	case !old.Mode().IsRegular() && !isMapFileFolder(t.path):
		return nil, fmt.Errorf("%s is a folder, pipe or device, which is never replaced; name a file", t.path)
	case !t.overwrite:
		return nil, fmt.Errorf("%s already exists; pass --overwrite, or choose another name", t.path)
	}
	return old, nil
}

func (t *convertTarget) isInput(path string) bool {
	file, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(t.inputs, func(input storage.Info) bool {
		other, err := os.Stat(input.Path)
		return err == nil && os.SameFile(file, other)
	})
}

func isMapFileFolder(path string) bool {
	if info, err := os.Lstat(filepath.Join(path, "index")); err != nil || !info.Mode().IsRegular() {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.IsDir() || !slices.Contains([]string{"data", "index", ".data.crc", ".index.crc"}, entry.Name())
	})
}

func (t *convertTarget) create(ctx context.Context, suffix string) (io.Writer, error) {
	file, err := t.store.Create(ctx, filepath.Join(t.staging, "new"+suffix), storage.Hint{})
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", t.path, err)
	}
	t.files = append(t.files, file)
	return file, nil
}

func (t *convertTarget) commit(context.Context) error {
	for _, file := range t.files {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	old, err := t.replaced()
	if err != nil {
		return err
	}
	// Hadoop refuses a file whose checksum sibling is stale.
	if err := os.Remove(filepath.Join(filepath.Dir(t.path), "."+filepath.Base(t.path)+".crc")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	fresh, aside := filepath.Join(t.staging, "new"), filepath.Join(t.staging, "old")
	isFolder := len(t.files) > 1
	if old != nil && old.IsDir() == isFolder {
		if err := os.Chmod(fresh, old.Mode().Perm()); err != nil {
			return err
		}
	}
	if old == nil || !old.IsDir() && !isFolder {
		return os.Rename(fresh, t.path)
	}
	if err := os.Rename(t.path, aside); err != nil {
		return err
	}
	if err := os.Rename(fresh, t.path); err != nil {
		return errors.Join(err, os.Rename(aside, t.path))
	}
	return nil
}

func (t *convertTarget) discard(context.Context) {
	for _, file := range t.files {
		file.Discard()
	}
	_ = os.RemoveAll(t.staging)
}
