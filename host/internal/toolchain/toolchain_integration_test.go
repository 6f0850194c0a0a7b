//go:build integration

package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The patches count on a single thread, so the tests run as WebAssembly.
func TestPatchedPackagesPassTheirOwnTests(t *testing.T) {
	run := func(t *testing.T, arguments ...string) string {
		output, err := exec.Command("go", arguments...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%.4000s", err, output)
		}
		return strings.TrimSpace(string(output))
	}
	goRoot, wazero := run(t, "env", "GOROOT"), filepath.Join(t.TempDir(), "wazero")
	run(t, "build", "-o", wazero, "github.com/tetratelabs/wazero/cmd/wazero")
	files := patchedFiles(goRoot)
	if files == nil {
		t.Fatal("a function that a patch replaces has changed")
	}
	// These keep the patches from leaving a test's few searches, many layouts and profiled allocations to Go's own code.
	files[filepath.Join(goRoot, "src/internal/quickmatch/eager.go")] = []byte("package quickmatch\nfunc init() { warmUp = 0 }")
	files[filepath.Join(goRoot, "src/internal/quicktime/eager.go")] = []byte("package quicktime\nfunc init() { maxLayouts = 1000 }")
	files[filepath.Join(goRoot, "src/runtime/eager.go")] = []byte("package runtime\nfunc init() { MemProfileRate = 0 }")
	overlay, err := writeOverlay(t.TempDir(), files)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOOS", "wasip1")
	t.Setenv("GOARCH", "wasm")
	t.Setenv("GOWASIRUNTIME", "wazero")
	t.Setenv("PATH", filepath.Dir(wazero)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	for pkg, selection := range map[string]string{
		"regexp":  "^Test",
		"strings": "^Test",
		"time":    "Parse|Format|Zone|Marshal|JSON",
		"runtime": "^Test(Concat|LargeStringConcat|String|Gc[A-R]|GCInfo|Finalizer|Cleanup|AppendOverlap|AppendSlice|AppendGrowth|AppendPtr|Growslice|Map[A-K])",
	} {
		t.Run(pkg, func(t *testing.T) {
			run(t, "test", "-overlay", overlay, "-exec", filepath.Join(goRoot, "lib/wasm/go_wasip1_wasm_exec"), "-short", "-vet=off", "-run", selection, pkg)
		})
	}
}

func TestRustFollowsDependency(t *testing.T) {
	for _, target := range rustTargets {
		t.Run(target, func(t *testing.T) {
			t.Setenv("CARGO_BUILD_TARGET", target)
			checkFollowsDependency(t, map[string]string{
				"guest/Cargo.toml":  "[package]\nname = 'my-guest'\nedition = '2024'\n[dependencies]\nlib.path = '../lib'",
				"guest/Cargo.lock":  "",
				"guest/src/main.rs": `fn main() { panic!("{}", lib::TEXT) }`,
				"lib/Cargo.toml":    "[package]\nname = 'lib'\nedition = '2024'",
				"lib/src/lib.rs":    `pub const TEXT: &str = "first-marker";`,
			}, "lib/src/lib.rs")
		})
	}
}

func TestCFollowsDependency(t *testing.T) {
	checkFollowsDependency(t, map[string]string{
		"guest/compile_flags.txt": "-I../lib\n",
		"guest/main.c":            "#include <stdio.h>\nconst char *text(void);\nint main(void) { puts(text()); }",
		"guest/text.c":            "#include \"lib.h\"\nconst char *text(void) { return TEXT; }",
		"lib/lib.h":               `#define TEXT "first-marker"`,
	}, "lib/lib.h")
}
