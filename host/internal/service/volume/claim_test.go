package volume

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReleaseKeepsTheOnlyCopyOfAnOutput(t *testing.T) {
	for _, c := range []struct {
		folders []string
		kept    bool
	}{
		{[]string{".out.mrhost/old"}, true},
		{[]string{".out.mrhost/desks/driver/old"}, true},
		{[]string{".out.mrhost/desks/driver/new"}, false},
		{[]string{".out.mrhost/old", "out"}, false},
	} {
		v, err := Open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = v.Close() })
		for _, folder := range c.folders {
			if err := v.root.MkdirAll(folder, 0o700); err != nil {
				t.Fatal(err)
			}
		}
		claim, err := v.Claim([]string{"out"})
		if err == nil {
			err = claim.Release(false)
		}
		if _, gone := os.Stat(filepath.Join(v.Dir(), c.folders[0])); err != nil || (gone == nil) != c.kept {
			t.Errorf("%q: released with %v, and then %v", c.folders, err, gone)
		}
	}
}
