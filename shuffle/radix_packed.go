package shuffle

import (
	"math/bits"
	"unsafe"

	"github.com/mrhost/mrhost/shuffle/pages"
)

const (
	// manyEntries is the least that is worth packing.
	manyEntries  = 2048
	packedPasses = 4
	packedDigit  = 11
)

// sortPacked sorts entries whose windows differ only in the bits of varying. Text and numbers use few of a byte's
// bits, so it packs the leading ones that vary, and the position, into one word. The words are sorted from their lowest
// digit up, which costs the same however skewed the keys are. Entries that then tie are sorted in the usual way.
// It needs the assembly; other processors use distribute.
func (r *radix) sortPacked(entries []entry, varying entry, depth int) {
	positionBits := bits.Len(uint(len(r.arena) - 1))
	keyBits := min(64-positionBits, packedPasses*packedDigit)
	for excess := bits.OnesCount64(varying[0]) + bits.OnesCount64(varying[1]) - keyBits; excess != 0; {
		switch {
		case excess < 0:
			keyBits, excess = keyBits+excess, 0
		case varying[1] != 0:
			varying[1], excess = varying[1]&(varying[1]-1), excess-1
		default:
			varying[0], excess = varying[0]&(varying[0]-1), excess-1
		}
	}
	words := unsafe.Slice(&r.spare[0][0], 2*len(entries))
	words, spare := words[:len(entries)], words[len(entries):]
	packBits(words, entries, varying[0], varying[1], positionBits)
	words = sortWords(words, spare, positionBits, keyBits)
	positions := uint64(1)<<positionBits - 1
	for i, word := range words {
		entries[i] = entry{word, word & positions}
	}
	r.sortTies(entries, positions, depth)
}

// sortTies finishes sortPacked, whose entries hold a packed word in place of their window.
func (r *radix) sortTies(entries []entry, positions uint64, depth int) {
	const ahead = 32
	arena := r.arena
	// The records before warm are on their way to the cache.
	for start, warm := 0, 0; start < len(entries)-1; start++ {
		word := entries[start][0]
		if word^entries[start+1][0] > positions {
			continue
		}
		end := start
		for ; end < len(entries) && word^entries[end][0] <= positions; end++ {
			if end+ahead/2 > warm {
				from := max(warm, end)
				warm = min(from+ahead, len(entries))
				// A record's head and its window may lie in different cache lines.
				pages.Prefetch(arena, entries[from:warm], positions)
				pages.Prefetch(arena[shortHead+depth+entrySize-1:], entries[from:warm], positions)
			}
			at := entries[end].position()
			key, value, _ := recordAt(arena, at)
			entries[end] = newEntry(arena[key+depth:value], at)
		}
		r.sort(entries[start:end], depth, 1)
		start = end - 1
	}
}

// sortWords sorts words stably by the width bits above their lowest skip. The result is words or spare.
func sortWords(words, spare []uint64, skip, width int) []uint64 {
	const mask = 1<<packedDigit - 1
	var counts [packedPasses][1 << packedDigit]uint32
	for _, word := range words {
		word >>= skip & 63
		counts[0][word&mask]++
		counts[1][word>>packedDigit&mask]++
		counts[2][word>>(2*packedDigit)&mask]++
		counts[3][word>>(3*packedDigit)&mask]++
	}
	for pass := 0; pass*packedDigit < width; pass++ {
		next, sum := &counts[pass], uint32(0)
		for i, count := range next {
			next[i], sum = sum, sum+count
		}
		scatter(spare, words, next, uint(skip+pass*packedDigit))
		words, spare = spare, words
	}
	return words
}
