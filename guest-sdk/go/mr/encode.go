package mr

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/mrhost/mrhost/abi"
)

// encoder writes msgpack to buffer[:size]. It moves an index, not a slice, to spare the write barrier.
type encoder struct {
	buffer []byte
	size   int
	depth  int
	// fail does not return.
	fail func(error)
	// dynamic plans the types found in an any.
	dynamic planner
}

// reserve makes room for n bytes and the slack, and returns what is written so far.
func (e *encoder) reserve(n int) []byte {
	if e.size+n+slack > len(e.buffer) {
		e.grow(n)
	}
	return e.buffer[:e.size]
}

func (e *encoder) grow(n int) {
	e.buffer = slices.Grow(e.buffer[:e.size], n+2*slack)
	e.buffer = e.buffer[:cap(e.buffer)]
}

func (e *encoder) put(b []byte) { e.size = len(append(e.reserve(len(b)), b...)) }

func (e *encoder) putNil() { e.size = len(abi.AppendNil(e.reserve(0))) }

// encode writes the values of a chain.
func (e *encoder) encode(s *step, base ref) {
	for s = e.encodeCommon(s, base); s != nil; s = e.encodeCommon(s.next, base) {
		e.reserve(0)
		e.size += s.lead.writeTo(refToBytes(e.buffer).add(e.size))
		e.encodeOne(s, base.add(s.offset))
	}
}

// encodeCommon writes values while they have the commonest forms, and returns the first step that it leaves.
// It makes no call, so its variables stay in registers.
//
//go:nosplit
func (e *encoder) encodeCommon(s *step, base ref) *step {
	to, last := refToBytes(e.buffer).add(e.size), refToBytes(e.buffer).address()+int64(len(e.buffer)-slack-maxLead)
	for ; s != nil && to.address() <= last; s = s.next {
		from, op, value := base.add(s.offset), s.op, to
		if s.lead.size > 0 {
			value = to.add(s.lead.writeTo(to))
		}
		if op <= opString {
			text := *as[span](from)
			if uint64(text.size-1) >= 31 || !text.start.withinPage(32) {
				break
			}
			value.copyBehind(byte(0xa0+text.size), text.start)
			if text.size > 16 {
				third, fourth := text.start.load(16), text.start.load(24)
				value.add(17).storeTwo(third, fourth)
			}
			to = value.add(1 + text.size)
		} else if op == opInt64 {
			number := *as[uint64](from)
			if number>>32 != 0 {
				break
			}
			word, size := writeNatural(number)
			value.store(word)
			to = value.add(size)
		} else if op == opNone || op == opPointer && as[ref](from).isNil() {
			value.storeByte(msgpackNil)
			to = value.add(1)
		} else if (op == opStruct || op == opName) && s.mask != 0 {
			value.store(s.word)
			to = value.add(len(s.literal))
		} else if op == opFloat64 {
			value.storeByte(0xcb)
			value.add(1).store(bits.ReverseBytes64(*as[uint64](from)))
			to = value.add(9)
		} else {
			break
		}
	}
	e.size = to.distanceFrom(refToBytes(e.buffer))
	return s
}

// lead is the heads and names that come before a value, if they have been joined to its step.
type lead struct {
	words [2]uint64
	size  int
}

const maxLead = 16

// writeTo writes all maxLead bytes, and returns how many of them count.
func (l *lead) writeTo(to ref) int {
	size := l.size
	to.storeTwo(l.words[0], l.words[1])
	return size
}

// joinLeads takes the short heads and names out of a chain that is only written, and gives them to the steps after them.
func joinLeads(first *step) *step {
	var pending []byte
	for link := &first; *link != nil; {
		s := *link
		if (s.op == opStruct || s.op == opName) && s.next != nil && len(pending)+len(s.literal) <= maxLead {
			pending, *link = append(pending, s.literal...), s.next
			continue
		}
		padded := refToBytes(append(pending, make([]byte, maxLead)...))
		s.lead, pending, link = lead{[2]uint64{padded.load(0), padded.load(8)}, len(pending)}, nil, &s.next
	}
	return first
}

// encodeOne writes the value of any one step.
func (e *encoder) encodeOne(s *step, from ref) {
	b := e.reserve(0)
	switch s.op {
	case opText, opString:
		b = abi.AppendStr(e.reserve(as[span](from).size), *as[string](from))
	case opBytes:
		if s.rules == jsonRules && as[ref](from).isNil() {
			b = abi.AppendNil(b)
		} else {
			b = abi.AppendBin(e.reserve(as[span](from).size), *as[[]byte](from))
		}
	case opByteArray:
		b = abi.AppendBin(e.reserve(s.size), from.bytes(s.size))
	case opEncoded:
		b = append(e.reserve(as[span](from).size), *as[[]byte](from)...)
	case opStruct, opName:
		b = append(e.reserve(len(s.literal)), s.literal...)
	case opNone:
		b = abi.AppendNil(b)
	case opBool:
		b = abi.AppendBool(b, *as[bool](from))
	case opInt64, opInt:
		spare := 64 - 8*s.size
		b = abi.AppendInt(b, int64(from.loadInteger(s.size))<<spare>>spare)
	case opUint:
		b = abi.AppendUint(b, from.loadInteger(s.size))
	case opFloat32:
		b = abi.AppendFloat32(b, *as[float32](from))
	case opFloat64:
		b = abi.AppendFloat64(b, *as[float64](from))
	default:
		composite.encode(e, s, from)
		return
	}
	e.size = len(b)
}

var errTooDeep = errors.New("a value is nested more than 256 deep, or contains itself")
