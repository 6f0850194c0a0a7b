package runtime

import "unsafe"

// wasmPage is the unit in which a guest's memory grows.
const wasmPage = 64 << 10

// Short strings are joined with wide moves, where Go calls memmove for each. Unless they can go straight into a stock,
// they are gathered here. That needs no lock: a guest has one thread, and nothing is allocated until they are copied out.
var joined [2 * tmpStringBufSize / 8]uint64

//go:nosplit
func concatstring2(buf *tmpBuf, a0, a1 string) string {
	size := len(a0) + len(a1)
	if s := stockToJoin(size); buf == nil && isNarrow(a0) && isNarrow(a1) && s.fitsJoined(size) {
		result := s.take()
		putNarrow(result, a0)
		putNarrow(result+uintptr(len(a0)), a1)
		return endJoined(result, size)
	}
	return original_concatstring2(buf, a0, a1)
}

//go:nosplit
func concatstring3(buf *tmpBuf, a0, a1, a2 string) string {
	size := len(a0) + len(a1) + len(a2)
	if s := stockToJoin(size); buf == nil && isNarrow(a0) && isNarrow(a1) && isNarrow(a2) && s.fitsJoined(size) {
		result := s.take()
		putNarrow(result, a0)
		putNarrow(result+uintptr(len(a0)), a1)
		putNarrow(result+uintptr(len(a0)+len(a1)), a2)
		return endJoined(result, size)
	}
	return original_concatstring3(buf, a0, a1, a2)
}

// stockToJoin gives the stock for a string of a joinable size. The classes of such sizes are 8 bytes apart.
func stockToJoin(size int) *stock { return &stocks[uint8((size+7)>>3<<1|1)] }

// fitsJoined reports whether moves of 16 bytes can write size bytes, and run over only into the stock's next objects.
func (s *stock) fitsJoined(size int) bool {
	return isJoinable(size) && s.end-s.next >= tmpStringBufSize+16
}

// isNarrow reports whether one move of 16 bytes takes all of s, and stays within a page that s touches.
func isNarrow(s string) bool {
	return uint(len(s)-1) < 16 && uintptr(unsafe.Pointer(unsafe.StringData(s)))%wasmPage <= wasmPage-16
}

func putNarrow(to uintptr, s string) {
	from, words := (*[2]uint64)(unsafe.Pointer(unsafe.StringData(s))), (*[2]uint64)(unsafe.Pointer(to))
	words[0], words[1] = from[0], from[1]
}

// endJoined clears what the moves wrote past the result, since a stock's objects must be zeros.
func endJoined(result uintptr, size int) string {
	past := (*[2]uint64)(unsafe.Pointer(result + uintptr(size)))
	past[0], past[1] = 0, 0
	return unsafe.String((*byte)(unsafe.Pointer(result)), size)
}

func concatstrings(buf *tmpBuf, a []string) string {
	size := 0
	for _, s := range a {
		if size += len(s); !isWide(s) {
			return original_concatstrings(buf, a)
		}
	}
	if !isJoinable(size) {
		return original_concatstrings(buf, a)
	}
	result, at := roomToJoin(buf, size), 0
	for _, s := range a {
		gather(at, s)
		at += len(s)
	}
	return copyJoined(result, size)
}

func isJoinable(size int) bool { return size >= minStocked && size <= tmpStringBufSize }

// isWide reports whether the 32 bytes from the start of s lie within a page that s touches.
func isWide(s string) bool {
	return len(s) > 0 && uintptr(unsafe.Pointer(unsafe.StringData(s)))%wasmPage <= wasmPage-32
}

// roomToJoin has size bytes, rounded up to whole words.
func roomToJoin(buf *tmpBuf, size int) unsafe.Pointer {
	if buf != nil {
		return unsafe.Pointer(buf)
	}
	return mallocgc(uintptr(size+7)&^7, nil, false)
}

func gather(at int, s string) {
	from, to := (*[4]uint64)(unsafe.Pointer(unsafe.StringData(s))), (*[4]uint64)(unsafe.Add(unsafe.Pointer(&joined), at))
	to[3], to[2], to[1], to[0] = from[3], from[2], from[1], from[0]
}

// copyJoined first writes the words past the last one to its place, which spares a branch on the size.
func copyJoined(to unsafe.Pointer, size int) string {
	last := (size - 1) & 24
	*(*uint64)(unsafe.Add(to, last)) = joined[3]
	*(*uint64)(unsafe.Add(to, last&16)) = joined[2]
	*(*uint64)(unsafe.Add(to, (last|last>>1)&8)) = joined[1]
	*(*uint64)(to) = joined[0]
	return unsafe.String((*byte)(to), size)
}
