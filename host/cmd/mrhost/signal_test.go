//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// slowJob has a task for each byte of its input, so that it is still mapping when the signal comes.
const slowJob = `
input: {paths: lines.txt, split: {max: 1B}}
reducers: 0
output: {path: out}
`

func TestSignals(t *testing.T) {
	for _, test := range []struct {
		signal  os.Signal
		message string
		keeps   bool
	}{
		{os.Interrupt, "mrhost: interrupted\n", false},
		{syscall.SIGTERM, "pass --resume", true},
	} {
		t.Run(test.signal.String(), func(t *testing.T) {
			dir := t.TempDir()
			for name, text := range map[string]string{"config.yaml": slowJob, "lines.txt": strings.Repeat("\n", 30_000)} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			cmd := exec.CommandContext(t.Context(), "mrhost", "run", "--set=workers=2", filepath.Join(dir, "config.yaml"))
			var stderr strings.Builder
			cmd.Stderr = &stderr
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			// Once there are this many files, some tasks have finished.
			for deadline := time.Now().Add(time.Minute); countFiles(dir) < 100 && time.Now().Before(deadline); {
				time.Sleep(time.Millisecond)
			}
			if err := cmd.Process.Signal(test.signal); err != nil {
				t.Fatal(err)
			}
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), test.message) {
				t.Errorf("ended with %v, after:\n%s", err, &stderr)
			}
			left, _ := os.ReadDir(dir)
			if _, err := os.Stat(filepath.Join(dir, "out")); err == nil || len(left) > 2 != test.keeps {
				t.Errorf("left %v", left)
			}
		})
	}
}

func countFiles(dir string) (n int) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			n++
		}
		return nil
	})
	return n
}
