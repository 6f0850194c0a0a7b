package shuffle

import (
	"bytes"
	"math"

	"github.com/mrhost/mrhost/shuffle/pages"
)

// locate moves the hash of each probe on to a slot that is free or very likely holds its key, and prefetches the long keys there.
func (t *table) locate(probes []probe) {
	walk(t.slots, probes)
	if len(t.keys) == 0 {
		return
	}
	var starts [maxProbes]uint64
	count := 0
	for i := range probes {
		if s := &t.slots[probes[i].hash&uint64(len(t.slots)-1)]; probes[i].key[0]>>56 == longKey && s.key[0] == probes[i].key[0] {
			starts[uint8(count)] = s.key[1] >> 32
			count++
		}
	}
	pages.Prefetch(t.heap, starts[:count], math.MaxUint64)
}

// prefetchLongKeys takes at most maxProbes slots. A key may lie in two cache lines, so it asks for both ends.
func (t *table) prefetchLongKeys(slots []slot) {
	if t.heapUsed == 0 {
		return
	}
	var ends [2 * maxProbes]uint64
	count := 0
	for i := range slots {
		start, size := slots[i].key[1]>>32, uint64(uint32(slots[i].key[1]))
		ends[count], ends[count+1] = start, start+size-1
		count += 2 * int(((slots[i].key[0]>>56^longKey)-1)>>63)
	}
	pages.Prefetch(t.heap, ends[:count], math.MaxUint64)
}

// walk goes in rounds of one step, without branches, so that the cache misses of a round overlap.
func walk(slots []slot, probes []probe) {
	mask := uint64(len(slots) - 1)
	pages.Prefetch(slots, probes, mask)
	var pending [maxProbes]uint8
	var next [maxProbes]uint64
	count := 0
	for i := range probes {
		pending[uint8(count)] = uint8(i)
		count += probes[i].step(&slots[probes[i].hash&mask])
	}
	for count > 0 {
		round := pending[:count]
		for j, i := range round {
			next[uint8(j)] = probes[i].hash
		}
		pages.Prefetch(slots, next[:count], mask)
		count = 0
		for _, i := range round {
			pending[uint8(count)] = i
			count += probes[i].step(&slots[probes[i].hash&mask])
		}
	}
}

// step moves p past s, and returns 1, if s clearly holds another key.
func (p *probe) step(s *slot) int {
	differs := s.key[0] ^ p.key[0]
	step := ((differs | -differs) & -uint64(s.state)) >> 63
	p.hash += step
	return int(step)
}

// find returns the slot of p's key, or the free slot where it belongs.
func (t *table) find(p *probe) *slot {
	for at := t.hash(&p.key); ; at++ {
		s := &t.slots[at&uint64(len(t.slots)-1)]
		if s.state == 0 {
			return s
		}
		if s.key[0] != p.key[0] {
			continue
		}
		if s.key[1] == p.key[1] || p.key[0]>>56 == longKey && bytes.Equal(spanOf(t.heap, s.key[1]), spanOf(t.keys, p.key[1])) {
			return s
		}
	}
}
