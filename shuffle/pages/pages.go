// Package pages allocates large buffers outside Go's heap, so that they cost nothing
// until touched, add no headroom for the collector, and leave the process when freed.
package pages

import "unsafe"

// As views the front of buffer as n values of T. T must hold no pointers,
// and buffer must start at a multiple of 8 bytes from what Alloc returned.
func As[T any](buffer []byte, n int) []T {
	var zero T
	buffer = buffer[:n*int(unsafe.Sizeof(zero))]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(buffer))), n)
}
