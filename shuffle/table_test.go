package shuffle

import "testing"

// Numbers and ids differ in only a few bytes, which may lie anywhere in a key.
func TestKeysThatDifferInTwoBytesSpreadOverTheTable(t *testing.T) {
	t.Run("default", checkSpread)
	withoutAssembly(func() bool { return t.Run("portable", checkSpread) })
}

func checkSpread(t *testing.T) {
	const keys, homes = 64 * 64, 1 << 16
	table := &table{seeds: [2]uint64{0x243f6a8885a308d3, 0x13198a2e03707344}}
	for first := range 16 {
		for second := range first {
			taken := map[uint64]bool{}
			for n := range uint64(keys) {
				key := [2]uint64{0x8040404040404040, 0x4040404040404040}
				key[first/8] |= n / 64 << (first % 8 * 8)
				key[second/8] |= n % 64 << (second % 8 * 8)
				taken[table.hash(&key)/2%homes] = true
			}
			if len(taken) < keys/2 {
				t.Errorf("bytes %d and %d: %d keys have %d homes", first, second, keys, len(taken))
			}
		}
	}
}
