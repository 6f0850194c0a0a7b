package mr

import (
	"slices"
	"strings"

	"github.com/mrhost/mrhost/abi"
)

// decodeTuple reads count items into the fields, in order. It is false if the struct has another number of them.
func (d *decoder) decodeTuple(l *layout, base ref, count int) bool {
	fields := l.fields
	if l.declared != nil && count == len(l.declared) && (count != len(fields) || d.nestsEmbedded(l)) && !d.shortTuples {
		fields = l.declared
	}
	if count > len(fields) || count < len(fields) && !d.shortTuples {
		return false
	}
	for i := range count {
		if f := &fields[i]; f.hops != nil && d.data[d.at] == msgpackNil {
			d.at++
		} else {
			d.decode(f.plan, f.place(base, true))
		}
	}
	return true
}

// nestsEmbedded reports whether the next items have an array where a promoted field would have none.
func (d *decoder) nestsEmbedded(l *layout) bool {
	items := abi.Decoder{Data: d.data[d.at:]}
	for i := range l.fields {
		t, _, _ := abi.Head(items.Raw())
		if f := &l.fields[i]; f.depth > 0 {
			return (t == abi.Array || t == abi.Map) && f.plan.isBasic()
		}
	}
	return false
}

// decodeFields reads count pairs in any order, after the first done fields have been read.
// Unknown names are skipped.
func (d *decoder) decodeFields(l *layout, base ref, done, count int) {
	if l.declared != nil && d.hasDeclaredNames(l, done, count) {
		for i := done; i < len(l.declared); i++ {
			d.raw()
			d.decode(l.declared[i].plan, base.add(l.declared[i].offset))
		}
		return
	}
	// A value under an alias waits until the end, as the field's own name would win over it.
	type waiting struct {
		field *field
		at    int
	}
	aliased, filled := make([]waiting, 0, 8), make([]*field, 0, 16)
	for i := range count {
		switch m := l.match(done+i, d.raw()); {
		case m.field == nil:
			d.raw()
		case m.alias:
			aliased = append(aliased, waiting{m.field, d.at})
			d.raw()
		default:
			filled = append(filled, m.field)
			d.decode(m.field.plan, m.field.place(base, true))
		}
	}
	if len(aliased) == 0 {
		return
	}
	for i := range done {
		filled = append(filled, &l.fields[i])
	}
	end := d.at
	for _, w := range aliased {
		if !slices.ContainsFunc(filled, func(f *field) bool { return f == w.field || w.field.depth == 0 && f.root == w.field.goName }) {
			d.at = w.at
			d.decode(w.field.plan, w.field.place(base, true))
		}
	}
	d.at = end
}

// hasDeclaredNames reports whether a map has exactly the names of layout.declared, in order.
// Where names are crossed, the host may have changed the letter case of some to that of another field's tag.
// One name that only the declared form has must then be left as it was.
func (d *decoder) hasDeclaredNames(l *layout, done, count int) bool {
	if l.declared == nil || len(l.declared) != done+count {
		return false
	}
	pairs, changed, telling := abi.Decoder{Data: d.data[d.at:]}, false, false
	for i := range l.declared {
		name := l.declared[i].name
		if i < done {
			if l.fields[i].name != name || l.fields[i].goName != l.declared[i].goName || l.fields[i].depth > 0 {
				return false
			}
			continue
		}
		key := pairs.Raw()
		switch t, _, size := abi.Head(key); {
		case t == abi.Str && string(key[size:]) == name:
			telling = telling || l.crossed && l.match(i, key).alias
		case t == abi.Str && l.crossed && strings.EqualFold(string(key[size:]), name):
			changed = true
		default:
			return false
		}
		pairs.Raw()
	}
	return !changed || telling
}

// match is the field that a key of a map fills, if any.
type match struct {
	key   string
	field *field
	// alias says that encoding/json would not know the field by this name.
	alias bool
}

// maxMatches bounds layout.matches.
const maxMatches = 4096

// match looks up an encoded key, which is the map's index-th. Records mostly repeat the names of the one before.
func (l *layout) match(index int, key []byte) *match {
	for index = min(index, maxMatches); len(l.matches) <= index; {
		l.matches = append(l.matches, match{})
	}
	m := &l.matches[index]
	if m.key != string(key) {
		*m = match{key: string(key)}
		if t, _, size := abi.Head(key); t == abi.Str {
			m.field, m.alias = l.find(m.key[size:])
		}
	}
	return m
}

// find tries a field's name exactly and then in any letter case, as encoding/json does. The aliases are
// its Go name, an untagged name with separators between its words, and the name of an embedded struct.
func (l *layout) find(name string) (_ *field, alias bool) {
	joined := withoutSeparators(name)
	for rank, fits := range []func(f *field) bool{
		func(f *field) bool { return f.name == name },
		func(f *field) bool { return strings.EqualFold(f.name, name) },
		func(f *field) bool { return f.goName == name && f.rules != msgpackRules },
		func(f *field) bool { return !f.named && strings.EqualFold(withoutSeparators(f.name), joined) },
	} {
		for i := range l.fields {
			if fits(&l.fields[i]) {
				return &l.fields[i], rank >= 2
			}
		}
	}
	for i := range l.declared {
		if l.declared[i].name == name && slices.ContainsFunc(l.fields, func(f field) bool { return f.root == name }) {
			return &l.declared[i], true
		}
	}
	return nil, false
}

func withoutSeparators(name string) string {
	joined := make([]byte, 0, len(name))
	for _, c := range []byte(name) {
		if c != '_' && c != '-' && c != ' ' {
			joined = append(joined, c)
		}
	}
	return string(joined)
}
