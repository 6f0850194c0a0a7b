// Package quicktext splits strings for package strings in Go guests, 64 bytes at a time.
// It is quick only in the sandbox, which replaces classify with vector instructions.
package quicktext

import "math/bits"

const blockSize = 64

// Fields is strings.Fields, if s is ASCII and not empty.
func Fields(s string) (fields []string, ok bool) {
	count, afterSpace := 0, uint64(1)
	for at := 0; at <= len(s); at += blockSize {
		spaces, _, others := classify(s, at, 0)
		if others&^endOf(s, at) != 0 {
			return nil, false
		}
		count += bits.OnesCount64(spaces &^ (spaces<<1 | afterSpace))
		afterSpace = spaces >> 63
	}
	fields = make([]string, count)
	for at, start, i := 0, 0, 0; i < count; at += blockSize {
		for spaces, _, _ := classify(s, at, 0); spaces != 0; spaces &= spaces - 1 {
			end := at + bits.TrailingZeros64(spaces)
			if end > start {
				fields[i] = s[start:end]
				i++
			}
			start = end + 1
		}
	}
	return fields, true
}

// Split is strings.Split for a separator of one byte. s must not be empty.
func Split(s string, separator byte) []string {
	count := 0
	for at := 0; at <= len(s); at += blockSize {
		_, separators, _ := classify(s, at, separator)
		count += bits.OnesCount64(separators)
	}
	pieces := make([]string, count)
	for at, start, i := 0, 0, 0; i < count; at += blockSize {
		for _, separators, _ := classify(s, at, separator); separators != 0; separators &= separators - 1 {
			end := at + bits.TrailingZeros64(separators)
			pieces[i], start = s[start:end], end+1
			i++
		}
	}
	return pieces
}

// endOf has bit i set if at+i is the length of s.
func endOf(s string, at int) uint64 { return 1 << uint(len(s)-at) }

// classify sets bit i of its results if s[at+i] is ASCII white space, is the separator, or is not ASCII. The end of s
// counts as all three, and s must not be empty. The host knows this function by its name.
//
//go:noinline
func classify(s string, at int, separator byte) (spaces, separators, others uint64) {
	for i := range min(len(s)-at, blockSize) {
		b := s[at+i]
		if b == ' ' || b-'\t' <= '\r'-'\t' {
			spaces |= 1 << i
		}
		if b == separator {
			separators |= 1 << i
		}
		others |= uint64(b>>7) << i
	}
	end := endOf(s, at)
	return spaces | end, separators | end, others | end
}
