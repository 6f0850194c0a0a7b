package shuffle

import (
	"fmt"
	"slices"

	"github.com/mrhost/mrhost/abi"
)

// Combiner turns each group into one value.
type Combiner interface {
	// Combine returns one msgpack value for each group, end to end, valid until the next call.
	// No group is left open.
	Combine(groups abi.Batch) ([]byte, error)
}

// Under a Combiner, a slot's value is a span of the heap that lists the key's values, each
// behind abi.MarkSameKey, ready to be sent. Its state counts them, and room is the list's capacity.
const (
	firstList = 8
	// A full list of this many bytes and values is combined at once, which keeps hot keys small.
	longList     = 2 << 10
	longListSize = 8
)

// listState is the groups that wait for the combiner, and their slots.
type listState struct {
	groups []byte
	slots  []*slot
}

func (t *table) appendValues(probes []probe, data []byte) error {
	t.locate(probes)
	for i := range probes {
		p := &probes[i]
		s := &t.slots[p.hash&uint64(len(t.slots)-1)]
		if (s.key[0]^p.key[0])|(s.key[1]^p.key[1]) != 0 || s.state == 0 {
			s = t.find(p)
		}
		if uint32(s.value)+p.size >= s.room {
			ok, err := t.growList(s, p)
			if err == nil && !ok {
				if err = t.overflow(p, data[p.value:p.value+p.size]); err == nil {
					continue
				}
			}
			if err != nil {
				return err
			}
		}
		end := t.heap[s.value>>32+uint64(uint32(s.value)):]
		end[0], end[1] = abi.MarkSameKey, data[p.value]
		if p.size > 1 {
			copy(end[1:], data[p.value:p.value+p.size])
		}
		s.value += uint64(p.size) + 1
		s.state++
	}
	return nil
}

// growList makes room in s for p's value, and reports whether the heap allowed it.
func (t *table) growList(s *slot, p *probe) (ok bool, err error) {
	size := int(uint32(s.value))
	combined := size >= longList && s.state >= longListSize
	if combined {
		t.queue(s)
		err := t.combineQueued(func(_ *slot, value []byte) error {
			t.record = append(append(t.record[:0], abi.MarkSameKey), value...)
			return nil
		})
		if err != nil {
			return false, err
		}
		size = len(t.record)
	}
	start := int(s.value >> 32)
	if room := max(2*size+int(p.size)+1, firstList); room > int(s.room) {
		if ok, err := t.reserve(room + p.heapNeed()); !ok {
			return false, err
		}
		if s.state == 0 {
			t.claim(s, p)
		}
		start, s.room = t.heapUsed, uint32(room)
		t.heapUsed += room
	}
	if combined {
		copy(t.heap[start:], t.record)
		s.state = 1
	} else {
		copy(t.heap[start:], spanOf(t.heap, s.value))
	}
	s.value = span(start, size)
	return true, nil
}

// queue adds the list in s to the groups that wait.
func (t *table) queue(s *slot) {
	groups := append(t.lists.groups, abi.MarkNewGroup)
	start := len(groups)
	groups = t.appendKey(groups, &s.key)
	if t.buffer.given {
		groups = groups[:start+abi.Size(groups[start:])]
	}
	t.lists.groups = append(groups, spanOf(t.heap, s.value)[1:]...)
	t.lists.slots = append(t.lists.slots, s)
	t.stats.CombineIn += int64(s.state)
}

// combineQueued runs the combiner, and gives each slot's result to take.
func (t *table) combineQueued(take func(s *slot, value []byte) error) error {
	groups, slots := t.lists.groups, t.lists.slots
	if len(slots) == 0 {
		return nil
	}
	t.lists = listState{groups[:0], slots[:0]}
	t.stats.CombineOut += int64(len(slots))
	values, err := t.buffer.Combiner.Combine(abi.Batch{Data: groups, Count: len(slots)})
	for i := 0; i < len(slots) && err == nil; i++ {
		size := valueSize(values)
		if size == 0 {
			return fmt.Errorf("the combiner gave %d whole values for %d groups", i, len(slots))
		}
		err = take(slots[i], values[:size])
		values = values[size:]
	}
	if err == nil && len(values) > 0 {
		return fmt.Errorf("the combiner gave more than %d values for %[1]d groups", len(slots))
	}
	return err
}

func (t *table) passCombined(s *slot, value []byte) error { return t.pass(&s.key, value) }

// flushLists empties every slot. Those that are queued stay in place until they are combined.
func (t *table) flushLists() error {
	used := pack(t.slots, t.slots)
	defer clear(used)
	for some := range slices.Chunk(used, maxProbes) {
		t.prefetchLongKeys(some)
		for i := range some {
			if err := t.flushList(&some[i]); err != nil {
				return err
			}
		}
	}
	return t.combineQueued(t.passCombined)
}

func (t *table) flushList(s *slot) error {
	if s.state == 1 {
		return t.pass(&s.key, spanOf(t.heap, s.value)[1:])
	}
	t.queue(s)
	if len(t.lists.groups) < abi.BatchSize {
		return nil
	}
	return t.combineQueued(t.passCombined)
}
