package mr

import (
	"encoding/binary"
	"reflect"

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

// recordPlan holds the chains over a record[K, V], whose key lies at its start.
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
