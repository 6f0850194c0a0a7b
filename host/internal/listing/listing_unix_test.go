//go:build unix

package listing

import (
	"os"
	"syscall"
	"testing"
)

func TestLinks(t *testing.T) {
	t.Chdir(tree(t, "loop/a", "loop/sub/b", "same/x/x/x/f", "linked/a", "broken/a", "self/a"))
	for link, target := range map[string]string{
		"loop/again": ".", "loop/sub/up": "..", "loop/sub/up2": "..",
		"linked/file": "../loop/a", "linked/folder": "../same/x/x/x", "broken/link": "gone", "self/link": "link",
	} {
		check(t, os.Symlink(target, link))
	}
	recursive := Options{Recursive: true}
	expect(t, "loop", recursive, "loop/a loop/sub/b")
	expect(t, "same", recursive, "same/x/x/x/f")
	expect(t, "linked", recursive, "linked/a linked/file linked/folder/f")
	expect(t, "broken", recursive, "error: broken/link is a broken link")
	expect(t, "broken/*", recursive, "error: broken/link is a broken link")
	expect(t, "self", recursive, "error: self/link")
}

func TestPipeIsRefused(t *testing.T) {
	t.Chdir(tree(t, "in/a"))
	check(t, syscall.Mkfifo("in/data", 0o666))
	expect(t, "in", Options{}, "error: in/data is a pipe")
	expect(t, "in/data", Options{}, "error: in/data is a pipe")
}

func TestBackslashQuotes(t *testing.T) {
	t.Chdir(tree(t, "in/a*", "in/ab", `back\slash/f`))
	expect(t, `in/a\*`, Options{}, "in/a*")
	expect(t, Escape(`back\slash`)+"/*", Options{}, `back\slash/f`)
}
