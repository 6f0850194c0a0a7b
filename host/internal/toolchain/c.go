package toolchain

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

var zigTool = tool{
	name: "zig",
	help: "install Zig from https://ziglang.org/download (its `zig cc` compiles C to wasm), or set CC to the clang of a wasi-sdk",
}

// compileC builds every .c file in dir but the tests, with the flags of its compile_flags.txt.
func compileC(ctx context.Context, dir, work string) (string, error) {
	cc, args := zigTool, []string{"cc", "--target=wasm32-wasi"}
	// CC more often names a native compiler, set for other work.
	if words := strings.Fields(os.Getenv("CC")); strings.Contains(os.Getenv("CC"), "wasi") {
		cc, args = tool{name: words[0], help: "correct or unset CC"}, append(words[1:], "--target=wasm32-wasip1")
	}
	out := filepath.Join(work, "guest.wasm")
	args = append(args, "-O2", "-o", out)

	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasSuffix(name, ".c") && !strings.HasSuffix(name, "_test.c") && name[0] != '.' {
			args = append(args, "./"+name)
		}
	}
	flags, err := os.ReadFile(filepath.Join(dir, "compile_flags.txt"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	for line := range strings.Lines(strings.TrimPrefix(string(flags), "\ufeff")) {
		if flag := strings.TrimSpace(line); flag != "" {
			args = append(args, flag)
		}
	}
	_, err = cc.run(ctx, dir, []string{"ZIG_LOCAL_CACHE_DIR=" + filepath.Join(work, "zig")}, args...)
	return out, err
}
