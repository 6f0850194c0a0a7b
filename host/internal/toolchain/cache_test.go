package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// store builds dir with a compiler that leaves workSize bytes behind.
func store(t *testing.T, c cache, dir, module string, workSize int) string {
	t.Helper()
	path, err := c.build(t.Context(), dir, func(work string) ([]byte, error) {
		return []byte(module), os.WriteFile(filepath.Join(work, "state"), make([]byte, workSize), 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestBuildsOfOneGuestTakeTurns(t *testing.T) {
	c := cache{root: t.TempDir(), maxSize: maxCacheSize}
	var running atomic.Int32
	var builds sync.WaitGroup
	for i := range keptModules {
		builds.Go(func() {
			module := fmt.Sprint("module ", i)
			path, err := c.build(t.Context(), "guest", func(string) ([]byte, error) {
				defer running.Add(-1)
				if running.Add(1) > 1 {
					t.Error("two compilers share a work folder")
				}
				time.Sleep(time.Millisecond)
				return []byte(module), nil
			})
			if got, _ := os.ReadFile(path); err != nil || string(got) != module {
				t.Errorf("got %q, %v; want %q", got, err, module)
			}
		})
	}
	builds.Wait()
}

func TestDamagedModuleIsReplaced(t *testing.T) {
	c := cache{root: t.TempDir(), maxSize: maxCacheSize}
	if err := os.Truncate(store(t, c, "guest", "module", 0), 3); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(store(t, c, "guest", "module", 0)); string(got) != "module" {
		t.Errorf("got %q", got)
	}
}

func TestOldModulesAreDropped(t *testing.T) {
	c := cache{root: t.TempDir(), maxSize: maxCacheSize}
	var last string
	for i := range 2 * keptModules {
		last = store(t, c, "guest", fmt.Sprint(i), 0)
	}
	if kept := newestFirst(filepath.Dir(last)); len(kept) != keptModules || !exists(last) {
		t.Errorf("kept %v; the last is %s", kept, last)
	}
}

func TestSizeIsCapped(t *testing.T) {
	const size = 1 << 20
	c := cache{root: t.TempDir(), maxSize: 2*size + size/2}
	a, b := store(t, c, "a", "a", size), store(t, c, "b", "b", size)
	store(t, c, "a", "a", size)
	store(t, c, "c", "c", size)
	if !exists(a) || exists(b) {
		t.Errorf("a kept: %v, b kept: %v; want only the one used last", exists(a), exists(b))
	}
	if huge := store(t, c, "huge", "huge", 3*size); !exists(huge) || treeSize(c.root) > c.maxSize {
		t.Errorf("module kept: %v, size %d", exists(huge), treeSize(c.root))
	}
}
