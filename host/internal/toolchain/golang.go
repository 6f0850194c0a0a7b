package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

var goTool = tool{name: "go", help: "install Go from https://go.dev/dl"}

func compileGo(ctx context.Context, dir, work string) (string, error) {
	// A cancelled build leaves its temporary files behind, so they go where the next one clears them.
	tmp := filepath.Join(work, "tmp")
	if err := os.RemoveAll(tmp); err != nil {
		return "", err
	}
	if err := os.Mkdir(tmp, 0o700); err != nil {
		return "", err
	}
	// go does not link again if the file at -o is up to date.
	out := filepath.Join(work, "guest.wasm")
	env := []string{"GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOTMPDIR=" + tmp}
	overlay, err := overlayFlags(ctx, dir, work)
	if err != nil {
		return "", err
	}
	_, err = goTool.run(ctx, dir, env, slices.Concat([]string{"build", "-trimpath", "-buildvcs=false", "-o", out}, overlay, []string{"."})...)
	return out, err
}
