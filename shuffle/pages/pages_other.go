//go:build !unix

package pages

// Alloc returns size zeroed bytes.
func Alloc(size int) ([]byte, error) { return make([]byte, size), nil }

// Free releases a buffer from Alloc, which must not be touched again. Nil is ignored.
func Free([]byte) {}
