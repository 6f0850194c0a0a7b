// Package quicktext splits strings for package strings in Go guests, 64 bytes at a time.
// It is quick only in the sandbox, which replaces classify with vector instructions.
package quicktext

import (
	"math/bits"
	"unsafe"
)

const blockSize = 64

// A text that is shorter than keptBlocks blocks is classified only once.
const keptBlocks = 8

// Fields is strings.Fields, if s is ASCII and not empty.
func Fields(s string) (fields []string, ok bool) {
	var kept [keptBlocks]uint64
	count, afterSpace := 0, uint64(1)
	for at := 0; at <= len(s); at += blockSize {
		spaces, _, others := classify(s, at, 0)
		if others&^endOf(s, at) != 0 {
			return nil, false
		}
		count += bits.OnesCount64(spaces &^ (spaces<<1 | afterSpace))
		kept[uint(at)/blockSize%keptBlocks], afterSpace = spaces, spaces>>63
	}
	fields = make([]string, count)
	if count == 0 {
		return fields, true
	}
	fields[0] = s // for setPiece
	for at, start, i := 0, 0, 0; i < count; at += blockSize {
		spaces := kept[uint(at)/blockSize%keptBlocks]
		if len(s) >= keptBlocks*blockSize {
			spaces, _, _ = classify(s, at, 0)
		}
		for ; spaces != 0; spaces &= spaces - 1 {
			end := at + bits.TrailingZeros64(spaces)
			if end > start {
				setPiece(fields, i, s, start, end-start)
				i++
			}
			start = end + 1
		}
	}
	return fields, true
}

// Split is strings.Split for a separator of one byte. s must not be empty.
func Split(s string, separator byte) []string {
	var kept [keptBlocks]uint64
	count := 0
	for at := 0; at <= len(s); at += blockSize {
		_, separators, _ := classify(s, at, separator)
		count += bits.OnesCount64(separators)
		kept[uint(at)/blockSize%keptBlocks] = separators
	}
	pieces := make([]string, count)
	pieces[0] = s // for setPiece
	for at, start, i := 0, 0, 0; i < count; at += blockSize {
		separators := kept[uint(at)/blockSize%keptBlocks]
		if len(s) >= keptBlocks*blockSize {
			_, separators, _ = classify(s, at, separator)
		}
		for ; separators != 0; separators &= separators - 1 {
			end := at + bits.TrailingZeros64(separators)
			// An empty piece must not point past the text.
			setPiece(pieces, i, s, start&((start-end)>>63), end-start)
			start = end + 1
			i++
		}
	}
	return pieces
}

// setPiece sets pieces[i] to size bytes of s from start on, with no bounds check and no write barrier.
// The caller must first assign s to pieces[0]. That makes s escape to the heap, and runs the barrier once for all pieces.
func setPiece(pieces []string, i int, s string, start, size int) {
	piece := (*[2]uintptr)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(pieces)), i*int(unsafe.Sizeof(s))))
	piece[0], piece[1] = uintptr(unsafe.Pointer(unsafe.StringData(s)))+uintptr(start), uintptr(size)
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
