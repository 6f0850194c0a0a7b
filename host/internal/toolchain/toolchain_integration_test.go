//go:build integration

package toolchain

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestPatchedPackagesPassTheirOwnTests(t *testing.T) {
	printed, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	goRoot := strings.TrimSpace(string(printed))
	files := patchedFiles(goRoot)
	files[filepath.Join(goRoot, "src/regexp/internal/quickmatch/eager.go")] = []byte("package quickmatch\nfunc init() { warmUp = 0 }")
	overlay, err := writeOverlay(t.TempDir(), files)
	if err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("go", "test", "-overlay", overlay, "-short", "-vet=off", "regexp", "strings").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%.4000s", err, output)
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
