package quicktext

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func check(t interface{ Fatalf(string, ...any) }, s string, separator byte) {
	if s == "" {
		return
	}
	isASCII := !slices.ContainsFunc([]byte(s), func(b byte) bool { return b >= utf8.RuneSelf })
	if got, ok := Fields(s); ok != isASCII || ok && !slices.Equal(got, strings.Fields(s)) {
		t.Fatalf("the fields of %q are %q, %v", s, got, ok)
	}
	if got := Split(s, separator); !slices.Equal(got, strings.Split(s, string([]byte{separator}))) {
		t.Fatalf("%q split at %q is %q", s, separator, got)
	}
}

func TestSplitsAsPackageStringsDoes(t *testing.T) {
	const tricky = "\x00\x08\t\n\v\f\r\x0e\x1f !,abc\x7f\x85\xa0\xff"
	rapid.Check(t, func(t *rapid.T) {
		alphabet := rapid.SampledFrom(rapid.SliceOfN(rapid.SampledFrom([]byte(tricky)), 1, 4).Draw(t, "alphabet"))
		text, separator := rapid.SliceOfN(alphabet, 600, 600).Draw(t, "text"), alphabet.Draw(t, "separator")
		for size := range text {
			check(t, string(text[:size]), separator)
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add(strings.Repeat("one two,\t", 15), byte(','))
	f.Fuzz(func(t *testing.T, s string, separator byte) { check(t, s, separator) })
}
