// Package toolchain compiles a guest's source folder to wasm with the language's own compiler.
//
// The compiler runs on every call and keeps its incremental state in the cache: only it knows
// all that a module depends on.
package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Magic starts every wasm module.
const Magic = "\x00asm"

// A compiler builds the guest in dir, keeps its own files in work, and returns the module's path.
type compiler func(ctx context.Context, dir, work string) (string, error)

// Build compiles the Go, Rust or C guest in dir and returns the path of the module, a file
// under cacheDir whose content never changes. Any number of processes may call it at once.
func Build(ctx context.Context, dir, cacheDir string) (wasmPath string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	if cacheDir, err = filepath.Abs(cacheDir); err != nil {
		return "", err
	}
	compile, err := detect(dir)
	if err != nil {
		return "", err
	}
	builds := cache{root: filepath.Join(cacheDir, "builds"), maxSize: maxCacheSize}
	return builds.build(ctx, dir, func(work string) ([]byte, error) {
		path, err := compile(ctx, dir, work)
		if err != nil {
			return nil, err
		}
		wasm, err := os.ReadFile(path)
		if err == nil && !bytes.HasPrefix(wasm, []byte(Magic)) {
			err = fmt.Errorf("%s builds a library, not a program: a guest needs a main function (in Go, in package main)", dir)
		}
		return wasm, err
	})
}

func detect(dir string) (compiler, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	has := func(suffix string) bool {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), suffix) })
	}
	switch {
	case has("Cargo.toml"):
		return compileRust, nil
	case has(".go"):
		return compileGo, nil
	case has(".c"):
		return compileC, nil
	}
	return nil, fmt.Errorf("%s holds no guest (no .go file, Cargo.toml or .c file): `mrhost init DIR` writes one", dir)
}
