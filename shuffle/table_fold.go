package shuffle

import (
	"math"

	"github.com/mrhost/mrhost/abi"
)

// Under a Fold, a slot's state is the abi.Type of the number that its value holds: Int, or
// Float32 or Float64 as the bits of a float64. What cannot be folded into it exactly (another
// type, a sum that overflows) pushes it out to the buffer, and is left to the final fold.
const noNumber = uint32(abi.Nil)

func (t *table) foldValues(probes []probe, data []byte) error {
	t.stats.CombineIn += int64(len(probes))
	for i := 0; i < len(probes); i++ {
		if t.buffer.Fold == Sum {
			if i += sumSmall(t.slots, probes[i:], data); i == len(probes) {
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

// sumSmall takes probes for as long as they add an int of one byte to a short key that is there already.
func sumSmall(slots []slot, probes []probe, data []byte) int {
	mask := uint64(len(slots) - 1)
	for i := range probes {
		p := &probes[i]
		s, value := &slots[p.hash&mask], uint64(data[p.value])
		// A sum far from overflow and a small value both have nothing left after these shifts.
		if (s.key[0]^p.key[0])|(s.key[1]^p.key[1])|uint64(s.state^uint32(abi.Int))|s.value>>62|value>>7 != 0 {
			return i
		}
		s.value += value
	}
	return len(probes)
}

func (t *table) foldValue(p *probe, value []byte) error {
	kind, n, _ := abi.Head(value)
	s := t.find(p)
	switch kind {
	case abi.Float32, abi.Float64:
		n = math.Float64bits(abi.FloatValue(kind, n))
	case abi.Int:
	default:
		if t.buffer.Fold == Sum && !kind.IsNumber() {
			return &KeyError{t.appendKey(nil, &p.key), notSummable(kind)}
		}
		if err := t.flushNumber(s); err != nil {
			return err
		}
		t.stats.CombineOut++
		return t.pass(&p.key, value)
	}
	if s.state == uint32(kind) {
		if folded, ok := t.buffer.Fold.numbers(kind, s.value, n); ok {
			s.value = folded
			return nil
		}
	}
	if s.state != 0 {
		if err := t.flushNumber(s); err != nil {
			return err
		}
	} else if ok, err := t.reserve(p.heapNeed()); ok {
		t.claim(s, p)
	} else if err != nil {
		return err
	} else {
		t.stats.CombineOut++
		return t.overflow(p, value)
	}
	s.state, s.value = uint32(kind), n
	return nil
}

// flushNumber moves the number in s, if it has one, to the buffer.
func (t *table) flushNumber(s *slot) error {
	if s.state == 0 || s.state == noNumber {
		return nil
	}
	var value [9]byte
	encoded := appendNumber(value[:0], abi.Type(s.state), s.value)
	s.state = noNumber
	t.stats.CombineOut++
	return t.pass(&s.key, encoded)
}
