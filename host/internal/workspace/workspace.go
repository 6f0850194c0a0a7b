// Package workspace makes a local output folder appear whole or not at all.
//
// A run works in a hidden folder beside the output:
//
//	.NAME.mrhost/lock      held for as long as the run lives
//	.NAME.mrhost/parts/    finished parts, on the output's file system
//	.NAME.mrhost/scratch/  runs, step results and the journal; or a file naming that folder, if it lies elsewhere
//	.NAME.mrhost/new/      the output while it is assembled
package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Options says how to treat what is there already.
type Options struct {
	// Scratch, if set, is a folder in which to keep scratch files.
	Scratch string
	// Overwrite allows an earlier output to be replaced, unless it holds one of Inputs.
	Overwrite bool
	Inputs    []string
	// Resume keeps what a dead run left.
	Resume bool
}

// Workspace is one run's exclusive claim on an output.
type Workspace struct {
	// Parts and Scratch are folders for the run's files. Parts can be moved into the output.
	Parts, Scratch string
	output, hidden string
	options        Options
	lock           *flock.Flock
}

// Open claims output, which must be an absolute path, and sweeps what dead runs left of it.
func Open(output string, options Options) (_ *Workspace, err error) {
	if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the output's parent folder: %w", err)
	}
	output = realPath(output)
	hidden := filepath.Join(filepath.Dir(output), "."+filepath.Base(output)+".mrhost")
	w := &Workspace{
		Parts: filepath.Join(hidden, "parts"), Scratch: filepath.Join(hidden, "scratch"),
		output: output, hidden: hidden, options: options,
	}
	if err := w.acquire(); err != nil {
		return nil, err
	}
	if err := w.recoverOld(); err != nil {
		return nil, errors.Join(err, w.lock.Unlock())
	}
	// What a dead run left is swept only by a run that will go ahead.
	if err := w.checkOutput(); err != nil {
		entries, _ := os.ReadDir(hidden)
		return nil, errors.Join(err, w.Close(len(entries) > 1))
	}
	if err := w.prepare(); err != nil {
		return nil, errors.Join(err, w.Close(options.Resume))
	}
	return w, nil
}

// realPath follows the symbolic links of path, or of its folder if it does not exist.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(folder, filepath.Base(path))
	}
	return path
}

func (w *Workspace) acquire() error {
	for {
		if err := os.Mkdir(w.hidden, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("cannot write beside the output: %w", err)
		}
		w.lock = flock.New(filepath.Join(w.hidden, "lock"))
		locked, err := w.lock.TryLock()
		if _, gone := os.Lstat(w.hidden); err != nil && gone != nil {
			continue
		}
		if err != nil {
			return err
		}
		if !locked {
			return fmt.Errorf("another run is writing %s; wait for it, or choose another output", w.output)
		}
		// A run that was just ending may have removed the file we locked.
		held, err := w.lock.Stat()
		if current, gone := os.Stat(w.lock.Path()); err != nil || gone == nil && os.SameFile(held, current) {
			return err
		}
		_ = w.lock.Unlock()
	}
}

// scratchName is the folder that this output's scratch files get within a configured scratch folder.
func (w *Workspace) scratchName() string {
	return fmt.Sprintf("mrhost-%.8x", sha256.Sum256([]byte(w.output)))
}

func (w *Workspace) pointer() string { return filepath.Join(w.hidden, "scratch") }

// outsideScratch is the scratch folder of the last run, if that lay elsewhere.
func (w *Workspace) outsideScratch() string {
	path, _ := os.ReadFile(w.pointer())
	if filepath.Base(string(path)) != w.scratchName() {
		return ""
	}
	return string(path)
}

func (w *Workspace) prepare() error {
	outside := ""
	if w.options.Scratch != "" {
		outside = filepath.Join(w.options.Scratch, w.scratchName())
	}
	if !w.options.Resume || outside != w.outsideScratch() {
		if err := w.sweep(); err != nil {
			return err
		}
	}
	if outside != "" {
		w.Scratch = outside
		if err := errors.Join(os.WriteFile(w.pointer(), []byte(outside), 0o600), os.MkdirAll(w.options.Scratch, 0o777)); err != nil {
			return fmt.Errorf("cannot make the scratch folder: %w", err)
		}
	}
	return errors.Join(os.MkdirAll(w.Scratch, 0o700), os.RemoveAll(w.assembly()))
}

// sweep removes all but the lock.
func (w *Workspace) sweep() error {
	if err := os.RemoveAll(w.outsideScratch()); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(w.pointer()), os.RemoveAll(w.Parts), os.RemoveAll(w.assembly()))
}

// Close gives up the claim. Unless keep is set, it removes every file of the run.
func (w *Workspace) Close(keep bool) (err error) {
	if !keep {
		err = w.sweep()
		_ = os.Remove(w.lock.Path())
	}
	err = errors.Join(err, w.lock.Unlock())
	if !keep {
		// Another run may have moved in already.
		_ = os.Remove(w.hidden)
	}
	return err
}

// Hidden is the folder beside the output.
func (w *Workspace) Hidden() string { return w.hidden }
