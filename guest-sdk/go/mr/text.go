package mr

import (
	"iter"
	"math/bits"
	"strconv"
)

// Text is bytes that are written as a str, and read a str or a bin. Reading one copies nothing:
// it is a view of the input, and the guest may keep it for as long as it likes.
type Text []byte

// Each byte of these words is the same.
const (
	ones     = 0x0101010101010101
	lowBits  = 0x7f * ones
	highBits = 0x80 * ones
)

// inline runs body. A function that wraps its code this way is inlined whatever its size: the
// compiler charges little for a literal, and then inlines a literal that is called only once.
// It will not do so for one use of inline within another.
func inline(body func()) { body() }

// String returns a copy of t.
func (t Text) String() string { return string(t) }

// Fields yields the runs of bytes between ASCII white space: space, \t, \n, \v, \f and \r.
func (t Text) Fields() iter.Seq[Text] {
	return func(yield func(Text) bool) {
		text, size := refToBytes(t), len(t)
		if size == 0 {
			return
		}
		for start, block := 0, 0; block <= size; block += 64 {
			for ends := fieldEnds(text, size, block); ends != 0; ends &= ends - 1 {
				from, end := start, block+bits.TrailingZeros64(ends)
				start = end + 1
				if end > from && !yield(text.add(from).bytes(end-from)) {
					return
				}
			}
		}
	}
}

// fieldEnds has bit i set if text[at+i] is white space, or if at+i is the text's size, which must not be 0.
// The host replaces it with vector instructions, and knows it by its name. So any change to its contract needs a new name.
//
//go:noinline
func fieldEnds(text ref, size, at int) (ends uint64) {
	i := 0
	for ; i < 64 && at+i+8 <= size; i += 8 {
		ends |= spaces(text.load(at+i)) << i
	}
	for ; i < 64 && at+i < size; i++ {
		ends |= spaces(text.add(at+i).loadInteger(1)) << i
	}
	return ends | 1<<i
}

// spaces returns a bit for each byte of word, set if that is white space.
func spaces(word uint64) uint64 {
	low := word & lowBits
	controls := (low + (0x80-'\t')*ones) ^ (low + (0x80-'\r'-1)*ones)
	blanks := highBits - (low ^ ' '*ones)
	// The product gathers the bytes' high bits in the top byte.
	return (controls | blanks) &^ word & highBits * 0x0002040810204081 >> 56
}

// Cut slices t around the first separator. Without one, it returns t, nil, false.
func (t Text) Cut(separator byte) (before, after Text, found bool) {
	inline(func() {
		before = t
		text, size := refToBytes(t), len(t)
		if size == 0 {
			return
		}
		at, inside := 0, uint64(highBits)
		// Near the end of a page the loads are aligned, so as to stay within it.
		if !text.add(size - 1).withinPage(8) {
			at, inside = -text.skew(8), inside<<(8*text.skew(8)&63)
		}
		for ; at < size; at += 8 {
			word := text.load(at) ^ uint64(separator)*ones
			if equal := (highBits - word&lowBits) &^ word & inside; equal != 0 {
				if at += bits.TrailingZeros64(equal) >> 3; at < size {
					// An empty rest must not point past the text.
					if before, after, found = text.bytes(at), text.bytes(0), true; at+1 < size {
						after = text.add(at + 1).bytes(size - at - 1)
					}
				}
				return
			}
			inside = highBits
		}
	})
	return before, after, found
}

// Split yields the pieces of t between separators, empty ones too.
func (t Text) Split(separator byte) iter.Seq[Text] {
	return func(yield func(Text) bool) {
		for rest, more := t, true; more; {
			var piece Text
			if piece, rest, more = rest.Cut(separator); !yield(piece) {
				return
			}
		}
	}
}

// ParseInt reads t as strconv.ParseInt(t, 10, 64) does.
func (t Text) ParseInt() (n int64, err error) {
	inline(func() {
		text, size := refToBytes(t), len(t)
		if uint(size-1) < 16 && text.withinPage(8) {
			// Take the last eight digits and those before them, each padded with leading zeros.
			high, low := uint64(0), (text.load(0)^'0'*ones)<<(-size*8&63)
			if size > 8 {
				high, low = low, text.load(size-8)^'0'*ones
			}
			if (high|low|(high+0x76*ones)|(low+0x76*ones))&highBits == 0 {
				n = int64(eightDigits(high)*1e8 + eightDigits(low))
				return
			}
		}
		n, err = strconv.ParseInt(string(t), 10, 64)
	})
	return n, err
}

// eightDigits returns the number whose digits are the bytes of word, the lowest byte first.
func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// ParseFloat reads t as strconv.ParseFloat(t, 64) does.
func (t Text) ParseFloat() (float64, error) {
	digits, sign := t, 1.0
	if len(t) > 0 && t[0] == '-' {
		digits, sign = t[1:], -1
	}
	// Up to 15 digits and their power of ten are exact as floats, so one division rounds rightly.
	plain := len(digits) > 0 && len(digits) <= 15 && digits[0] != '.'
	var whole, scale, base int64 = 0, 1, 1
	for i := 0; plain && i < len(digits); i++ {
		if digit := digits[i] - '0'; digit <= 9 {
			whole, scale = whole*10+int64(digit), scale*base
		} else {
			plain, base = digits[i] == '.' && base == 1, 10
		}
	}
	if plain {
		return sign * float64(whole) / float64(scale), nil
	}
	return strconv.ParseFloat(string(t), 64)
}
