package shuffle

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/mrhost/mrhost/shuffle/pages"
)

// table combines records before they are sorted. It is open-addressed, at most half full, and
// empties into the buffer when it can grow no more. The buffer's sort is stable, so the values
// of a key stay in order however often that happens.
type table struct {
	buffer *buffer
	stats  *SorterStats
	memory []byte
	slots  []slot
	// count is the slots in use, and taken the records taken since the table was last empty.
	count, taken int
	maxSlots     int
	// heap holds long keys and lists of values.
	heap               []byte
	heapUsed, heapSize int
	// bypass is how many more records go straight to the buffer, because keys rarely repeat.
	bypass int64
	seeds  [2]uint64
	seed   maphash.Seed
	probes [4 * maxProbes]probe
	keys   []byte
	// partitions bounds a given partition that parseShort takes, and is 0 if none is given.
	partitions int
	// numberKeys has the size of each number that parseShort takes as a key, by its first byte.
	numberKeys *[256]uint8
	// passed has the records on their way to the buffer.
	passed, record []byte
	lists          listState
	// fields and value are scratch space for folding.
	fields []partial
	value  []byte
}

// slot holds one key. A key is its shortest msgpack, then any partition that came with it.
// Up to 16 bytes lie in key as a window. A longer key has its hash in key[0], behind a byte
// that starts no msgpack value, and its span of the heap in key[1].
type slot struct {
	key   [2]uint64
	value uint64
	// state is 0 in a free slot. table_fold.go and table_lists.go each say what it and room mean otherwise.
	state, room uint32
}

// probe is a record on its way into the table. A long key's span is one of table.keys, with signBit set.
type probe struct {
	// hash comes first, for pages.Prefetch.
	hash        uint64
	key         [2]uint64
	value, size uint32
}

const (
	slotSize   = 32
	firstSlots = 1 << 10
	longKey    = 0xc1
	// The slots of maxProbes records are prefetched before any is updated, so that cache misses overlap.
	maxProbes = 256
	// trial is how many records show whether keys repeat.
	trial = 1 << 18
	// passedBatch is how many bytes of records go to the buffer at once.
	passedBatch = 16 << 10
)

func span(start, size int) uint64 { return uint64(start)<<32 | uint64(size) }

func spanOf(b []byte, span uint64) []byte { return b[span&^signBit>>32:][:uint32(span)] }

func newTable(buffer *buffer, stats *SorterStats, memory int) *table {
	// Growing holds the old slots and the new at once: one and a half times the largest size.
	maxSlots := 1 << max(bits.Len(uint(memory*4/9/slotSize))-1, 4)
	t := &table{
		buffer: buffer, stats: stats, maxSlots: maxSlots, heapSize: max(memory-maxSlots*slotSize*3/2, 0),
		seeds: [2]uint64{rand.Uint64(), rand.Uint64()}, seed: maphash.MakeSeed(), numberKeys: new([256]uint8),
	}
	if buffer.given {
		t.partitions = min(buffer.Partitions, 0x80)
	}
	// An int may come in several encodings, which then take several slots. Only a sum does not mind their order.
	if buffer.Fold == Sum && buffer.Combiner == nil {
		t.numberKeys = &numberSizes
	}
	return t
}

func (t *table) free() {
	pages.Free(t.memory)
	pages.Free(t.heap)
}

