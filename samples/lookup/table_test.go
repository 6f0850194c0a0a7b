package main

import (
	"io"
	"strings"
	"testing"
)

func TestTableReadsAFileAsPeopleSaveIt(t *testing.T) {
	const text = "\ufeffa\tfirst\r\n\r\nab\t\r\nb\told\nb\tnew\tand more\nlast\tline"
	table, err := readTable(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{"a": "first", "ab": "", "b": "new\tand more", "last": "line"} {
		if got, found := table.get([]byte(key)); !found || string(got) != want {
			t.Errorf("%q: got %q, %v; want %q", key, got, found, want)
		}
	}
	for _, key := range []string{"", "abc", "las"} {
		if got, found := table.get([]byte(key)); found {
			t.Errorf("%q: got %q from a table without it", key, got)
		}
	}
}
