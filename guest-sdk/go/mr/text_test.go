package mr_test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// checkText compares every helper of Text with the standard library.
func checkText(t fataler, text mr.Text, separator byte) {
	same := func(what string, got []mr.Text, want [][]byte) {
		if !slices.EqualFunc(got, want, func(a mr.Text, b []byte) bool { return bytes.Equal(a, b) }) {
			t.Fatalf("%s of %q by %q: got %q, want %q", what, text, separator, got, want)
		}
	}
	isSpace := func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) }
	same("Fields", slices.Collect(text.Fields()), bytes.FieldsFunc(text, isSpace))
	same("Split", slices.Collect(text.Split(separator)), bytes.Split(text, []byte{separator}))

	before, after, found := text.Cut(separator)
	wantBefore, wantAfter, wantFound := bytes.Cut(text, []byte{separator})
	same("Cut", []mr.Text{before, after}, [][]byte{wantBefore, wantAfter})
	if found != wantFound {
		t.Fatalf("Cut of %q by %q: found is %v", text, separator, found)
	}

	if got, want := fmt.Sprint(text.ParseInt()), fmt.Sprint(strconv.ParseInt(string(text), 10, 64)); got != want {
		t.Fatalf("ParseInt of %q: got %s, want %s", text, got, want)
	}
	if got, want := fmt.Sprint(text.ParseFloat()), fmt.Sprint(strconv.ParseFloat(string(text), 64)); got != want {
		t.Fatalf("ParseFloat of %q: got %s, want %s", text, got, want)
	}
}

// surrounded puts text at any alignment, between bytes that would change the result if they were read.
func surrounded(text []byte, filler byte, skew uint8) mr.Text {
	pad := bytes.Repeat([]byte{filler}, 16+int(skew%8))
	return slices.Concat(pad, text, pad)[len(pad):][:len(text)]
}

func TestTextMatchesStandardLibrary(t *testing.T) {
	tricky := rapid.SampledFrom([]byte("\x00\x08\t\n\v\f\r\x0e\x1f !,-./019:a\x85\x89\xa0\xb0\xff"))
	texts := rapid.OneOf(
		rapid.SliceOfN(tricky, 0, 20),
		rapid.SliceOfN(tricky, 50, 140),
		rapid.SliceOfBytesMatching(`[a-z]{55,70} ?[a-z]{0,70}`),
		rapid.SliceOfBytesMatching(`[-+]?[0-9]{0,20}`),
		rapid.SliceOfBytesMatching(`-?[0-9]{0,10}[./:]?[0-9]{0,10}`),
	)
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := surrounded(texts.Draw(t, "text"), tricky.Draw(t, "filler"), rapid.Uint8().Draw(t, "skew"))
			checkText(t, text, tricky.Draw(t, "separator"))
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add([]byte("one two\tthree"), byte('\t'), byte(' '), uint8(3))
	f.Add([]byte("1234567890123456"), byte('0'), byte('7'), uint8(0))
	f.Add([]byte("-12.75"), byte('.'), byte('7'), uint8(5))
	f.Fuzz(func(t *testing.T, text []byte, separator, filler byte, skew uint8) {
		checkText(t, surrounded(text, filler, skew), separator)
	})
}

func TestAppendingToAPieceLeavesTheTextAlone(t *testing.T) {
	text := mr.Text("ab cd")
	before, _, _ := text.Cut(' ')
	for _, piece := range append(slices.Collect(text.Fields()), before) {
		if longer := append(piece, '!'); text.String() != "ab cd" {
			t.Fatalf("making %q changed the text to %q", longer, text)
		}
	}
}
