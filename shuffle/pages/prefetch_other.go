//go:build !amd64

package pages

import "unsafe"

// prefetch makes plain loads. Returning their sum keeps the compiler from dropping them.
//
//go:noinline
func prefetch(table unsafe.Pointer, size uintptr, index *uint64, stride uintptr, count int, mask uint64) (sum byte) {
	for i := range uintptr(count) {
		at := *(*uint64)(unsafe.Add(unsafe.Pointer(index), i*stride)) & mask
		sum += *(*byte)(unsafe.Add(table, uintptr(at)*size))
	}
	return sum
}
