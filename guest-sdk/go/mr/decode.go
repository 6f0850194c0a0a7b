package mr

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strconv"

	"github.com/mrhost/mrhost/abi"
)

// decoder reads msgpack from data[at:]. Data holds whole values and has slack behind it.
type decoder struct {
	data  []byte
	at    int
	depth int
	// shortTuples lets a tuple lack its last fields.
	shortTuples bool
	// fail does not return.
	fail func(error)
}

// peek returns the next eight bytes, the first one lowest.
func (d *decoder) peek() uint64 { return refToBytes(d.data).load(d.at) }

// decode reads the values of a chain. The common ones take no further call.
func (d *decoder) decode(s *step, base ref) {
	data, at := refToBytes(d.data), d.at
	for ; s != nil; s = s.next {
		from, to := data.add(at), base.add(s.offset)
		word := from.load(0)
		switch op := s.op; {
		case op <= opString:
			if startsWithStr(word) {
				head, size := readStrHead(word)
				if at += head + size; op == opText {
					*as[[]byte](to) = from.add(head).bytes(size)
				} else {
					*as[string](to) = string(from.add(head).bytes(size))
				}
				continue
			}
		case op == opInt64:
			if startsWithFixint(word) {
				*as[uint64](to) = word & 0x7f
				at++
				continue
			} else if startsWithUint(word) {
				n, size := readUint(word)
				*as[uint64](to) = n
				at += size
				continue
			}
		case op <= opName:
			if word&s.mask == s.word {
				at += len(s.literal)
				continue
			}
		case op == opFloat64 && word&0xff == 0xcb:
			*as[uint64](to) = bits.ReverseBytes64(from.load(1))
			at += 9
			continue
		case op == opPointer && word&0xff == 0xc0:
			*as[ref](to) = ref{}
			at++
			continue
		}
		d.at = at
		s = d.decodeOne(s, to)
		at = d.at
	}
	d.at = at
}

// decodeOne reads the value of any one step, in any encoding. It returns the last step it has covered.
func (d *decoder) decodeOne(s *step, to ref) *step {
	switch s.op {
	case opNone:
		d.raw()
		return s
	case opEncoded:
		*as[[]byte](to) = d.raw()
		return s
	case opName:
		if bytes.HasPrefix(d.data[d.at:], s.literal) {
			d.at += len(s.literal)
			return s
		}
		d.decodeFields(s.fields, to, len(s.fields))
		return s.last
	}
	start := d.at
	t, n, size := abi.Head(d.data[start:])
	d.at += size
	var ok bool
	switch {
	case s.op == opPointer || s.op == opAny || s.op == opStruct || t == abi.Array || t == abi.Map || t == abi.Nil:
		if d.depth++; d.depth > abi.MaxDepth {
			d.fail(errTooDeep)
		}
		ok = d.decodeContainer(s, to, start, t, int(n))
		d.depth--
	case t == abi.Str || t == abi.Bin:
		ok = storeBytes(s, to, d.take(int(n)))
	default:
		ok = storeScalar(s, to, t, n)
	}
	if !ok {
		d.fail(errors.New(s.where + " is " + describe(d.data[start:]) + ", which " + s.typ.String() + " cannot hold"))
	}
	if s.op == opStruct {
		return s.last
	}
	return s
}

func (d *decoder) take(n int) []byte {
	d.at += n
	return d.data[d.at-n : d.at : d.at]
}

func (d *decoder) raw() []byte { return d.take(abi.Size(d.data[d.at:])) }

func storeBytes(s *step, to ref, b []byte) bool {
	switch {
	case s.op == opText:
		*as[[]byte](to) = b
	case s.op == opString:
		*as[string](to) = string(b)
	case s.op == opBytes:
		*as[[]byte](to) = bytes.Clone(b)
	case s.op == opByteArray && len(b) == s.size:
		copy(to.bytes(s.size), b)
	default:
		return false
	}
	return true
}

func storeScalar(s *step, to ref, t abi.Type, n uint64) bool {
	spare := 64 - 8*min(s.size, 8)
	switch {
	case s.op == opBool && t == abi.Bool:
		*as[bool](to) = n == 1
	case (s.op == opInt64 || s.op == opInt) && t == abi.Int && int64(n)<<spare>>spare == int64(n),
		s.op == opUint && (t == abi.Uint || t == abi.Int && int64(n) >= 0) && n<<spare>>spare == n:
		to.storeInteger(s.size, n)
	case s.op == opFloat64 && t.IsNumber():
		*as[float64](to) = abi.FloatValue(t, n)
	case s.op == opFloat32 && t.IsNumber():
		wide := abi.FloatValue(t, n)
		*as[float32](to) = float32(wide)
		return math.IsInf(wide, 0) || !math.IsInf(float64(float32(wide)), 0)
	default:
		return false
	}
	return true
}

// describe names the first value in b for a message.
func describe(b []byte) string {
	const most = 40
	switch t, n, size := abi.Head(b); t {
	case abi.Int:
		return "the int " + strconv.FormatInt(int64(n), 10)
	case abi.Uint:
		return "the int " + strconv.FormatUint(n, 10)
	case abi.Str:
		if n > most {
			return "the str " + strconv.Quote(string(b[size:size+most])) + "..."
		}
		return "the str " + strconv.Quote(string(b[size:size+int(n)]))
	case abi.Bin:
		return "a bin of " + strconv.FormatUint(n, 10) + " bytes"
	case abi.Array:
		return "an array of " + strconv.FormatUint(n, 10)
	case abi.Ext:
		return "an ext"
	case abi.Nil:
		return "nil"
	default:
		return "a " + t.String()
	}
}
