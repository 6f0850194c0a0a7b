package host_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrhost/mrhost/host"
)

// guest is the path of host/internal/testguest, built once.
var guest string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "mrhost-test-")
	if err == nil {
		guest = filepath.Join(folder, "guest.wasm")
		build := exec.Command("go", "build", "-o", guest, "./internal/testguest")
		build.Env, build.Stderr = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
		err = build.Run()
	}
	if err == nil {
		err = os.Setenv("MRHOST_CACHE", filepath.Join(folder, "cache"))
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	defer os.RemoveAll(folder)
	m.Run()
}

func write(t testing.TB, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// newJob returns a job of the test guest, or of no module, that reads lines and writes to a fresh folder.
func newJob(t *testing.T, name string, lines ...string) host.Job {
	folder := t.TempDir()
	job := host.Job{
		Job:    name,
		Input:  []host.Input{{Paths: []string{write(t, filepath.Join(folder, "in"), strings.Join(lines, "\n"))}}},
		Output: host.Output{Path: filepath.Join(folder, "out")},
	}
	if name != "" {
		job.Module = guest
	}
	if name == "" || name == "reduce" || name == "astray" {
		job.Input[0].Format = "keyvalue"
	}
	return job
}

func run(t *testing.T, job host.Job, options host.Options) *host.Report {
	t.Helper()
	report, err := host.Run(context.Background(), job, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// read joins the output's files that match pattern.
func read(t *testing.T, job host.Job, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(job.Output.Path, pattern))
	var all []byte
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, data...)
	}
	return string(all)
}

func wantFiles(t *testing.T, job host.Job, pattern, want string) {
	t.Helper()
	if got := read(t, job, pattern); got != want {
		t.Errorf("%s holds %.500q, want %.500q", pattern, got, want)
	}
}

// wantFailure runs a job that must fail with a message that has each of parts.
func wantFailure(t *testing.T, job host.Job, options host.Options, parts ...string) {
	t.Helper()
	_, err := host.Run(context.Background(), job, options)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v lacks %q", err, part)
		}
	}
}

// wantBeside checks the names in the folder that holds the output.
func wantBeside(t *testing.T, job host.Job, want string) {
	t.Helper()
	entries, _ := os.ReadDir(filepath.Dir(job.Output.Path))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("beside the output are %q, want %q", got, want)
	}
}
