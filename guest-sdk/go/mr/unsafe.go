package mr

// This file holds all of the SDK's use of package unsafe. In wasm, Go pays dearly for every
// call and bounds check, so the codec and Text reach memory through the helpers here. They rest on:
//
//   - A step's offset and op come from the reflect.Type of the value that it is run on.
//   - Frames hold whole msgpack values, and every frame's buffer has slack bytes behind it.
//   - The bytes of a frame that was handed to the guest are never written again, so strings may point at them.
//   - A wide load from the guest's own text may pass its ends, but never leaves a page that the
//     text touches, so it cannot fault or pass the end of linear memory. The excess is ignored.
//
// The fuzz targets check the codec against another msgpack library, and Text against package bytes.

import (
	"encoding/binary"
	"reflect"
	"strings"
	"unsafe"
)

// slack is the room behind the data in a buffer, for wide loads and stores.
const slack = 48

// page divides the page size of every platform.
const page = 4096

// wasmPage is the unit in which a guest's memory grows.
const wasmPage = 64 << 10

// ref is the place of a value.
type ref struct{ p unsafe.Pointer }

// span is how a string or a slice starts in memory.
type span struct {
	start ref
	size  int
}

func refTo[T any](p *T) ref   { return ref{unsafe.Pointer(p)} }
func refToBytes(b []byte) ref { return ref{unsafe.Pointer(unsafe.SliceData(b))} }
func as[T any](r ref) *T      { return (*T)(r.p) }

// cast returns the first bytes of v as a To, which must not be larger.
func cast[To, From any](v From) To { return *(*To)(unsafe.Pointer(&v)) }

// lastWord points at the last eight bytes of v, which must have that many.
func lastWord[T any](v *T) *uint64 {
	return (*uint64)(unsafe.Add(unsafe.Pointer(v), unsafe.Sizeof(*v)-8))
}

// lastWordOf takes a copy, so that the caller's variable may stay in registers.
func lastWordOf[T any](v T) uint64 { return *lastWord(&v) }

// isTextSize reports whether a value of that size could be a string or a Text.
func isTextSize(size uintptr) bool { return size == unsafe.Sizeof("") || size == unsafe.Sizeof(Text{}) }

func sizeOf[T any]() uintptr { return unsafe.Sizeof(*(*T)(nil)) }

// addressOf is meaningful only in wasm, whose addresses have 32 bits.
func addressOf(p *uint32) uint32 { return uint32(uintptr(unsafe.Pointer(p))) }

func (r ref) isNil() bool   { return r.p == nil }
func (r ref) add(n int) ref { return ref{unsafe.Add(r.p, n)} }

// address is for comparing places in the heap, which never move.
func (r ref) address() int64 { return int64(uintptr(r.p)) }

func (r ref) distanceFrom(start ref) int { return int(uintptr(r.p) - uintptr(start.p)) }

// pointAt stores a pointer without a write barrier, which is a call and so would drive a loop's variables out of
// their registers. The decoder must hold the target itself, and what r pointed at before must never be read from r again.
func (r ref) pointAt(target ref) { *as[uintptr](r) = uintptr(target.p) }

// pointAtFrame is pointAt for a span of the decoder's data.
func (r ref) pointAtFrame(start ref, size int) {
	words := as[[2]uintptr](r)
	words[0], words[1] = uintptr(start.p), uintptr(size)
}

// skew is how far r lies past a multiple of n, a small power of two.
// The n bytes from such a multiple lie within one page.
func (r ref) skew(n uintptr) int { return int(uintptr(r.p) & (n - 1)) }

// withinPage reports whether the n bytes at r lie within one page.
func (r ref) withinPage(n int) bool {
	if native {
		return r.skew(page) <= page-n
	}
	return r.skew(wasmPage) <= wasmPage-n
}

// load reads the eight bytes at an offset, the first one lowest.
//
//go:nocheckptr
//go:norace
func (r ref) load(offset int) uint64 {
	if native {
		b := *(*[8]byte)(unsafe.Add(r.p, offset))
		return binary.LittleEndian.Uint64(b[:])
	}
	return *(*uint64)(unsafe.Add(r.p, offset))
}

// store writes eight bytes, the lowest one first.
func (r ref) store(word uint64) {
	if native {
		binary.LittleEndian.PutUint64((*[8]byte)(r.p)[:], word)
	} else {
		*(*uint64)(r.p) = word
	}
}

// storeTwo is two stores in a row. To one address, they share a bounds check.
func (r ref) storeTwo(first, second uint64) {
	if native {
		r.store(first)
		r.add(8).store(second)
		return
	}
	words := (*[2]uint64)(r.p)
	words[1], words[0] = second, first
}

func (r ref) storeByte(b byte) { *(*byte)(r.p) = b }

// copyBehind writes head and then the sixteen bytes at from.
func (r ref) copyBehind(head byte, from ref) {
	low, high := from.load(0), from.load(8)
	r.storeByte(head)
	r.add(1).storeTwo(low, high)
}

// bytes returns the n bytes at r, with no capacity beyond them.
func (r ref) bytes(n int) []byte {
	header := struct {
		data     unsafe.Pointer
		len, cap int
	}{r.p, n, n}
	return *(*[]byte)(unsafe.Pointer(&header))
}

// loadInteger reads an integer of size bytes, without its sign.
func (r ref) loadInteger(size int) uint64 {
	switch size {
	case 1:
		return uint64(*(*uint8)(r.p))
	case 2:
		return uint64(*(*uint16)(r.p))
	case 4:
		return uint64(*(*uint32)(r.p))
	default:
		return *(*uint64)(r.p)
	}
}

func (r ref) storeInteger(size int, n uint64) {
	switch size {
	case 1:
		*(*uint8)(r.p) = uint8(n)
	case 2:
		*(*uint16)(r.p) = uint16(n)
	case 4:
		*(*uint32)(r.p) = uint32(n)
	default:
		*(*uint64)(r.p) = n
	}
}

// on returns an interface value like the given one, which holds a pointer, with r as that pointer.
func on[I any](like I, r ref) I {
	(*[2]unsafe.Pointer)(unsafe.Pointer(&like))[1] = r.p
	return like
}

// uncleared allocates at least n bytes, and spares the work of zeroing them.
func uncleared(n int) []byte {
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), b.Cap())
}

// value returns the settable value of type t at r.
func (r ref) value(t reflect.Type) reflect.Value { return reflect.NewAt(t, r.p).Elem() }

// newValue allocates a settable zero value.
func newValue(t reflect.Type) (reflect.Value, ref) {
	p := reflect.New(t)
	return p.Elem(), ref{p.UnsafePointer()}
}
