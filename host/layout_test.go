package host_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// mayImport lists, for each top folder, the others that its code and tests may import.
var mayImport = map[string][]string{
	"abi":       nil,
	"shuffle":   {"abi"},
	"formats":   {"abi"},
	"guest-sdk": {"abi"},
	"host":      {"abi", "shuffle", "formats", "guest-sdk"},
	"samples":   {"guest-sdk"},
	"bench":     {"abi", "formats", "guest-sdk", "host"},
	".ci":       nil,
}

func TestImportsPointDownward(t *testing.T) {
	root, files := os.DirFS(".."), 0
	err := fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		files++
		from, _, _ := strings.Cut(path, "/")
		allowed, known := mayImport[from]
		if !known {
			t.Errorf("%s lies outside the layout", path)
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			rest, ours := strings.CutPrefix(imported, "github.com/mrhost/mrhost/")
			if to, _, _ := strings.Cut(rest, "/"); imported == "C" || ours && to != from && !slices.Contains(allowed, to) {
				t.Errorf("%s imports %s", path, imported)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}
