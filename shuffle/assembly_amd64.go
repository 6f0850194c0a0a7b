package shuffle

import (
	"golang.org/x/sys/cpu"

	"github.com/mrhost/mrhost/abi"
)

// Each function in assembly takes records for as long as they are of the commonest kinds, and leaves the rest to
// the Go code beside its call, which can do all the work alone. Tests clear useAssembly to compare the two.
var useAssembly = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasAES

// The constants of other packages that the assembly uses.
//
//nolint:unused // the assembly reads them
const (
	intState     = int(abi.Int)
	floatState   = int(abi.Float64)
	markNewGroup = abi.MarkNewGroup
	batchSize    = abi.BatchSize
)

// mixAssembly stands in for mix, with another hash.
//
//go:noescape
func mixAssembly(key, seeds *[2]uint64) uint64

// parseAndSum is table.parseShort, and also prefetches each probe's slot. If p.sums is set, it follows a few dozen
// records behind, and adds the unsigned ints and the float64s whose short keys lie, or find room, in the first two
// slots that they try. It catches up once probes is full or data has ended. A probe's hash must already be a slot's index.
//
//go:noescape
func parseAndSum(t *table, data []byte, probes []probe, p *progress)

// storeCommon is buffer.addFirst for each record whose key is made of strs below 32 bytes and unsigned ints, and whose
// value is short. It never takes the last record. The buffer must hold a record, and its prefix at most 32 bytes. It returns the bytes that it took.
//
//go:noescape
func storeCommon(b *buffer, data []byte) (taken int)

// enterShort is the loop of buffer.sorted, for short records from the place at on. It never takes the last record,
// and returns the place of the first that it left.
//
//go:noescape
func enterShort(records []byte, at, depth int, entries []entry, next []int) (left int)

// packBits sets each word to the bits of an entry that the masks select, followed by its position. There must be an entry.
//
//go:noescape
func packBits(words []uint64, entries []entry, hiMask, loMask uint64, positionBits int)

// scatter is one pass of sortWords: it moves each word to the next place of its digit. There must be a word.
//
//go:noescape
func scatter(to, words []uint64, next *[1 << packedDigit]uint32, shift uint)

// gatherShort appends the records of entries to out, for as long as they are short and its length stays within limit.
// It never takes the last entry. out needs padding past limit. It returns the new length and the records taken.
//
//go:noescape
func gatherShort(out []byte, limit int, arena []byte, entries []entry) (length, count int)

// mergeShort is tree.fill for short records, up to the last record of a block. It appends to out within its capacity,
// and returns the new length.
//
//go:noescape
func mergeShort(t *tree, out []byte, limit int) (length int)

// decodeCommon appends to batch, within its capacity, the records that storeCommon would take. It stops at the last
// record of the cursor's block, and at a group that is among the largest.
//
//go:noescape
func decodeCommon(c *cursor, batch *abi.Batch, mode decodeMode)

// windowShuffles has, for each length from 1 on, the shuffle of 16 bytes that gives what window does.
var windowShuffles = func() (shuffles [16][16]byte) { //nolint:unused // the assembly reads it
	const zero = 0x80
	for last := range shuffles {
		for from := range 16 {
			if shuffles[last][from^7] = zero; from <= last {
				shuffles[last][from^7] = byte(from)
			}
		}
	}
	return shuffles
}()

// hashPowers ends in zeros, so that the 32 entries from 32-n on are the factors of a str's n bytes in its hash code.
var hashPowers = func() (powers [64]int32) { //nolint:unused // the assembly reads it
	powers[31] = 1
	for i := 30; i >= 0; i-- {
		powers[i] = 31 * powers[i+1]
	}
	return powers
}()

// valueHeads has, for each first byte that tells them, the size of a msgpack value apart from its items, and their count.
var valueHeads = func() (heads [256]struct{ size, items uint8 }) { //nolint:unused // the assembly reads it
	for first := range heads {
		switch head := &heads[first]; {
		case first&0xe0 == 0xa0:
			head.size = 1 + uint8(first&0x1f)
		case first&0xf0 == 0x90:
			head.size, head.items = 1, uint8(first&0x0f)
		case first&0xf0 == 0x80:
			head.size, head.items = 1, 2*uint8(first&0x0f)
		case first == msgpackNil || first&^1 == 0xc2:
			head.size = 1
		default:
			head.size = numberSizes[first]
		}
	}
	return heads
}()
