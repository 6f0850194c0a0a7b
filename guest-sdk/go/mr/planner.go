package mr

import (
	"errors"
	"reflect"
	"strings"

	"github.com/mrhost/mrhost/abi"
)

// subject is a type in the place where it is used.
type subject struct {
	typ   reflect.Type
	where string
	inKey bool
}

func keyOf[K any]() subject   { return subject{reflect.TypeFor[K](), "the key", true} }
func valueOf[V any]() subject { return subject{reflect.TypeFor[V](), "the value", false} }

// planner makes chains. It keeps the first error, and goes on with a stand-in.
type planner struct {
	planned map[subject]*step
	err     error
}

// plan returns the chain of a value that stands alone. It is shared, which ends recursive types.
func (p *planner) plan(of subject) *step {
	s := p.planned[of]
	if s == nil {
		if p.planned == nil {
			p.planned = map[subject]*step{}
		}
		s = new(step)
		p.planned[of] = s
		p.fill(s, of, 0)
	}
	return s
}

func (p *planner) chain(of subject, offset int) (first, last *step) {
	first = new(step)
	return first, p.fill(first, of, offset)
}

func (p *planner) refuse(of subject, reason string) {
	if p.err == nil {
		p.err = errors.New("cannot use " + of.typ.String() + " for " + of.where + ": " + reason)
	}
}

// fill makes s the first step of a value and returns the last.
func (p *planner) fill(s *step, of subject, offset int) *step {
	t := of.typ
	*s = step{op: opOf(t), offset: offset, typ: t, size: int(t.Size()), where: of.where, inKey: of.inKey}
	switch s.op {
	case opStruct:
		return p.fillStruct(s, of)
	case opMap:
		s.mapKey = p.plan(subject{t.Key(), "a key of " + t.String(), true})
		fallthrough
	case opSlice, opArray, opPointer:
		s.item, s.size = p.plan(subject{t.Elem(), "an item of " + t.String(), of.inKey}), int(t.Elem().Size())
	case opAny:
		if t.Kind() != reflect.Interface || t.NumMethod() > 0 {
			p.refuse(of, "msgpack has no such type")
		}
	}
	return s
}

func opOf(t reflect.Type) op {
	switch t {
	case reflect.TypeFor[Text]():
		return opText
	case reflect.TypeFor[None]():
		return opNone
	case reflect.TypeFor[encoded]():
		return opEncoded
	case reflect.TypeFor[absent]():
		return opAbsent
	}
	switch kind := t.Kind(); {
	case kind >= reflect.Int && kind <= reflect.Int64 && t.Size() == 8:
		return opInt64
	case kind >= reflect.Int && kind <= reflect.Int64:
		return opInt
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return opUint
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return opBytes
	case kind == reflect.Array && t.Elem().Kind() == reflect.Uint8:
		return opByteArray
	default:
		if op, ok := opsByKind[kind]; ok {
			return op
		}
		return opAny
	}
}

var opsByKind = map[reflect.Kind]op{
	reflect.String: opString, reflect.Bool: opBool, reflect.Float32: opFloat32, reflect.Float64: opFloat64,
	reflect.Struct: opStruct, reflect.Slice: opSlice, reflect.Array: opArray, reflect.Map: opMap, reflect.Pointer: opPointer,
}

func (p *planner) fillStruct(head *step, of subject) *step {
	var subjects []subject
	tuple := of.inKey
	for i := range of.typ.NumField() {
		f := of.typ.Field(i)
		name, option, _ := strings.Cut(f.Tag.Get("msgpack"), ",")
		tuple = tuple || option == "tuple"
		switch {
		case name == "-" || f.Name == "_":
			continue
		case !f.IsExported():
			p.refuse(of, "its field "+f.Name+" is not exported; export it, or tag it `msgpack:\"-\"`")
		case name == "":
			name = f.Name
		}
		member := subject{f.Type, "the field " + f.Name + " of " + of.typ.String(), of.inKey}
		subjects = append(subjects, member)
		head.fields = append(head.fields, field{name, int(f.Offset), p.plan(member)})
	}
	if tuple {
		head.setLiteral(abi.AppendArrayHead(nil, len(subjects)))
	} else {
		head.setLiteral(abi.AppendMapHead(nil, len(subjects)))
	}
	last, owners := head, []*step{head}
	for i, f := range head.fields {
		if !tuple {
			name := &step{op: opName, offset: head.offset, fields: head.fields[i:]}
			name.setLiteral(abi.AppendStr(nil, f.name))
			last.next, last, owners = name, name, append(owners, name)
		}
		first, end := p.chain(subjects[i], head.offset+f.offset)
		last.next, last = first, end
	}
	for _, owner := range owners {
		owner.last = last
	}
	return last
}
