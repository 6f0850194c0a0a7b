package shuffle

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/mrhost/mrhost/abi"
)

// Under a Fold, a slot holds a partial: its state is the kind, its value the bits and its room the scale.
// A sum of tuples has the state Array instead, and its value is a span of the heap with a partial for each field.
// A value that cannot be folded into the slot exactly (another type, a sum that overflows) pushes what is
// there out to the buffer, and the merge folds the two.
const (
	// emptied is the state of a slot that has a key, but whose partial has gone to the buffer.
	emptied = 0xff
	// partialSize is what a partial takes in the heap: its bits, kind and scale.
	partialSize = 10
)

func (s *slot) partial() partial { return partial{s.value, abi.Type(s.state), uint8(s.room)} }

func (s *slot) setPartial(p partial) {
	s.value, s.state, s.room = p.bits, uint32(p.kind), uint32(p.scale)
}

func loadPartial(b []byte) partial {
	return partial{binary.LittleEndian.Uint64(b), abi.Type(b[8]), b[9]}
}

func storePartials(b []byte, fields []partial) {
	for i, p := range fields {
		cell := b[i*partialSize:][:partialSize]
		binary.LittleEndian.PutUint64(cell, p.bits)
		cell[8], cell[9] = byte(p.kind), p.scale
	}
}

func (t *table) foldValues(probes []probe, data []byte) error {
	t.locate(probes)
	for i := 0; i < len(probes); i++ {
		if t.buffer.Fold == Sum {
			i += t.sumAmounts(probes[i:], data)
			if i == len(probes) {
				break
			}
		}
		p := &probes[i]
		if err := t.foldValue(p, data[p.value:p.value+p.size]); err != nil {
			return err
		}
	}
	return nil
}

// sumAmounts takes probes for as long as they bring an unsigned int of up to 32 bits to a short key, new or not, or to a known long one.
// The int's width follows the data, so it is read without a branch.
func (t *table) sumAmounts(probes []probe, data []byte) int {
	slots := t.slots
	mask := uint64(len(slots) - 1)
	for i := range probes {
		p := &probes[i]
		if int(p.value)+8 > len(data) {
			return i
		}
		word := binary.BigEndian.Uint64(data[p.value:])
		tagged := word >> 63
		if tagged*(word>>56-0xcc) > 2 {
			return i
		}
		n := word << (8 * tagged) >> ((64 - 8*(uint64(p.size)-tagged)) & 63)
		switch s := &slots[p.hash&mask]; {
		case (s.key[0]^p.key[0])|(s.key[1]^p.key[1])|uint64(s.state^uint32(abi.Int))|s.value>>62 == 0:
			s.value += n
		case p.key[0]>>56 == longKey:
			if s.key[0] != p.key[0] || s.state != uint32(abi.Int) || s.value>>62 != 0 || !sameLongKey(spanOf(t.heap, s.key[1]), spanOf(t.keys, p.key[1])) {
				return i
			}
			s.value += n
		case s.state == 0:
			*s = slot{key: p.key, value: n, state: uint32(abi.Int)}
			t.count++
		default:
			return i
		}
	}
	return len(probes)
}

// sameLongKey compares keys of over 16 bytes. For the usual ones it has no branch on the length.
func sameLongKey(a, b []byte) bool {
	if len(a) != len(b) || len(a) > 48 {
		return bytes.Equal(a, b)
	}
	differ := func(at int) uint64 {
		x, y := (*[16]byte)(a[at:]), (*[16]byte)(b[at:])
		return binary.LittleEndian.Uint64(x[:]) ^ binary.LittleEndian.Uint64(y[:]) | (binary.LittleEndian.Uint64(x[8:]) ^ binary.LittleEndian.Uint64(y[8:]))
	}
	return differ(0)|differ(len(a)/2-8)|differ(len(a)-16) == 0
}

func (t *table) foldValue(p *probe, value []byte) error {
	s := t.find(p)
	// The commonest cases skip the general steps.
	switch kind, n, _ := abi.Head(value); {
	case s.state == 0 && kind == abi.Int && p.heapNeed() == 0:
		t.claim(s, p)
		s.setPartial(partial{bits: n, kind: kind})
		return nil
	case s.state != uint32(kind) || t.buffer.Fold != Sum:
	case kind == abi.Int && !overflows(int64(s.value), int64(n)):
		s.value += n
		return nil
	case kind == abi.Float64:
		s.value = addFloats(s.value, n)
		return nil
	}
	next, size := readPartial(value)
	switch {
	case size > 0:
	case t.buffer.Fold == Sum && next.kind == abi.Array:
		return t.sumTuple(s, p, value)
	case t.buffer.Fold == Sum && next.kind != abi.Uint && next.kind != abi.Ext:
		return badKey(t.appendKey(nil, &p.key), notSummable(next.kind))
	default:
		return t.leaveToMerge(s, p, value)
	}
	switch {
	case s.state != 0 && next.kind == abi.Nil:
		return nil
	case s.state != 0 && s.state != emptied && s.state != uint32(abi.Array):
		if folded, ok := t.buffer.Fold.partials(s.partial(), next); ok {
			s.setPartial(folded)
			return nil
		}
	}
	vacated, err := t.vacate(s, p, value, 0)
	if vacated {
		s.setPartial(next)
	}
	return err
}

