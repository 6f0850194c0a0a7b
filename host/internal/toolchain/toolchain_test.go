package toolchain

import (
	"bytes"
	"go/version"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func writeFiles(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o777); err != nil {
			t.Fatal(err)
		}
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

// checkFollowsDependency builds files["guest/..."], whose module holds the text "first-marker"
// from the file dependency, and then changes that file.
func checkFollowsDependency(t *testing.T, files map[string]string, dependency string) {
	root, cacheDir := filepath.Join(t.TempDir(), "with space"), t.TempDir()
	writeFiles(t, root, files)
	guest := filepath.Join(root, "guest")
	before, _ := filepath.Glob(filepath.Join(guest, "*"))

	build := func(marker string) string {
		t.Helper()
		path, err := Build(t.Context(), guest, cacheDir)
		if err != nil {
			t.Fatal(err)
		}
		if wasm, err := os.ReadFile(path); err != nil || !bytes.Contains(wasm, []byte(marker)) {
			t.Fatalf("the module lacks %s (%v)", marker, err)
		}
		return path
	}
	first := build("first-marker")
	if again := build("first-marker"); again != first {
		t.Errorf("an unchanged guest moved from %s to %s", first, again)
	}

	// The new file is as large as the old one and looks older, as after restoring a backup.
	writeFiles(t, root, map[string]string{dependency: strings.Replace(files[dependency], "first", "other", 1)})
	if err := os.Chtimes(filepath.Join(root, dependency), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	build("other-marker")
	if wasm, _ := os.ReadFile(first); !bytes.Contains(wasm, []byte("first-marker")) {
		t.Error("the first module changed under a run that may be using it")
	}

	writeFiles(t, root, map[string]string{dependency: files[dependency] + "\nnot code"})
	_, err := Build(t.Context(), guest, cacheDir)
	wantError(t, err, filepath.Base(dependency)+":")

	if after, _ := filepath.Glob(filepath.Join(guest, "*")); len(after) != len(before) {
		t.Errorf("the source folder went from %v to %v", before, after)
	}
}

func TestGoFollowsDependency(t *testing.T) {
	checkFollowsDependency(t, map[string]string{
		"go.mod":        "module example\n",
		"guest/main.go": "package main\nimport \"example/lib\"\nfunc main() { println(lib.Text) }",
		"lib/lib.go":    "package lib\nconst Text = \"first-marker\"",
	}, "lib/lib.go")
}

func TestGoGuestsArePatchedUnlessTheUserHasAnOverlay(t *testing.T) {
	if version.Lang(runtime.Version()) != patchedGo {
		t.Skip("the patches are for", patchedGo)
	}
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"go.mod":       "module example\n",
		"main.go":      "package main\nimport (\"regexp\"; \"strings\"; \"time\")\nfunc main() { println(regexp.MustCompile(`a+`).MatchString(strings.Fields(text)[0]), time.Now().Format(text)) }",
		"text.go":      "package main\nconst text = \"plain-marker\"",
		"text.other":   "package main\nconst text = \"overlaid-marker\"",
		"overlay.json": `{"Replace": {"text.go": "text.other"}}`,
	})
	for flags, want := range map[string][]string{
		"":                      {"quickmatch.Search", "quicktext.classify", "quicktime.Find", "runtime.original_mallocgc"},
		"-overlay=overlay.json": {"overlaid-marker"},
	} {
		t.Setenv("GOFLAGS", flags)
		path, err := Build(t.Context(), dir, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		wasm, _ := os.ReadFile(path)
		for _, name := range want {
			if !bytes.Contains(wasm, []byte(name)) {
				t.Errorf("with GOFLAGS=%s the module lacks %s", flags, name)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		file, want string
		noTools    bool
	}{
		{"notes.txt", "holds no guest", false},
		{"lib.go", "package main", false},
		{"main.go", "go is not on the PATH: install Go", true},
		{"Cargo.toml", "rustc is not on the PATH: install Rust", true},
		{"main.c", "zig is not on the PATH: install Zig", true},
	} {
		t.Run(c.file, func(t *testing.T) {
			dir := t.TempDir()
			writeFiles(t, dir, map[string]string{"go.mod": "module example\n", c.file: "package lib"})
			if t.Setenv("CC", "gcc"); c.noTools {
				t.Setenv("PATH", t.TempDir())
			}
			_, err := Build(t.Context(), dir, t.TempDir())
			wantError(t, err, c.want)
		})
	}
}
