//go:build integration

package conformance

import (
	"path/filepath"
	"testing"
)

func TestRust(t *testing.T) {
	targetDir := t.TempDir()
	for _, target := range []string{"wasm32-wasip1", "wasm32-unknown-unknown"} {
		t.Run(target, func(t *testing.T) {
			build(t, "rust", nil, "cargo", "build", "--release", "--target", target, "--target-dir", targetDir)
			conform(t, filepath.Join(targetDir, target, "release", "conformance.wasm"))
		})
	}
}

func TestC(t *testing.T) {
	// At -O0, zig traps on undefined behaviour.
	for _, level := range []string{"-O2", "-O0"} {
		t.Run(level, func(t *testing.T) {
			wasm := filepath.Join(t.TempDir(), "guest.wasm")
			build(t, "c", nil, "zig", "cc", "--target=wasm32-wasi", level, "@compile_flags.txt", "-o", wasm, "main.c")
			conform(t, wasm)
		})
	}
}
