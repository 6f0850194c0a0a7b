package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// overlayFlags writes an overlay with the patches under work, and returns the flags that have go use it. There are none
// if the user has an overlay, or if Go itself lies in the module cache, where it allows none.
func overlayFlags(ctx context.Context, dir, work string) ([]string, error) {
	printed, err := goTool.run(ctx, dir, nil, "env", "-json", "GOROOT", "GOMODCACHE", "GOFLAGS")
	if err != nil {
		return nil, err
	}
	var env struct{ GOROOT, GOMODCACHE, GOFLAGS string }
	if err := json.Unmarshal(printed, &env); err != nil {
		return nil, fmt.Errorf("cannot read what 'go env' prints: %w", err)
	}
	if strings.Contains(env.GOFLAGS, "-overlay") || strings.HasPrefix(env.GOROOT, env.GOMODCACHE) {
		return nil, nil
	}
	overlay, err := writeOverlay(filepath.Join(work, "overlay"), patchedFiles(env.GOROOT))
	return []string{"-overlay", overlay}, err
}

// patchedFiles gives the overlay's files by path.
func patchedFiles(goRoot string) map[string][]byte {
	files := map[string][]byte{}
	for _, p := range patches {
		maps.Copy(files, p.files(goRoot))
	}
	return files
}

// files gives the patch's part of the overlay by path, or nil if this version of Go is not of the shape that it expects.
func (p patch) files(goRoot string) map[string][]byte {
	source := filepath.Join(goRoot, "src")
	for file, text := range p.needs {
		if content, _ := os.ReadFile(filepath.Join(source, file)); !bytes.Contains(content, []byte(text)) {
			return nil
		}
	}
	path := filepath.Join(source, p.file)
	content, _ := os.ReadFile(path)
	for _, function := range p.functions {
		if !bytes.Contains(content, []byte(function)) {
			return nil
		}
		content = bytes.Replace(content, []byte(function), []byte(beforeName.ReplaceAllString(function, "${0}original_")), 1)
	}
	files := map[string][]byte{path: content, filepath.Join(filepath.Dir(path), "mrhost.go"): []byte(p.replacements)}
	helpers, _ := p.helper.ReadDir(".")
	for _, helper := range helpers {
		files[filepath.Join(source, p.helperPath, helper.Name())], _ = p.helper.ReadFile(helper.Name())
	}
	return files
}

// beforeName matches the first line of a function or a method, up to its name.
var beforeName = regexp.MustCompile(`^func (\(.*?\) )?`)

// writeOverlay stores files in folder. It returns the path that go takes for -overlay.
func writeOverlay(folder string, files map[string][]byte) (string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	replace := map[string]string{}
	for i, path := range slices.Sorted(maps.Keys(files)) {
		replace[path] = filepath.Join(folder, fmt.Sprintf("%d.go", i))
		if err := os.WriteFile(replace[path], files[path], 0o600); err != nil {
			return "", err
		}
	}
	index, _ := json.Marshal(map[string]any{"Replace": replace})
	path := filepath.Join(folder, "index.json")
	return path, os.WriteFile(path, index, 0o600)
}
