package pages

import (
	"encoding/binary"
	"testing"
)

// The items end where their mapping does, so a read past the last one can fault.
func FuzzPrefetchChangesNothing(f *testing.F) {
	f.Add(uint16(0), uint64(0))
	f.Add(uint16(300), ^uint64(0))
	f.Fuzz(func(t *testing.T, count uint16, index uint64) {
		const size, most = 1 << 21, 1 << 16
		memory, err := Alloc(size)
		if err != nil {
			t.Fatal(err)
		}
		defer Free(memory)
		items := As[[4]uint64](memory, most)[most-int(count):]
		for i := range items {
			items[i][0] = index
		}
		table := make([]byte, 64)
		Prefetch(table, items, 63)
		for i := range items {
			if got := binary.NativeEndian.Uint64(memory[size-32*(i+1):]); got != index {
				t.Fatalf("item %d from the end is %d, want %d", i, got, index)
			}
		}
		if [64]byte(table) != [64]byte{} {
			t.Errorf("the table became %v", table)
		}
	})
}
