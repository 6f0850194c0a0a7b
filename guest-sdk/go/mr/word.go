package mr

import "math/bits"

// These read and write the commonest msgpack heads within one word, whose lowest byte comes first.
// Each is small enough to be inlined. Package abi handles every other form.

const (
	pairHead   = 0x92
	msgpackNil = 0xc0
)

// startsWithFixint, startsWithUint and startsWithStr say which of the readers below applies.
func startsWithFixint(word uint64) bool { return word&0x80 == 0 }
func startsWithUint(word uint64) bool   { return word&0xff-0xcc < 3 }
func startsWithStr(word uint64) bool    { return word&0xe0 == 0xa0 || word&0xff == 0xd9 }

// readUint reads a uint 8, 16 or 32, and returns the size of its encoding.
func readUint(word uint64) (n uint64, size int) {
	width := 1 << (word & 3)
	return swap32(word>>8) >> ((32 - 8*width) & 63), 1 + width
}

// readStrHead reads the head of a fixstr or a str 8. Which it is depends on the data, so this is written to compile to a select.
func readStrHead(word uint64) (head, size int) {
	size, long := int(word&0x1f), int(word>>8&0xff)
	if word&0x40 != 0 {
		size = long
	}
	return int(1 + word>>6&1), size
}

// scalarSize returns the size of a nil or a non-negative int, or 0 for any other value.
func scalarSize(word uint64) int {
	switch first := word & 0xff; {
	case first-0xcc < 4:
		return 1 + 1<<(first&3)
	case first == msgpackNil || first < 0x80:
		return 1
	default:
		return 0
	}
}

// writeNatural encodes a number of up to 32 bits.
func writeNatural(n uint64) (word uint64, size int) {
	if n < 0x80 {
		return n, 1
	}
	// The width follows the data, so there is no branch: the logarithm is 0, 1 or 2.
	logarithm := (0xff-n)>>63 + (0xffff-n)>>63
	return 0xcc + logarithm | swap32(n<<((32-8<<(logarithm&3))&63))<<8, 1 + 1<<(logarithm&3)
}

// swap32 reverses the low four bytes of n and drops the rest.
func swap32(n uint64) uint64 {
	return uint64(bits.RotateLeft32(uint32(n)&0x00ff00ff, 24) | bits.RotateLeft32(uint32(n)&0xff00ff00, 8))
}
