//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mrhost/mrhost/host"
)

func TestKillingARunAtAnyMomentLosesNothing(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(9, 9))
	sorted := map[string]string{}
	for _, name := range []string{"a", "b"} {
		var lines bytes.Buffer
		for _, n := range random.Perm(20_000) {
			fmt.Fprintf(&lines, "%s%06d\t%0100d\n", name, n, n)
		}
		writeFile(t, filepath.Join(dir, name), lines.Bytes())
		sorted[name] = shell(t, dir, "sort "+name)
	}
	writeFile(t, filepath.Join(dir, "config.yaml"), []byte(`
input: {paths: a, format: keyvalue, split: {max: 300KiB}}
memory: 512KiB
steps: [{name: first}, {name: second, partition: total, reducers: 20}]
output: {path: out}`))
	began := time.Now()
	shell(t, dir, "mrhost run config.yaml")
	window, current, killed := time.Since(began), "a", 0

	for i := 0; i < 30 || killed < 10; i++ {
		next := map[string]string{"a": "b", "b": "a"}[current]
		cmd := exec.Command("mrhost", "run", "config.yaml", "--overwrite", "--input", next, fmt.Sprint("--resume=", i%3 > 0))
		cmd.Dir = dir
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		timer := time.AfterFunc(time.Duration(random.Int64N(int64(window))), func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		timer.Stop()
		switch got := shell(t, dir, "test -f out/_SUCCESS; cat out/part-*"); {
		case cmd.ProcessState.ExitCode() > 0:
			t.Fatalf("run %d failed by itself: %v", i, err)
		case got == sorted[next]:
			current = next
		case got != sorted[current] || err == nil:
			t.Fatalf("after run %d (%v) the output is neither the old nor the new", i, err)
		}
		if err != nil {
			killed++
		} else {
			window = window * 9 / 10
		}
	}
	if left := shell(t, dir, "mrhost run config.yaml --overwrite; ls -A"); left != "a\nb\nconfig.yaml\nout\n" {
		t.Errorf("left:\n%s", left)
	}
}

func TestPageRankKilledInRoundSevenResumesThere(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(3, 3))
	var edges bytes.Buffer
	for range 30_000 {
		from := random.IntN(10_000)
		fmt.Fprintf(&edges, "%d\t%d\n", from, from/2+random.IntN(3))
	}
	writeFile(t, filepath.Join(dir, "data"), edges.Bytes())
	want := shell(t, dir, `
		mrhost build "$REPO/samples/pagerank" -o guest.wasm >&2
		sed 's/^module: .*/module: guest.wasm/' "$REPO/samples/pagerank/config.yaml" >config.yaml
		mrhost run config.yaml --output whole
		mrhost cat whole`)

	cmd := exec.Command("mrhost", "run", "config.yaml")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "MRHOST_CACHE="+filepath.Join(dir, ".cache"))
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.Contains(lines.Text(), "round 7:"); {
	}
	_ = cmd.Process.Kill()
	if cmd.Wait() == nil {
		t.Fatal("the job ended before it was killed")
	}

	var report host.Report
	if err := json.Unmarshal([]byte(shell(t, dir, "test ! -e out; mrhost run config.yaml --resume --json")), &report); err != nil {
		t.Fatal(err)
	}
	for _, step := range report.Steps[:7] {
		if !step.Resumed {
			t.Errorf("%s round %d was redone", step.Name, step.Round)
		}
	}
	if report.Steps[len(report.Steps)-1].Resumed || shell(t, dir, "mrhost cat out") != want {
		t.Error("the resumed job gave other ranks")
	}
}
