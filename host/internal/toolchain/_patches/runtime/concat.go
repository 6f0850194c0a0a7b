package runtime

import "unsafe"

// Short strings are joined with wide moves, where Go calls memmove for each. They are gathered here, which needs no
// lock: a guest has one thread, and nothing is allocated until they are copied out.
var joined [2 * tmpStringBufSize / 8]uint64

func concatstring2(buf *tmpBuf, a0, a1 string) string {
	size := len(a0) + len(a1)
	if !isJoinable(size) || !isWide(a0) || !isWide(a1) {
		return original_concatstring2(buf, a0, a1)
	}
	result := roomToJoin(buf, size)
	gather(0, a0)
	gather(len(a0), a1)
	return copyJoined(result, size)
}

func concatstring3(buf *tmpBuf, a0, a1, a2 string) string {
	size := len(a0) + len(a1) + len(a2)
	if !isJoinable(size) || !isWide(a0) || !isWide(a1) || !isWide(a2) {
		return original_concatstring3(buf, a0, a1, a2)
	}
	result := roomToJoin(buf, size)
	gather(0, a0)
	gather(len(a0), a1)
	gather(len(a0)+len(a1), a2)
	return copyJoined(result, size)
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
	return len(s) > 0 && uintptr(unsafe.Pointer(unsafe.StringData(s)))&4095 <= 4096-32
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
