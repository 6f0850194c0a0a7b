package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const rustHelp = "install Rust from https://rustup.rs, then run `rustup target add wasm32-wasip1`"

var (
	cargoTool = tool{name: "cargo", help: rustHelp}
	rustcTool = tool{name: "rustc", help: rustHelp}

	// rustTargets is in order of preference: only the first has a working println!.
	rustTargets = []string{"wasm32-wasip1", "wasm32-unknown-unknown"}
)

func compileRust(ctx context.Context, dir, work string) (string, error) {
	target, err := rustTarget(ctx, dir)
	if err != nil {
		return "", err
	}
	targetDir, stamps := filepath.Join(work, "target"), filepath.Join(work, target+".json")
	if backdated(stamps) {
		if err := os.RemoveAll(filepath.Join(targetDir, target)); err != nil {
			return "", err
		}
	}
	messages, err := cargoTool.run(ctx, dir, nil, "build", "--quiet", "--release", "--target", target,
		"--target-dir", targetDir, "--message-format", "json-render-diagnostics")
	if err != nil {
		return "", err
	}
	var programs []string
	for line := range bytes.Lines(messages) {
		var artifact struct{ Executable string }
		if json.Unmarshal(line, &artifact) == nil && artifact.Executable != "" {
			programs = append(programs, artifact.Executable)
		}
	}
	if len(programs) != 1 {
		return "", fmt.Errorf("%s builds %d programs, and a guest is exactly one: give it a src/main.rs and no other binary", dir, len(programs))
	}
	return programs[0], writeStamps(stamps, strings.TrimSuffix(programs[0], ".wasm")+".d")
}

// rustTarget picks the wasm target that CARGO_BUILD_TARGET names, else one that is installed.
func rustTarget(ctx context.Context, dir string) (string, error) {
	candidates := rustTargets
	if chosen := os.Getenv("CARGO_BUILD_TARGET"); slices.Contains(rustTargets, chosen) {
		candidates = []string{chosen}
	}
	sysroot, err := rustcTool.run(ctx, dir, nil, "--print", "sysroot")
	if err != nil {
		return "", err
	}
	for _, target := range candidates {
		if _, err := os.Stat(filepath.Join(string(bytes.TrimSpace(sysroot)), "lib", "rustlib", target)); err == nil {
			return target, nil
		}
	}
	return "", fmt.Errorf("cannot build %s: Rust's target %s is not installed: run `rustup target add %s`",
		dir, strings.Join(candidates, " or "), candidates[0])
}
