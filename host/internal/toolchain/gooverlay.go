package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// overlayFlags writes an overlay with the patches under work, and returns the flags that have go use it. There are none
// for another release of Go, if the user has an overlay, or if Go itself lies in the module cache, where it allows none.
func overlayFlags(ctx context.Context, dir, work string) ([]string, error) {
	printed, err := goTool.run(ctx, dir, nil, "env", "-json", "GOROOT", "GOMODCACHE", "GOFLAGS", "GOVERSION")
	if err != nil {
		return nil, err
	}
	var env struct{ GOROOT, GOMODCACHE, GOFLAGS, GOVERSION string }
	if err := json.Unmarshal(printed, &env); err != nil {
		return nil, fmt.Errorf("cannot read what 'go env' prints: %w", err)
	}
	if version.Lang(env.GOVERSION) != patchedGo || strings.Contains(env.GOFLAGS, "-overlay") || strings.HasPrefix(env.GOROOT, env.GOMODCACHE) {
		return nil, nil
	}
	files := patchedFiles(env.GOROOT)
	if files == nil {
		return nil, nil
	}
	overlay, err := writeOverlay(filepath.Join(work, "overlay"), files)
	return []string{"-overlay", overlay}, err
}

// patchedFiles gives the overlay's files by path, or nil if Go lacks a function that a patch replaces.
func patchedFiles(goRoot string) map[string][]byte {
	source, files := filepath.Join(goRoot, "src"), map[string][]byte{}
	for _, file := range patched {
		files[filepath.Join(source, file)], _ = os.ReadFile(filepath.Join(source, file))
	}
	patches, _ := fs.Glob(patchFiles, "_patches/*/*.go")
	for _, patch := range patches {
		content, _ := patchFiles.ReadFile(patch)
		pkg := path.Base(path.Dir(patch))
		for _, head := range functionHead.FindAllSubmatch(content, -1) {
			line, start, name := head[0], string(head[1]), string(head[2])
			if !bytes.Contains(content, []byte("original_"+name+"(")) {
				continue
			}
			holder := slices.IndexFunc(patched, func(file string) bool {
				return path.Dir(file) == pkg && bytes.Contains(files[filepath.Join(source, file)], line)
			})
			if holder < 0 {
				return nil
			}
			file := filepath.Join(source, patched[holder])
			files[file] = bytes.Replace(files[file], line, slices.Concat([]byte(start+"original_"), line[len(start):]), 1)
		}
		files[filepath.Join(source, pkg, "mrhost_"+path.Base(patch))] = content
	}
	for pkg, helper := range helpers {
		entries, _ := helper.ReadDir(".")
		for _, entry := range entries {
			files[filepath.Join(source, pkg, entry.Name())], _ = helper.ReadFile(entry.Name())
		}
	}
	return files
}

// functionHead matches the first line of a function or a method, what comes before its name, and the name.
var functionHead = regexp.MustCompile(`(?m)^(func (?:\(.*?\) )?)(\w+)\(.*\{`)

// writeOverlay stores files in folder. It returns the path that go takes for -overlay.
func writeOverlay(folder string, files map[string][]byte) (string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	replace := map[string]string{}
	for i, file := range slices.Sorted(maps.Keys(files)) {
		replace[file] = filepath.Join(folder, fmt.Sprintf("%d.go", i))
		if err := os.WriteFile(replace[file], files[file], 0o600); err != nil {
			return "", err
		}
	}
	index, _ := json.Marshal(map[string]any{"Replace": replace})
	indexPath := filepath.Join(folder, "index.json")
	return indexPath, os.WriteFile(indexPath, index, 0o600)
}
