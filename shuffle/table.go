package shuffle

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/mrhost/mrhost/abi"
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
	probes [maxProbes]probe
	keys   []byte
	record []byte
	lists  listState
}

// slot holds one key. A key is its shortest msgpack, then any partition that came with it.
// Up to 16 bytes lie in key as a window. A longer key has its hash in key[0], behind a byte
// that starts no msgpack value, and its span of the heap in key[1].
type slot struct {
	key   [2]uint64
	value uint64
	// state is 0 in a free slot; otherwise its meaning, like that of room, is up to the combining.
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
	// maxProbes records are parsed, and their slots prefetched, before any is updated, so that cache misses overlap.
	maxProbes = 256
	// trial is how many records show whether keys repeat.
	trial = 1 << 18
)

func span(start, size int) uint64 { return uint64(start)<<32 | uint64(size) }

func spanOf(b []byte, span uint64) []byte { return b[span&^signBit>>32:][:uint32(span)] }

func newTable(buffer *buffer, stats *SorterStats, memory int) *table {
	// Growing holds the old slots and the new at once: one and a half times the largest size.
	maxSlots := 1 << max(bits.Len(uint(memory*4/9/slotSize))-1, 4)
	return &table{
		buffer: buffer, stats: stats, maxSlots: maxSlots, heapSize: max(memory-maxSlots*slotSize*3/2, 0),
		seeds: [2]uint64{rand.Uint64(), rand.Uint64()}, seed: maphash.MakeSeed(),
	}
}

func (t *table) free() {
	pages.Free(t.memory)
	pages.Free(t.heap)
}

