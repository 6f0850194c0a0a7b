package mr

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"reflect"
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

// encode writes the values of a chain. The common ones take no further call.
func (e *encoder) encode(s *step, base ref) {
	buffer, room, at := refToBytes(e.buffer), len(e.buffer)-slack, e.size
	for ; s != nil; s = s.next {
		if at <= room {
			from, to := base.add(s.offset), buffer.add(at)
			switch op := s.op; {
			case op <= opString:
				if text := *as[span](from); uint64(text.size-1) < 31 && text.start.crossesPage(32) == 0 {
					to.copyBehind(0xa0|byte(text.size), text.start)
					if text.size > 16 {
						to.add(17).store(text.start.load(16))
						to.add(25).store(text.start.load(24))
					}
					at += 1 + text.size
					continue
				}
			case op == opInt64:
				if n := *as[uint64](from); n < 0x80 {
					to.store(n)
					at++
					continue
				} else if n <= math.MaxUint32 {
					word, size := writeUint(n)
					to.store(word)
					at += size
					continue
				}
			case op <= opName:
				if s.mask != 0 {
					to.store(s.word)
					at += len(s.literal)
					continue
				}
			case op == opNone, op == opPointer && as[ref](from).isNil():
				to.storeByte(0xc0)
				at++
				continue
			case op == opFloat64:
				to.storeByte(0xcb)
				to.add(1).store(bits.ReverseBytes64(*as[uint64](from)))
				at += 9
				continue
			}
		}
		e.size = at
		e.encodeOne(s, base.add(s.offset))
		buffer, room, at = refToBytes(e.buffer), len(e.buffer)-slack, e.size
	}
	e.size = at
}

// encodeOne writes the value of any one step.
func (e *encoder) encodeOne(s *step, from ref) {
	b := e.reserve(0)
	switch s.op {
	case opText, opString:
		b = abi.AppendStr(e.reserve(as[span](from).size), *as[string](from))
	case opBytes:
		b = abi.AppendBin(e.reserve(as[span](from).size), *as[[]byte](from))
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
		if e.depth++; e.depth > abi.MaxDepth {
			e.fail(errTooDeep)
		}
		e.encodeContainer(s, from)
		e.depth--
		return
	}
	e.size = len(b)
}

var errTooDeep = errors.New("a value is nested more than 256 deep, or contains itself")

func (e *encoder) encodeContainer(s *step, from ref) {
	switch s.op {
	case opSlice:
		e.encodeItems(s, as[span](from).start, as[span](from).size)
	case opArray:
		e.encodeItems(s, from, s.typ.Len())
	case opMap:
		e.encodeMap(s, from.value(s.typ))
	case opPointer:
		if target := *as[ref](from); target.isNil() {
			e.size = len(abi.AppendNil(e.reserve(0)))
		} else {
			e.encode(s.item, target)
		}
	case opAny:
		value := reflect.ValueOf(*as[any](from))
		if !value.IsValid() {
			value = reflect.ValueOf(None{})
		}
		plan := e.dynamic.plan(subject{value.Type(), s.where, s.inKey})
		if err := e.dynamic.err; err != nil {
			e.dynamic = planner{}
			e.fail(err)
		}
		copied, place := newValue(value.Type())
		copied.Set(value)
		e.encode(plan, place)
	}
}

func (e *encoder) encodeItems(s *step, first ref, count int) {
	e.size = len(abi.AppendArrayHead(e.reserve(0), count))
	for i := range count {
		item := first.add(i * s.size)
		if s.item.op == opInt64 && *as[uint64](item)-0x80 <= math.MaxUint32-0x80 && e.size+slack <= len(e.buffer) {
			word, size := writeUint(*as[uint64](item))
			refToBytes(e.buffer).add(e.size).store(word)
			e.size += size
		} else {
			e.encode(s.item, item)
		}
	}
}

// encodeMap sorts the entries, so that results repeat.
func (e *encoder) encodeMap(s *step, m reflect.Value) {
	e.size = len(abi.AppendMapHead(e.reserve(0), m.Len()))
	start := e.size
	key, keyPlace := newValue(s.mapKey.typ)
	item, itemPlace := newValue(s.item.typ)
	// An entry sorts by its key's text, or else by its key's encoding.
	type entry struct{ start, keyStart, keyEnd, end int }
	entries := make([]entry, 0, m.Len())
	for each := m.MapRange(); each.Next(); {
		key.SetIterKey(each)
		item.SetIterValue(each)
		next := entry{start: e.size - start, keyStart: e.size - start}
		e.encode(s.mapKey, keyPlace)
		if t, _, size := abi.Head(e.buffer[start+next.start : e.size]); t == abi.Str {
			next.keyStart += size
		}
		next.keyEnd = e.size - start
		e.encode(s.item, itemPlace)
		next.end = e.size - start
		entries = append(entries, next)
	}
	unsorted := bytes.Clone(e.buffer[start:e.size])
	slices.SortFunc(entries, func(a, b entry) int {
		return bytes.Compare(unsorted[a.keyStart:a.keyEnd], unsorted[b.keyStart:b.keyEnd])
	})
	for _, each := range entries {
		start += copy(e.buffer[start:], unsorted[each.start:each.end])
	}
}
