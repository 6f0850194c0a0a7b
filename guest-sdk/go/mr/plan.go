package mr

import (
	"encoding/binary"
	"errors"
	"reflect"
	"strings"

	"github.com/mrhost/mrhost/abi"
)

// op says how a step's value is laid out in memory.
type op uint8

const (
	opText op = iota
	opString
	opInt64
	opStruct // the head of a map or a tuple; the steps of the fields follow
	opName   // a field's name
	opNone
	opFloat64
	opInt // narrower than 64 bits
	opUint
	opFloat32
	opBool
	opBytes
	opByteArray
	opSlice
	opArray
	opMap
	opPointer
	opAny
	opEncoded
	opAbsent
)

// step encodes or decodes one value. A type is planned once, into a chain of steps in which
// structs are flattened, so that one call runs through a whole record.
//
//	Pair[Text, int64]:  opStruct (92) -> opText (offset 0) -> opInt64 (offset 24)
type step struct {
	op     op
	next   *step
	offset int
	// literal is the encoding of a head or a name. If it fits a word, that is word under mask.
	word, mask uint64
	literal    []byte

	typ reflect.Type
	// size is that of the value, or of the item of a slice or an array.
	size int
	// where names the value in messages, and inKey makes structs tuples.
	where string
	inKey bool
	// item and mapKey plan what a slice, an array, a pointer or a map holds.
	item, mapKey *step
	// fields are a struct's, or for a name its field and the later ones. last ends the struct's steps.
	fields []field
	last   *step
}

// field is planned on its own as well, for input that has the fields in another order.
type field struct {
	name   string
	offset int
	plan   *step
}

func (s *step) isStr() bool { return s.op == opText || s.op == opString }

// isWord reports whether the value is a 64-bit integer.
func (s *step) isWord() bool { return s.op == opInt64 || s.op == opUint && s.size == 8 }

func (s *step) setLiteral(literal []byte) {
	s.literal, s.word = literal, 1 // no word matches under an empty mask
	if len(literal) <= 8 {
		var padded [8]byte
		copy(padded[:], literal)
		s.word, s.mask = binary.LittleEndian.Uint64(padded[:]), 1<<(8*len(literal))-1
	}
}

// recordPlan holds the chains over a record[K, V].
type recordPlan struct{ both, key, value *step }

func planRecord(t reflect.Type, key, value subject) (plan recordPlan, err error) {
	var p planner
	plan.key = p.plan(key)
	plan.value, _ = p.chain(value, int(t.Field(1).Offset))
	first, last := p.chain(key, 0)
	plan.both, last.next = first, plan.value
	if first.op == opAbsent {
		plan.both = plan.value
	}
	return plan, p.err
}

func planFor[K, V any]() (recordPlan, error) {
	return planRecord(reflect.TypeFor[record[K, V]](), keyOf[K](), valueOf[V]())
}

func mustPlan[K, V any]() recordPlan {
	plan, err := planFor[K, V]()
	if err != nil {
		failTask(err.Error())
	}
	return plan
}

// declareStream names the types for the hello. One that cannot be planned fails when a task needs it.
func declareStream[K, V any](name string) abi.Stream {
	plan, _ := planFor[K, V]()
	return abi.Stream{Name: name, Key: plan.key.typeName(), Value: plan.value.typeName()}
}

var wireTypes = [...]abi.Type{
	opText: abi.Str, opString: abi.Str, opInt64: abi.Int, opInt: abi.Int, opUint: abi.Int, opNone: abi.Nil,
	opFloat64: abi.Float64, opFloat32: abi.Float32, opBool: abi.Bool, opBytes: abi.Bin, opByteArray: abi.Bin,
	opSlice: abi.Array, opArray: abi.Array, opMap: abi.Map, opAbsent: abi.Invalid,
}

func (s *step) typeName() string {
	switch t := wireTypes[s.op]; {
	case s.op == opStruct && len(s.fields) > 0 && s.next.op != opName:
		return abi.Array.String()
	case s.op == opStruct:
		return abi.Map.String()
	case t == abi.Invalid:
		return abi.AnyType
	default:
		return t.String()
	}
}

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
