package regexp

import (
	"internal/quickmatch"
	"io"
	"unsafe"
)

func (re *Regexp) doExecute(r io.RuneReader, b []byte, s string, pos int, ncap int, dstCap []int) []int {
	if r == nil && !re.longest {
		text := b
		if b == nil {
			text = unsafe.Slice(unsafe.StringData(s), len(s))
		}
		if bounds, decided := quickmatch.Search(re.String(), text, pos, ncap, dstCap); decided {
			return bounds
		}
	}
	return re.original_doExecute(r, b, s, pos, ncap, dstCap)
}
