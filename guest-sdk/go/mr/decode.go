package mr

import (
	"errors"
	"math"
	"strconv"

	"github.com/mrhost/mrhost/abi"
)

// decoder reads msgpack from data[at:] into values that are zero. Data holds whole values and has slack behind it.
type decoder struct {
	data  []byte
	at    int
	depth int
	// borrowBelow is the first op whose values are copied. Those below it point into data.
	borrowBelow op
	// words is a block of zeros, of which the first spareWords are free for the targets of pointers and the items of short slices.
	words                 ref
	spareWords, blockSize int
	// shortTuples lets a tuple lack its last fields.
	shortTuples bool
	// fail does not return.
	fail func(error)
}

// The values of decoder.borrowBelow.
const (
	borrowNone = opText
	borrowText = opString
	borrowAll  = opString + 1
)

// peek returns the next eight bytes, the first one lowest.
func (d *decoder) peek() uint64 { return refToBytes(d.data).load(d.at) }

// decode reads the values of a chain.
func (d *decoder) decode(s *step, base ref) {
	for s = d.decodeCommon(s, base); s != nil; s = d.decodeCommon(s.next, base) {
		if s.op != opTime || !d.decodeUTC(s, base.add(s.offset)) {
			s = d.decodeOne(s, base.add(s.offset))
		}
	}
}

// decodeCommon reads values while they have the commonest forms, and returns the first step that it leaves.
// It makes no call, so its variables stay in registers.
//
//go:nosplit
func (d *decoder) decodeCommon(s *step, base ref) *step {
	from := refToBytes(d.data).add(d.at)
	for ; s != nil; s = s.next {
		to, op, word := base.add(s.offset), uint64(s.op), from.load(0)
		if op <= uint64(opString) {
			if op >= uint64(d.borrowBelow) || !startsWithStr(word) {
				break
			}
			head, size := readStrHead(word)
			to.pointAtFrame(from.add(head), size)
			if from = from.add(head + size); op == uint64(opText) {
				*as[int](to.add(int(sizeOf[span]()))) = size
			}
			continue
		}
		if op-uint64(opStruct) <= uint64(opName-opStruct) {
			if word&s.mask != s.word && (uint(len(s.literal)-9) > 7 || word != s.head || from.load(len(s.literal)-8) != s.tail) {
				break
			}
			from = from.add(len(s.literal))
			continue
		}
		if op == uint64(opPointer) {
			if word&0xff == msgpackNil {
				to.pointAt(ref{})
				from = from.add(1)
				continue
			}
			if item := s.item.op; item != opInt64 && item != opFloat64 && item != opBool || d.spareWords == 0 {
				break
			}
			d.spareWords--
			to.pointAt(d.words.add(8 * d.spareWords))
			to, op = *as[ref](to), uint64(s.item.op)
		}
		n, size := word&0x7f, 1
		if word&0x80 != 0 {
			if startsWithUint(word) {
				n, size = readUint(word)
			} else if op == uint64(opFloat64) && word&0xff == 0xcb || op == uint64(opInt64) && word&0x80ff == 0xcf {
				*as[uint64](to) = swap32(word>>8)<<32 | swap32(from.load(5))
				from = from.add(9)
				continue
			} else if op == uint64(opBool) && word&0xfe == 0xc2 {
				*as[bool](to) = word&1 == 1
				from = from.add(1)
				continue
			} else {
				break
			}
		}
		if op == uint64(opInt64) {
			*as[uint64](to) = n
		} else if op-uint64(opInt) > uint64(opUint-opInt) || s.size < 4 || n > math.MaxInt32 {
			break
		} else if s.size == 4 {
			*as[uint32](to) = uint32(n)
		} else {
			*as[uint64](to) = n
		}
		from = from.add(size)
	}
	d.at = from.distanceFrom(refToBytes(d.data))
	return s
}

// decodeOne reads the value of any one step, in any encoding. It returns the last step it has covered.
func (d *decoder) decodeOne(s *step, to ref) *step {
	start := d.at
	t, n, size := abi.Head(d.data[start:])
	var ok bool
	switch {
	case s.op == opNone:
		d.raw()
		return s
	case s.op == opEncoded:
		*as[[]byte](to) = d.raw()
		return s
	case !s.isBasic() || t == abi.Str && s.readsOtherText():
		return composite.decode(d, s, to)
	case t == abi.Str || t == abi.Bin:
		d.at += size
		ok = d.storeBytes(s, to, d.take(int(n)))
	case t == abi.Ext:
		digits, _ := abi.Decimal(d.raw())
		ok = storeDigits(s, to, digits) || s.isStr() && isDecimal(digits) && d.storeBytes(s, to, digits)
	case t == abi.Array && (s.op == opBytes || s.op == opByteArray):
		// This is how serde writes a Vec<u8>.
		d.at += size
		b, item := make([]byte, n), step{op: opUint, size: 1, subject: subject{typ: s.typ.Elem(), where: "an item of " + s.where}}
		for i := range b {
			d.decode(&item, refTo(&b[i]))
		}
		ok = d.storeBytes(s, to, b)
	default:
		d.at += size
		ok = t == abi.Nil && storeNil(s, to) || storeScalar(s, to, t, n)
	}
	if !ok {
		d.mismatch(s, d.data[start:], "")
	}
	return s
}

// mismatch fails for a value that does not fit its step. A reason starts with a colon.
func (d *decoder) mismatch(s *step, value []byte, reason string) {
	d.fail(errors.New(s.where + " is " + describe(value) + ", which " + s.typ.String() + " cannot hold" + reason))
}

func (d *decoder) take(n int) []byte {
	d.at += n
	return d.data[d.at-n : d.at : d.at]
}

// raw passes any value, and returns its encoding.
func (d *decoder) raw() []byte {
	word := d.peek()
	size := scalarSize(word)
	if startsWithStr(word) {
		head, length := readStrHead(word)
		size = head + length
	} else if size == 0 {
		size = abi.Size(d.data[d.at:])
	}
	return d.take(size)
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
	case abi.Float32, abi.Float64:
		return "the float " + abi.Number{Float: abi.FloatValue(t, n), IsFloat: true}.String()
	case abi.Ext:
		if digits, ok := abi.Decimal(b); ok {
			return "the decimal " + string(digits[:min(len(digits), 2*most)])
		}
		return "an ext"
	case abi.Nil:
		return "nil"
	default:
		return "a " + t.String()
	}
}
