//go:build unix

package toolchain

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// fakeTool puts a shell script first on the PATH.
func fakeTool(t *testing.T, name, script string) {
	bin := t.TempDir()
	writeFiles(t, bin, map[string]string{name: "#!/bin/sh\n" + script})
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
}

func TestCancelEndsTheCompilersChildren(t *testing.T) {
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"main.go": ""})
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	fakeTool(t, "go", "(sleep 30; echo survived) > pipe & wait")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error)
	go func() {
		_, err := Build(ctx, dir, t.TempDir())
		result <- err
	}()
	pipe, err := os.Open(filepath.Join(dir, "pipe")) // waits for the child to start
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if said, _ := io.ReadAll(pipe); len(said) > 0 {
		t.Errorf("the child said %q", said)
	}
}

func TestRustTarget(t *testing.T) {
	sysroot := t.TempDir()
	fakeTool(t, "rustc", "echo '"+sysroot+"'")
	t.Setenv("CARGO_BUILD_TARGET", "x86_64-unknown-linux-gnu")
	_, err := rustTarget(t.Context(), sysroot)
	wantError(t, err, "rustup target add wasm32-wasip1")

	for _, target := range []string{"wasm32-unknown-unknown", "wasm32-wasip1"} {
		writeFiles(t, sysroot, map[string]string{"lib/rustlib/" + target + "/lib": ""})
		if got, err := rustTarget(t.Context(), sysroot); got != target {
			t.Errorf("got %q, %v; want %s", got, err, target)
		}
	}
}

func TestCCForWASIIsUsed(t *testing.T) {
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"a.c": "", "a_test.c": "", "compile_flags.txt": "\ufeff-Ia b\r\n\r\n-lm"})
	fakeTool(t, "clang", `printf '%s|' "$@" >&2; exit 1`)
	t.Setenv("CC", "clang --sysroot=/opt/wasi-sysroot")
	_, err := Build(t.Context(), dir, t.TempDir())
	wantError(t, err, "--sysroot=/opt/wasi-sysroot|--target=wasm32-wasip1|")
	if err != nil && !strings.HasSuffix(err.Error(), ".wasm|./a.c|-Ia b|-lm|") {
		t.Errorf("got %v", err)
	}
}
