package mr

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/mrhost/mrhost/abi"
)

// decodeContainer reads what follows a head of type t and number n, which began at start.
// Whatever it stores is newly allocated, so the guest may keep it. It is false on a mismatch.
func (d *decoder) decodeContainer(s *step, to ref, start int, t abi.Type, n int) bool {
	switch {
	case t == abi.Nil && (s.op == opSlice || s.op == opBytes):
		*as[[]byte](to) = nil
	case t == abi.Nil && (s.op == opMap || s.op == opPointer):
		*as[ref](to) = ref{}
	case s.op == opAny:
		d.at = start
		*as[any](to) = d.decodeAny(s)
	case s.op == opPointer:
		_, target := newValue(s.item.typ)
		d.at = start
		d.decode(s.item, target)
		*as[ref](to) = target
	case s.op == opStruct && t == abi.Map:
		d.decodeFields(s.fields, to, n)
	case s.op == opStruct && t == abi.Array && (n == len(s.fields) || n < len(s.fields) && d.shortTuples):
		clearFields(s.fields[n:], to)
		for _, f := range s.fields[:n] {
			d.decode(f.plan, to.add(f.offset))
		}
	case s.op == opSlice && t == abi.Array:
		d.decodeItems(s, makeSlice(s, to, n), n)
	case s.op == opArray && t == abi.Array && (n == s.typ.Len() || n < s.typ.Len() && d.shortTuples):
		if d.shortTuples {
			to.value(s.typ).SetZero()
		}
		d.decodeItems(s, to, n)
	case (s.op == opBytes || s.op == opByteArray) && t == abi.Array:
		// This is how serde writes a Vec<u8>.
		b, item := make([]byte, n), step{op: opUint, size: 1, typ: s.typ.Elem(), where: "an item of " + s.where}
		for i := range b {
			d.decode(&item, refTo(&b[i]))
		}
		return storeBytes(s, to, b)
	case s.op == opMap && t == abi.Map:
		d.decodeMap(s, to, n)
	default:
		return false
	}
	return true
}

func (d *decoder) decodeItems(s *step, first ref, count int) {
	for i := range count {
		item := first.add(i * s.size)
		if word := d.peek(); s.item.op == opInt64 && startsWithUint(word) {
			n, size := readUint(word)
			*as[uint64](item) = n
			d.at += size
		} else {
			d.decode(s.item, item)
		}
	}
}

// makeSlice stores a new slice of n items at to, and returns the first item's place.
func makeSlice(s *step, to ref, n int) ref {
	switch s.item.op {
	case opInt64, opFloat64:
		*as[[]uint64](to) = make([]uint64, n)
	case opString:
		*as[[]string](to) = make([]string, n)
	default:
		to.value(s.typ).Set(reflect.MakeSlice(s.typ, n, n))
	}
	return *as[ref](to)
}

func clearFields(fields []field, base ref) {
	for _, f := range fields {
		base.add(f.offset).value(f.plan.typ).SetZero()
	}
}

// decodeFields reads count pairs in any order. A name matches exactly, or else in any letter case.
// Unknown names are skipped, and missing fields are zero.
func (d *decoder) decodeFields(fields []field, base ref, count int) {
	clearFields(fields, base)
	for range count {
		key := d.raw()
		t, _, size := abi.Head(key)
		name := key[size:]
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == string(name) })
		if i < 0 {
			i = slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.name, string(name)) })
		}
		if t == abi.Str && i >= 0 {
			d.decode(fields[i].plan, base.add(fields[i].offset))
		} else {
			d.raw()
		}
	}
}

func (d *decoder) decodeMap(s *step, to ref, count int) {
	m := reflect.MakeMapWithSize(s.typ, count)
	key, keyPlace := newValue(s.mapKey.typ)
	item, itemPlace := newValue(s.item.typ)
	for range count {
		start := d.at
		if d.decode(s.mapKey, keyPlace); s.mapKey.op == opAny && !hashable(*as[any](keyPlace)) {
			d.fail(errors.New(s.where + " has " + describe(d.data[start:]) + " for a key, which a Go map cannot hold"))
		}
		d.decode(s.item, itemPlace)
		m.SetMapIndex(key, item)
	}
	to.value(s.typ).Set(m)
}

func hashable(decoded any) bool { return decoded == nil || reflect.TypeOf(decoded).Comparable() }

// decodeAny reads a value as nil, bool, int64, uint64, float32, float64, string, []byte, []any,
// map[string]any or, if a key is not a str, map[any]any. The step s is an opAny.
func (d *decoder) decodeAny(s *step) any {
	start := d.at
	t, n, size := abi.Head(d.data[start:])
	d.at += size
	item := step{op: opAny, where: s.where, typ: s.typ}
	switch t {
	case abi.Nil:
		return nil
	case abi.Bool:
		return n == 1
	case abi.Int:
		return int64(n)
	case abi.Uint:
		return n
	case abi.Float32:
		return float32(abi.FloatValue(t, n))
	case abi.Float64:
		return abi.FloatValue(t, n)
	case abi.Str:
		return string(d.take(int(n)))
	case abi.Bin:
		return slices.Clone(d.take(int(n)))
	case abi.Array:
		return d.decodeAnys(&item, int(n))
	case abi.Map:
		return d.anyMap(s, d.decodeAnys(&item, 2*int(n)))
	default:
		d.fail(errors.New(s.where + " is " + describe(d.data[start:]) + ", which the Go SDK cannot read"))
		return nil
	}
}

func (d *decoder) decodeAnys(item *step, count int) []any {
	items := make([]any, count)
	for i := range items {
		d.decodeOne(item, refTo(&items[i]))
	}
	return items
}

// anyMap makes a map of keys and values that alternate.
func (d *decoder) anyMap(s *step, pairs []any) any {
	named := make(map[string]any, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		name, ok := pairs[i].(string)
		if !ok {
			return d.mixedMap(s, pairs)
		}
		named[name] = pairs[i+1]
	}
	return named
}

func (d *decoder) mixedMap(s *step, pairs []any) map[any]any {
	mixed := make(map[any]any, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		if !hashable(pairs[i]) {
			d.fail(errors.New(s.where + " has a " + reflect.TypeOf(pairs[i]).String() + " for a key, which a Go map cannot hold"))
		}
		mixed[pairs[i]] = pairs[i+1]
	}
	return mixed
}
