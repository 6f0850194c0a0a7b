package workspace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	manifestName    = "_MANIFEST"
	successName     = "_SUCCESS"
	manifestVersion = 1
)

// manifest lists the files of an output.
type manifest struct {
	Version int    `json:"version"`
	Files   []File `json:"files"`
}

// File is a file of the output.
type File struct {
	// Name is its place in the output, with forward slashes. Path is where it lies until then.
	Name string `json:"name"`
	Size int64  `json:"size"`
	Path string `json:"-"`
}

// checkOutput fails unless the output is absent, or may be replaced.
func (w *Workspace) checkOutput() error {
	info, err := os.Lstat(w.output)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("the output %s exists and is not a folder; remove it, or choose another output", w.output)
	case !w.options.Overwrite:
		return fmt.Errorf("the output %s already exists; pass --overwrite to replace it, or choose another output", w.output)
	}
	for _, input := range w.options.Inputs {
		if strings.HasPrefix(realPath(input)+string(filepath.Separator), w.output+string(filepath.Separator)) {
			return fmt.Errorf("will not overwrite %s, as it holds the input %s; choose another output", w.output, input)
		}
	}
	return w.checkAllListed()
}

// checkAllListed fails if the output holds a file that no job of ours put there.
func (w *Workspace) checkAllListed() error {
	listed := map[string]bool{}
	var old manifest
	if data, err := os.ReadFile(filepath.Join(w.output, manifestName)); err == nil && json.Unmarshal(data, &old) == nil && old.Version > 0 {
		listed[manifestName], listed[successName] = true, true
	}
	for _, file := range old.Files {
		listed[file.Name] = true
	}
	return fs.WalkDir(os.DirFS(w.output), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !listed[name] {
			return fmt.Errorf("will not overwrite %s, as it holds %s, which mrhost did not write there; move that away, or choose another output", w.output, name)
		}
		return err
	})
}
