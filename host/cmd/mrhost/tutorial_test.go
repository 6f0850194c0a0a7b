//go:build unix

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// TestTutorial follows docs/tutorial.md. A block with a title is a file to write. In a console block,
// "$ " starts a command, and the lines below are its output, in which "..." stands for anything.
func TestTutorial(t *testing.T) {
	page, err := os.ReadFile("../../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("MRHOST_CACHE", t.TempDir())
	t.Chdir(t.TempDir())
	blocks := regexp.MustCompile("(?ms)^```(console|\\w+ title=(\\S+))\n(.*?)^```$").FindAllStringSubmatch(string(page), -1)
	if len(blocks) == 0 || 2*len(blocks) != strings.Count(string(page), "```") {
		t.Fatal("each block must be a console block or have a title")
	}
	for _, block := range blocks {
		file, body := block[2], block[3]
		if file != "" {
			if err := os.WriteFile(file, []byte(body), 0o666); err != nil {
				t.Fatal(err)
			}
			continue
		}
		for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(body, -1)[1:] {
			command, output, _ := strings.Cut(step, "\n")
			followTutorial(t, command, output)
		}
	}
}

func followTutorial(t *testing.T, command, want string) {
	if dir, ok := strings.CutPrefix(command, "cd "); ok {
		t.Chdir(dir)
		return
	}
	got, err := exec.CommandContext(t.Context(), "sh", "-c", command).CombinedOutput()
	pattern := strings.NewReplacer(`\.\.\.`+"\n", ".*", `\.\.\.`, ".*").Replace(regexp.QuoteMeta(want))
	shouldFail := strings.Contains(want, " failed: ")
	if !regexp.MustCompile(`(?s)\A`+pattern+`\z`).Match(got) || (err != nil) != shouldFail {
		t.Fatalf("$ %s\ngot (%v)\n%s\nwant\n%s", command, err, got, want)
	}
}
