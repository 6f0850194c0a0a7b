package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

func (w *Workspace) assembly() string { return filepath.Join(w.hidden, "new") }
func (w *Workspace) aside() string    { return filepath.Join(w.hidden, "old") }

// Assemble lays out files, which must be durable and lie in Parts, with a manifest and _SUCCESS.
// Nothing shows until Commit.
func (w *Workspace) Assemble(files []File) error {
	files = append([]File{}, files...)
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	root := w.assembly()
	if err := os.Mkdir(root, 0o777); err != nil {
		return err
	}
	unsynced := map[string]bool{root: true}
	for _, file := range files {
		if !filepath.IsLocal(file.Name) {
			return fmt.Errorf("%q cannot name a file of the output", file.Name)
		}
		target := filepath.Join(root, file.Name)
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		if _, err := os.Lstat(target); err == nil {
			return fmt.Errorf("two files of the output would both be %s on this file system; make the names of keys and outputs differ by more than letter case", file.Name)
		}
		if err := os.Rename(file.Path, target); err != nil {
			return err
		}
		for folder := filepath.Dir(target); folder != root; folder = filepath.Dir(folder) {
			unsynced[folder] = true
		}
	}
	listing, err := json.MarshalIndent(manifest{manifestVersion, files}, "", " ")
	if err != nil {
		return err
	}
	for name, content := range map[string][]byte{manifestName: append(listing, '\n'), successName: nil} {
		if err := os.WriteFile(filepath.Join(root, name), content, 0o666); err != nil {
			return err
		}
		unsynced[filepath.Join(root, name)] = true
	}
	// Syncs that overlap share the file system's journal commits.
	var group errgroup.Group
	group.SetLimit(16)
	for path := range unsynced {
		group.Go(func() error { return syncPath(path) })
	}
	return group.Wait()
}

// Commit puts what was assembled in the output's place, in one step where the file system can.
func (w *Workspace) Commit() error {
	if err := w.checkOutput(); err != nil {
		return err
	}
	var err error
	if _, absent := os.Lstat(w.output); absent != nil {
		err = os.Rename(w.assembly(), w.output)
	} else if exchange(w.assembly(), w.output) != nil {
		if err = os.Rename(w.output, w.aside()); err == nil {
			err = errors.Join(os.Rename(w.assembly(), w.output), w.recoverOld())
		}
	}
	if err != nil {
		return err
	}
	return syncPath(filepath.Dir(w.output))
}

// recoverOld ends a swap in two renames: it puts the old output back if the new one never arrived.
func (w *Workspace) recoverOld() error {
	if _, err := os.Lstat(w.aside()); err != nil {
		return nil
	}
	if _, err := os.Lstat(w.output); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(w.aside(), w.output)
	}
	return os.RemoveAll(w.aside())
}

func syncPath(path string) error {
	mode := os.O_RDONLY
	if runtime.GOOS == "windows" {
		// Windows syncs only what is open for writing, which a folder cannot be.
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			return err
		}
		mode = os.O_WRONLY
	}
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
