package toolchain

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	maxCacheSize = 2 << 30
	// keptModules is how many of a guest's modules stay, for runs that have yet to load an older one.
	keptModules = 8
)

// A cache has a folder for each source folder, named by the hash of its path:
//
//	guests/HASH/work/       the compiler's files
//	guests/HASH/modules/    finished modules, named by the hash of their content
//	locks/HA                guards the guests whose hash starts so; never removed, so never raced for
type cache struct {
	root    string
	maxSize int64
}

// build calls compile, with no other build of dir under way, and stores the module it returns.
func (c cache) build(ctx context.Context, dir string, compile func(work string) ([]byte, error)) (string, error) {
	if err := os.MkdirAll(filepath.Join(c.root, "locks"), 0o700); err != nil {
		return "", err
	}
	guest := filepath.Join(c.root, "guests", digest([]byte(dir)))
	lock := c.lock(guest)
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()

	work, modules := filepath.Join(guest, "work"), filepath.Join(guest, "modules")
	for _, folder := range []string{work, modules} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return "", err
		}
	}
	if err := touch(guest); err != nil {
		return "", err
	}
	wasm, err := compile(work)
	if err != nil {
		c.trim(guest)
		return "", err
	}
	hash := digest(wasm)
	module := filepath.Join(modules, hash+".wasm")
	if hashFile(module) == hash {
		return module, touch(module)
	}
	// Nobody is told this name before the write ends, and the check above finds a torn one.
	if err := os.WriteFile(module, wasm, 0o600); err != nil {
		return "", err
	}
	c.trim(guest)
	return module, nil
}

func (c cache) lock(guest string) *flock.Flock {
	return flock.New(filepath.Join(c.root, "locks", filepath.Base(guest)[:2]))
}

// trim drops the old modules of current, whose lock the caller holds, and the least recently
// built guests beyond the size cap. What it cannot remove waits for the next time.
func (c cache) trim(current string) {
	modules := newestFirst(filepath.Join(current, "modules"))
	for _, module := range modules[min(keptModules, len(modules)):] {
		_ = os.Remove(module)
	}
	total := treeSize(current)
	if total > c.maxSize {
		_ = os.RemoveAll(filepath.Join(current, "work"))
		total = treeSize(current)
	}
	for _, guest := range newestFirst(filepath.Join(c.root, "guests")) {
		if guest == current {
			continue
		}
		if total += treeSize(guest); total > c.maxSize {
			lock := c.lock(guest)
			if locked, _ := lock.TryLock(); locked {
				_ = os.RemoveAll(guest)
				_ = lock.Close()
			}
		}
	}
}

func touch(path string) error { return os.Chtimes(path, time.Time{}, time.Now()) }

func newestFirst(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	times := map[string]time.Time{}
	for _, entry := range entries {
		// A name shorter than a hash is not ours: file browsers leave some.
		if info, err := entry.Info(); err == nil && len(entry.Name()) >= 32 {
			path := filepath.Join(dir, entry.Name())
			paths, times[path] = append(paths, path), info.ModTime()
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return times[b].Compare(times[a]) })
	return paths
}

func treeSize(root string) (size int64) {
	_ = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