// mix gives an even number, so that the first two slots that a key tries share a cache line.
func mix(k0, k1 uint64, seeds *[2]uint64) uint64 {
	hi, lo := bits.Mul64(k0^seeds[0], k1^seeds[1])
	return (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32 &^ 1
}

func (t *table) hash(key *[2]uint64) uint64 {
	switch {
	case key[0]>>56 == longKey:
		return key[0] &^ 1
	case useAssembly:
		return mixAssembly(key, &t.seeds) &^ 1
	}
	return mix(key[0], key[1], &t.seeds)
}

// home is the first slot that a key tries.
func (t *table) home(key *[2]uint64) uint64 { return t.hash(key) & uint64(len(t.slots)-1) }

func (t *table) add(data []byte) (count int64, err error) {
	for len(data) > 0 {
		if err := t.makeRoom(); err != nil {
			return count, err
		}
		if t.bypass > 0 {
			if err := t.flush(); err != nil {
				return count, err
			}
			n, err := t.buffer.add(data)
			t.bypass -= n
			return count + n, err
		}
		probes, batch, err := t.parse(data, t.probes[:min(len(t.probes), len(t.slots)/4)])
		for some := range slices.Chunk(probes, maxProbes) {
			if err == nil && t.buffer.Combiner != nil {
				err = t.appendValues(some, data)
			} else if err == nil {
				err = t.foldValues(some, data)
			}
		}
		if err != nil {
			return count, err
		}
		if t.buffer.Combiner == nil {
			t.stats.CombineIn += int64(batch.parsed)
		}
		t.taken += batch.parsed
		count += int64(batch.parsed)
		data = data[batch.at:]
	}
	return count, nil
}

// makeRoom grows or empties a table that is half full.
func (t *table) makeRoom() error {
	if 2*t.count < len(t.slots) {
		return nil
	}
	if len(t.slots) == t.maxSlots || t.taken >= trial && t.useless() {
		return t.flush()
	}
	size := min(max(2*len(t.slots), firstSlots), t.maxSlots)
	memory, err := pages.Alloc(size * slotSize)
	if err != nil {
		return err
	}
	slots := pages.As[slot](memory, size)
	used := pack(t.slots, t.slots)
	for i := range used {
		at := t.hash(&used[i].key)
		for slots[at&uint64(size-1)].state != 0 {
			at++
		}
		slots[at&uint64(size-1)] = used[i]
	}
	pages.Free(t.memory)
	t.memory, t.slots = memory, slots
	return nil
}

// pack moves the slots in use to the front of to, frees their places in from, and returns them. The two may start at
// the same slot. It has no branch to mispredict.
func pack(to, from []slot) []slot {
	count := 0
	for i := range from {
		s := from[i]
		from[i] = slot{}
		to[count] = s
		count += int(-uint64(s.state) >> 63)
	}
	return to[:count]
}

// useless reports whether the table has found next to no duplicates.
func (t *table) useless() bool { return t.count > t.taken-t.taken/20 }

// heapNeed is the heap that claiming a slot for p takes.
func (p *probe) heapNeed() int {
	if p.key[0]>>56 == longKey {
		return int(uint32(p.key[1]))
	}
	return 0
}

// reserve reports whether the heap has room for size more bytes.
func (t *table) reserve(size int) (ok bool, err error) {
	need := t.heapUsed + size
	if need > len(t.heap) && need <= t.heapSize {
		grown := t.heapSize
		if need <= firstArena {
			grown = min(grown, firstArena)
		}
		heap, err := pages.Alloc(grown)
		if err != nil {
			return false, err
		}
		copy(heap, t.heap[:t.heapUsed])
		pages.Free(t.heap)
		t.heap = heap
	}
	return need <= len(t.heap), nil
}

// claim gives the free slot s to p's key. The heap must have room, and the caller sets the state.
func (t *table) claim(s *slot, p *probe) {
	s.key = p.key
	if size := p.heapNeed(); size > 0 {
		s.key[1] = span(t.heapUsed, size)
		t.heapUsed += copy(t.heap[t.heapUsed:], spanOf(t.keys, p.key[1]))
	}
	t.count++
}

// appendKey appends a slot's or a probe's key, with its partition if it has one.
func (t *table) appendKey(dst []byte, key *[2]uint64) []byte {
	if key[0]>>56 == longKey {
		if key[1]&signBit != 0 {
			return append(dst, spanOf(t.keys, key[1])...)
		}
		return append(dst, spanOf(t.heap, key[1])...)
	}
	start := len(dst)
	dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, key[0]), key[1])
	end := start + 1 + int(key[0]>>56&0x1f)
	if key[0]>>61 != 0xa0>>5 {
		end = start + valueSize(dst[start:])
	}
	if t.buffer.given {
		end += valueSize(dst[end:])
	}
	return dst[:end]
}

// pass hands one record to the buffer.
func (t *table) pass(key *[2]uint64, value []byte) error {
	t.passed = append(t.appendKey(t.passed, key), value...)
	return t.deliverIfFull()
}

func (t *table) deliverIfFull() error {
	if len(t.passed) < passedBatch {
		return nil
	}
	return t.deliver()
}

func (t *table) deliver() error {
	_, err := t.buffer.add(t.passed)
	t.passed = t.passed[:0]
	return err
}

// overflow makes way for a record that the heap has no room for: the table's values go first, then it.
func (t *table) overflow(p *probe, value []byte) error {
	if err := t.flush(); err != nil {
		return err
	}
	return t.pass(&p.key, value)
}

// flush moves every key to the buffer. A table that was useless is then left out for a while.
func (t *table) flush() (err error) {
	if t.count == 0 {
		return t.deliver()
	}
	if t.useless() && t.bypass <= 0 {
		t.bypass = 16 * int64(t.taken)
	}
	if t.buffer.Combiner != nil {
		err = t.flushLists()
	} else {
		err = t.flushPartials()
	}
	if err == nil {
		err = t.deliver()
	}
	t.count, t.taken, t.heapUsed = 0, 0, 0
	return err
}
