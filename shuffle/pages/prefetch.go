package pages

import "unsafe"

// Prefetch starts to load a value of table for each of items, so that the cache misses overlap.
// The value's index is the item's word-th uint64 under mask, and must be in range.
func Prefetch[T, Item any](table []T, items []Item, word int, mask uint64) {
	if len(items) > 0 {
		first := (*uint64)(unsafe.Add(unsafe.Pointer(&items[0]), 8*word))
		prefetch(unsafe.Pointer(&table[0]), unsafe.Sizeof(table[0]), first, unsafe.Sizeof(items[0]), len(items), mask)
	}
}
