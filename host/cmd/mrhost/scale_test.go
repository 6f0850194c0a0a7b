//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// shell runs a script in dir, with $REPO set, and returns what it prints.
func shell(t *testing.T, dir, script string) string {
	t.Helper()
	repo, _ := filepath.Abs("../../..")
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(os.Environ(), "REPO="+repo, "LC_ALL=C", "MRHOST_CACHE="+filepath.Join(dir, ".cache"))
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, stdout, &stderr)
	}
	return string(stdout)
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestWordCountOfGosSourceEqualsCoreutils(t *testing.T) {
	dir := t.TempDir()
	root, files := strings.TrimSpace(shell(t, dir, "mkdir in; go env GOROOT")), 0
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.HasSuffix(path, ".go") {
			return err
		}
		content, err := os.ReadFile(filepath.Join(root, path))
		files++
		writeFile(t, filepath.Join(dir, "in", fmt.Sprintf("%05d.go", files)), content)
		return err
	})
	if err != nil || files < 1000 {
		t.Fatalf("copied %d files: %v", files, err)
	}
	// A file's last word ends with the file, and its byte order mark is not text.
	shell(t, dir, `
		mrhost run "$REPO/samples/wordcount/config.yaml" --input in --output out
		sort out/part-* >got
		awk 'FNR == 1 { sub(/^\357\273\277/, "") } { print }' in/* | tr -s ' \t\n\v\f\r' '\n' | sort | uniq -c |
			awk 'NF == 2 { print $2 "\t" $1 }' | sort >want
		test -s want && cmp got want`)
}

func TestAThousandReducersNeedFewFiles(t *testing.T) {
	dir := t.TempDir()
	var lines bytes.Buffer
	for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(100_000) {
		fmt.Fprintf(&lines, "%08d\t%0200d\n", n, n)
	}
	writeFile(t, filepath.Join(dir, "in"), lines.Bytes())
	// 400 splits that each keep a run make more runs than there are descriptors.
	parts := shell(t, dir, `
		ulimit -n 256
		mrhost run "$REPO/samples/sort/config.yaml" --input in --output out --set reducers=1000 \
			--set memory=8MiB --set workers=8 --set input.split.max=50KiB --set limits.bad_records=1
		cat out/part-* >got
		sort in | cmp - got
		find out -name 'part-r-*' -size +0 | wc -l`)
	if strings.TrimSpace(parts) != "1000" {
		t.Errorf("%s parts hold records", parts)
	}
}
