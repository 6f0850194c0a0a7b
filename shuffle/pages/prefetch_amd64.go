package pages

import "unsafe"

// prefetch is in assembly because Go has no such hint, and a plain load stalls all that follows it.
//
//go:noescape
func prefetch(table unsafe.Pointer, size uintptr, index *uint64, stride uintptr, count int, mask uint64)
