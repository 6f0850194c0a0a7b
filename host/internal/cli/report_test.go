package cli

import (
	"strings"
	"testing"
)

func TestJSONEscapesControlCharacters(t *testing.T) {
	var out strings.Builder
	if err := writeJSON(&out, map[string]string{"\u009b2J": "\x1b\x7f\u0085\\\u202e\u2066\u061c é😀"}); err != nil {
		t.Fatal(err)
	}
	sameText(t, &out, `{
  "\u009b2J": "\u001b\u007f\u0085\\\u202e\u2066\u061c é😀"
}
`)
}
