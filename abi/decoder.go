package abi

import (
	"errors"
	"iter"
)

// ErrMalformed reports bytes that are not whole msgpack values.
var ErrMalformed = errors.New("malformed msgpack")

// Decoder reads values off the front of Data. After the first failure Err is set,
// Data is empty and every call gives a zero value, so one check at the end is enough.
// Returned bytes alias Data.
type Decoder struct {
	Data []byte
	Err  error
}

// More reports whether a value remains.
func (d *Decoder) More() bool { return len(d.Data) > 0 }

func (d *Decoder) fail(want, got Type) {
	switch {
	case d.Err != nil:
	case got == Invalid:
		d.Err = ErrMalformed
	default:
		d.Err = errors.New("found " + got.String() + " where " + want.String() + " belongs")
	}
	d.Data = nil
}

func (d *Decoder) head(want Type) uint64 {
	t, n, size := Head(d.Data)
	if t != want {
		d.fail(want, t)
		return 0
	}
	d.Data = d.Data[size:]
	return n
}

func (d *Decoder) take(n int) []byte {
	b := d.Data[:n:n]
	d.Data = d.Data[n:]
	return b
}

// Raw reads any value and returns its encoding.
func (d *Decoder) Raw() []byte {
	n := Size(d.Data)
	if n == 0 {
		d.fail(Invalid, Invalid)
	}
	return d.take(n)
}

// Bool reads a bool.
func (d *Decoder) Bool() bool { return d.head(Bool) == 1 }

// Int reads an integer that fits int64.
func (d *Decoder) Int() int64 { return int64(d.head(Int)) }

// Str reads a str and copies it.
func (d *Decoder) Str() string { return string(d.take(int(d.head(Str)))) }

// Bin reads a bin.
func (d *Decoder) Bin() []byte { return d.take(int(d.head(Bin))) }

// Number reads an int or a float.
func (d *Decoder) Number() Number {
	if t, _, _ := Head(d.Data); t == Float32 || t == Float64 {
		return Number{Float: FloatValue(t, d.head(t)), IsFloat: true}
	}
	return Number{Int: d.Int()}
}

// Items reads an array. The loop's body must read one value each time.
func (d *Decoder) Items() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range int(d.head(Array)) {
			if d.Err != nil || !yield(i) {
				return
			}
		}
	}
}

// Fields reads a map with str keys. A value that the loop's body leaves unread is skipped.
func (d *Decoder) Fields() iter.Seq[string] {
	return func(yield func(string) bool) {
		for range d.head(Map) {
			name := d.Str()
			left := len(d.Data)
			if d.Err != nil || !yield(name) {
				return
			}
			if len(d.Data) == left {
				d.Raw()
			}
		}
	}
}
