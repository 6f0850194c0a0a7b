//go:build integration

package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func runIn(t *testing.T, dir string, command ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return stdout
}

// realText is Newton's Opticks, which ships with Go, and some lines that are not UTF-8.
func realText(t *testing.T) []byte {
	goroot := strings.TrimSpace(string(runIn(t, ".", "go", "env", "GOROOT")))
	text, err := os.ReadFile(filepath.Join(goroot, "src", "testdata", "Isaac.Newton-Opticks.txt"))
	if err != nil {
		t.Fatal(err)
	}
	return append(text, "caf\xe9 \xff\xfe\x00 caf\xe9\r\nno\u00a0break \xa0\x85\vend\xc3"...)
}

func countWords(text []byte) (output []byte) {
	counts := map[string]int{}
	for word := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) }) {
		counts[word]++
	}
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		output = fmt.Appendf(output, "%s\t%d\n", word, counts[word])
	}
	return output
}

// TestEveryLanguage uses the copy of mrhost that TestMain puts on the PATH, outside the checkout.
func TestEveryLanguage(t *testing.T) {
	t.Setenv("MRHOST_CACHE", t.TempDir())
	text := realText(t)
	for _, guest := range []struct {
		language, target, sample string
		unitTest                 []string
	}{
		{"go", "", "wordcount", []string{"go", "test"}},
		{"rust", "wasm32-wasip1", "wordcount-rust", []string{"cargo", "test", "--offline", "--target", "host-tuple"}},
		{"rust", "wasm32-unknown-unknown", "wordcount-rust", []string{"cargo", "clippy", "--offline", "--", "-D", "warnings"}},
		{"c", "", "wordcount-c", []string{"sh", "-c", "zig cc -Wall -Wextra -Werror -Isdk main_test.c -o main_test && ./main_test"}},
	} {
		t.Run(guest.language+" "+guest.target, func(t *testing.T) {
			if guest.target != "" {
				t.Setenv("CARGO_BUILD_TARGET", guest.target)
			}
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "text"), text, 0o666); err != nil {
				t.Fatal(err)
			}
			runIn(t, dir, "mrhost", "init", "x", "--lang", guest.language)
			runIn(t, dir, "mrhost", "run", "x/config.yaml")
			runIn(t, dir, "mrhost", "run", "x/config.yaml", "--input", "text", "--output", "counts")
			if got, want := runIn(t, dir, "mrhost", "cat", "counts"), countWords(text); !bytes.Equal(got, want) {
				t.Errorf("the counts differ from a direct count: %d bytes, want %d", len(got), len(want))
			}
			runIn(t, filepath.Join(dir, "x"), guest.unitTest...)

			sample := filepath.Join("../../../samples", guest.sample)
			runIn(t, sample, "mrhost", "run", "config.yaml", "--output", filepath.Join(dir, "sample"))
			want, err := os.ReadFile(filepath.Join(sample, "expected", "output.txt"))
			if got := runIn(t, dir, "mrhost", "cat", "sample"); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s gave (%v)\n%s", guest.sample, err, got)
			}
		})
	}
}