func mix(k0, k1 uint64, seeds *[2]uint64) uint64 {
	hi, lo := bits.Mul64(k0^seeds[0], k1^seeds[1])
	return (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32
}

func (t *table) hash(key *[2]uint64) uint64 {
	if key[0]>>56 == longKey {
		return key[0]
	}
	return mix(key[0], key[1], &t.seeds)
}

func (t *table) add(data []byte) (count int64, err error) {
	for len(data) > 0 {
		if err := t.makeRoom(); err != nil {
			return count, err
		}
		if t.bypass > 0 {
			if err := t.flush(); err != nil {
				return count, err
			}
			n, err := t.buffer.add(data, t.buffer.Partitioned)
			t.bypass -= n
			return count + n, err
		}
		probes, size, err := t.parse(data, t.probes[:min(maxProbes, len(t.slots)/4)])
		if err != nil {
			return count, err
		}
		locate(t.slots, probes)
		if t.buffer.Combiner != nil {
			err = t.appendValues(probes, data)
		} else {
			err = t.foldValues(probes, data)
		}
		if err != nil {
			return count, err
		}
		t.taken += len(probes)
		count += int64(len(probes))
		data = data[size:]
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
	for i := range t.slots {
		if old := &t.slots[i]; old.state != 0 {
			at := t.hash(&old.key)
			for slots[at&uint64(size-1)].state != 0 {
				at++
			}
			slots[at&uint64(size-1)] = *old
		}
	}
	pages.Free(t.memory)
	t.memory, t.slots = memory, slots
	return nil
}

// useless reports whether the table has found next to no duplicates.
func (t *table) useless() bool { return t.count > t.taken-t.taken/20 }

// parse fills probes from the front of data, and returns those filled and the bytes they took.
func (t *table) parse(data []byte, probes []probe) ([]probe, int, error) {
	t.keys = t.keys[:0]
	at, i, partitions := 0, 0, 0
	if t.buffer.Partitioned {
		partitions = t.buffer.Partitions
	}
	for i < len(probes) && at < len(data) {
		var n int
		n, at = parseWords(data, at, probes[i:], partitions, &t.seeds)
		if i += n; i == len(probes) || at == len(data) {
			break
		}
		size, err := t.parseKey(&probes[i], data[at:])
		if err != nil {
			return nil, 0, err
		}
		at += size
		if size = valueSize(data[at:]); size == 0 {
			return nil, 0, abi.ErrMalformed
		}
		probes[i].value, probes[i].size = uint32(at), uint32(size)
		at += size
		i++
	}
	return probes[:i], at, nil
}

// parseWords takes records for as long as they are a short str, an int of one byte and, between them
// if partitions is not 0, a partition of one byte.
func parseWords(data []byte, at int, probes []probe, partitions int, seeds *[2]uint64) (count, end int) {
	extra, lastBelow := 1, 0x100
	if partitions > 0 {
		extra, lastBelow = 2, min(partitions, 0x80)
	}
	for i := range probes {
		if at+17 > len(data) {
			return i, at
		}
		record := (*[17]byte)(data[at : at+17])
		size := int(record[0]-0xa0) + extra
		if uint(size-1) >= 16 || int(record[size-1]) >= lastBelow || record[size] >= 0x80 {
			return i, at
		}
		k0, k1 := window(record[:], size)
		p := &probes[i]
		p.key[0], p.key[1], p.hash, p.value, p.size = k0, k1, mix(k0, k1, seeds), uint32(at+size), 1
		at += size + 1
	}
	return len(probes), at
}

// parseKey sets the key of p from the front of data, and returns the bytes it took.
func (t *table) parseKey(p *probe, data []byte) (int, error) {
	start := len(t.keys)
	keys, size, err := appendShortest(t.keys, data, true)
	if err != nil {
		return 0, badKey(data, err)
	}
	if t.buffer.Partitioned {
		partition, n, err := t.buffer.givenPartition(data[size:])
		if err != nil {
			return 0, badKey(data, err)
		}
		keys, size = abi.AppendInt(keys, int64(partition)), size+n
	}
	if n := len(keys) - start; n <= 16 {
		keys = append(keys, make([]byte, 16)...)
		p.key[0], p.key[1] = window(keys[start:], n)
		keys = keys[:start]
	} else {
		p.key = [2]uint64{longKey<<56 | maphash.Bytes(t.seed, keys[start:])>>8, signBit | span(start, n)}
	}
	t.keys, p.hash = keys, t.hash(&p.key)
	return size, nil
}

// appendShortest appends the one encoding that all equal keys share, and returns the key's size in src.
func appendShortest(dst, src []byte, outermost bool) ([]byte, int, error) {
	t, n, size := abi.Head(src)
	switch {
	case t == abi.Str:
		return abi.AppendStr(dst, src[size:size+int(n)]), size + int(n), nil
	case t == abi.Bin:
		return abi.AppendBin(dst, src[size:size+int(n)]), size + int(n), nil
	case t == abi.Int:
		return abi.AppendInt(dst, int64(n)), size, nil
	case t == abi.Float32 || t == abi.Float64:
		return abi.AppendFloat64(dst, math.Float64frombits(floatBits(abi.FloatValue(t, n)))), size, nil
	case t == abi.Nil || t == abi.Bool || t == abi.Uint:
		return append(dst, src[:size]...), size, nil
	case t == abi.Invalid:
		return dst, 0, abi.ErrMalformed
	case t != abi.Array || !outermost:
		return dst, 0, unorderable(t)
	}
	dst = abi.AppendArrayHead(dst, int(n))
	for range n {
		var field int
		var err error
		if dst, field, err = appendShortest(dst, src[size:], false); err != nil {
			return dst, 0, err
		}
		size += field
	}
	return dst, size, nil
}

// locate moves the hash of each probe on to a slot that is free or very likely holds its key. It goes in
// rounds of one step, without branches, so that the cache misses of a round overlap.
func locate(slots []slot, probes []probe) {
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
	end := start + valueSize(dst[start:])
	if t.buffer.Partitioned {
		end += valueSize(dst[end:])
	}
	return dst[:end]
}

// pass hands one record to the buffer.
func (t *table) pass(key *[2]uint64, value []byte) error {
	t.record = append(t.appendKey(t.record[:0], key), value...)
	_, err := t.buffer.addFirst(t.record, t.buffer.Partitioned)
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
		return nil
	}
	if t.useless() && t.bypass <= 0 {
		t.bypass = 16 * int64(t.taken)
	}
	for i := 0; i < len(t.slots) && err == nil; i++ {
		switch s := &t.slots[i]; {
		case s.state == 0:
		case t.buffer.Combiner != nil:
			err = t.flushList(s)
		default:
			err = t.flushNumber(s)
		}
	}
	if err == nil && t.buffer.Combiner != nil {
		err = t.combineQueued(t.passCombined)
	}
	clear(t.slots)
	t.count, t.taken, t.heapUsed = 0, 0, 0
	return err
}