func (t *table) sumTuple(s *slot, p *probe, value []byte) error {
	if !t.readFields(value) {
		return t.leaveToMerge(s, p, value)
	}
	size := len(t.fields) * partialSize
	if s.state == uint32(abi.Array) && int(uint32(s.value)) == size {
		cells := spanOf(t.heap, s.value)
		for i, next := range t.fields {
			folded, ok := Sum.partials(loadPartial(cells[i*partialSize:]), next)
			if !ok {
				return t.leaveToMerge(s, p, value)
			}
			t.fields[i] = folded
		}
		storePartials(cells, t.fields)
		return nil
	}
	vacated, err := t.vacate(s, p, value, size)
	if vacated {
		s.state, s.value = uint32(abi.Array), span(t.heapUsed, size)
		storePartials(t.heap[t.heapUsed:], t.fields)
		t.heapUsed += size
	}
	return err
}

// readFields sets t.fields from a tuple, and reports whether partials can hold all of it.
func (t *table) readFields(tuple []byte) bool {
	count, at := tupleHead(tuple)
	if count > MaxSumFields {
		return false
	}
	t.fields = t.fields[:0]
	for range count {
		field, size := readPartial(tuple[at:])
		if size == 0 {
			return false
		}
		t.fields, at = append(t.fields, field), at+size
	}
	return true
}

// vacate readies s to take p's value, with size more bytes free in the heap.
// If the heap has no room, the value goes to the buffer instead, and vacate returns false.
func (t *table) vacate(s *slot, p *probe, value []byte, size int) (bool, error) {
	if s.state == 0 {
		size += p.heapNeed()
	}
	ok, err := t.reserve(size)
	switch {
	case err != nil:
		return false, err
	case !ok:
		t.stats.CombineOut++
		return false, t.overflow(p, value)
	case s.state == 0:
		t.claim(s, p)
		return true, nil
	}
	return true, t.flushPartial(s)
}

// leaveToMerge sends a value to the buffer, after what its slot has folded so far.
func (t *table) leaveToMerge(s *slot, p *probe, value []byte) error {
	if err := t.flushPartial(s); err != nil {
		return err
	}
	t.stats.CombineOut++
	return t.pass(&p.key, value)
}

// flushPartials empties every slot, a few at a time, so that a large table passes through the cache only once.
func (t *table) flushPartials() error {
	var used [maxProbes]slot
	for some := range slices.Chunk(t.slots, maxProbes) {
		if err := t.flushSome(pack(used[:], some)); err != nil {
			return err
		}
	}
	return nil
}

// flushSome first takes the slots of a short str and a small int, without a branch. Meanwhile the others' long keys arrive.
func (t *table) flushSome(slots []slot) error {
	t.prefetchLongKeys(slots)
	const shortRecord = 16 + 1
	var others [maxProbes]uint8
	at, count := len(t.passed), 0
	passed := slices.Grow(t.passed, len(slots)*shortRecord)[:at+len(slots)*shortRecord]
	var given uint64
	if t.buffer.given {
		given = 1
	}
	for i := range slots {
		s, record := &slots[i], (*[shortRecord]byte)(passed[at:])
		size := s.key[0]>>56&0x0f + 1
		binary.BigEndian.PutUint64(record[:], s.key[0])
		binary.BigEndian.PutUint64(record[8:], s.key[1])
		record[size] = byte(s.value)
		unusual := s.key[0]>>60 ^ 0xa | uint64(s.state^uint32(abi.Int)) | s.value>>7 | given
		isOther := int((unusual | -unusual) >> 63)
		others[uint8(count)] = uint8(i)
		at, count = at+int(size+1)&(isOther-1), count+isOther
	}
	t.passed = passed[:at]
	t.stats.CombineOut += int64(len(slots) - count)
	for _, i := range others[:count] {
		if err := t.flushPartial(&slots[i]); err != nil {
			return err
		}
	}
	return t.deliverIfFull()
}

// flushPartial moves what s has folded, if anything, to the buffer.
func (t *table) flushPartial(s *slot) error {
	switch s.state {
	case 0, emptied:
		return nil
	case uint32(abi.Int):
		t.passed = abi.AppendInt(t.appendKey(t.passed, &s.key), int64(s.value))
		s.state = emptied
		t.stats.CombineOut++
		return t.deliverIfFull()
	case uint32(abi.Array):
		cells := spanOf(t.heap, s.value)
		t.value = abi.AppendArrayHead(t.value[:0], len(cells)/partialSize)
		for cell := range slices.Chunk(cells, partialSize) {
			t.value = loadPartial(cell).appendMsgpack(t.value)
		}
	default:
		t.value = s.partial().appendMsgpack(t.value[:0])
	}
	s.state = emptied
	t.stats.CombineOut++
	return t.pass(&s.key, t.value)
}
