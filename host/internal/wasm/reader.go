package wasm

import (
	"encoding/binary"
	"fmt"
	"math"
)

// reader consumes untrusted bytes. After the first fault it is empty and yields zeros, so callers
// check err once at the end.
type reader struct {
	data []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.data = nil
}

func (r *reader) malformed(format string, args ...any) {
	r.fail(fmt.Errorf("the module is malformed (%s): build it again", fmt.Sprintf(format, args...)))
}

func (r *reader) unsupported(format string, args ...any) {
	r.fail(fmt.Errorf("the module uses %s, which the sandbox does not run: build it for plain WebAssembly 2.0", fmt.Sprintf(format, args...)))
}

// within reports whether n things are allowed, and fails if not.
func (r *reader) within(n, limit uint64, things string) bool {
	if n > limit {
		r.fail(fmt.Errorf("the module has %d %s, and the limit is %d: build a smaller one", n, things, limit))
	}
	return r.err == nil
}

func (r *reader) bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)) {
		r.malformed("it is cut short")
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte {
	if len(r.data) == 0 {
		r.malformed("it is cut short")
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

// fixed reads a little-endian integer of n bytes.
func (r *reader) fixed(n uint32) int64 {
	var b [8]byte
	copy(b[:], r.bytes(n))
	return int64(binary.LittleEndian.Uint64(b[:]))
}

func (r *reader) u32() uint32 {
	v, n := binary.Uvarint(r.data)
	switch {
	case n == 0:
		r.malformed("it is cut short")
	case n < 0 || n > 5 || v > math.MaxUint32:
		r.malformed("an integer is too long")
	default:
		r.data = r.data[n:]
		return uint32(v)
	}
	return 0
}

// signed reads a signed LEB128 integer that fits in the given number of bits.
func (r *reader) signed(bits int) int64 {
	var v int64
	for shift := 0; shift < bits; shift += 7 {
		b := r.byte()
		v |= int64(b&0x7f) << shift
		if b&0x80 != 0 {
			continue
		}
		if unused := 64 - shift - 7; unused > 0 {
			v = v << unused >> unused
		} else if b != 0 && b != 0x7f {
			break
		}
		if v<<(64-bits)>>(64-bits) != v {
			break
		}
		return v
	}
	r.malformed("an integer is too long")
	return 0
}

// count reads the length of a vector whose items take a byte or more.
func (r *reader) count(limit uint64, things string) uint32 {
	n := r.u32()
	if r.within(uint64(n), limit, things) && uint64(n) > uint64(len(r.data)) {
		r.malformed("it is cut short")
	}
	if r.err != nil {
		return 0
	}
	return n
}

// index reads an index into n things.
func (r *reader) index(n int, thing string) uint32 {
	i := r.u32()
	if uint64(i) >= uint64(n) {
		r.malformed("it names %s %d, but has %d", thing, i, n)
		return 0
	}
	return i
}

func (r *reader) name() string {
	return string(r.bytes(r.count(maxName, "bytes in a name")))
}

func (r *reader) valueType() ValueType {
	t := ValueType(r.byte())
	if valueTypeNames[t] == "" {
		r.refuseType(byte(t))
	}
	return t
}

// vector reads a counted list, stopping at the first fault.
func vector[T any](r *reader, limit uint64, things string, item func() T) []T {
	n := r.count(limit, things)
	items := make([]T, 0, n)
	for ; n > 0 && r.err == nil; n-- {
		items = append(items, item())
	}
	return items
}
