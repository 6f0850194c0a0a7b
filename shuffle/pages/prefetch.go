package pages

import "unsafe"

// Prefetch starts to load a value of table for each of items, so that the cache misses overlap.
// The value's index is the uint64 that the item starts with, under mask, and must be in range.
func Prefetch[T, Item any](table []T, items []Item, mask uint64) {
	if len(items) > 0 {
		first := (*uint64)(unsafe.Pointer(&items[0]))
		prefetch(unsafe.Pointer(&table[0]), unsafe.Sizeof(table[0]), first, unsafe.Sizeof(items[0]), len(items), mask)
	}
}
