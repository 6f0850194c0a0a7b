package mr

import (
	"encoding/binary"
	"reflect"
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
	opFields  // a struct whose fields are not always all there, and so are not flattened
	opRefused // a type that msgpack cannot carry

	// The ops from here on are those of custom.go.
	opDecimal
	opTime
	opNumber // a json.Number
	opQuoted
	opTextMethod
	opJSONMethod
)

// step encodes or decodes one value. A type is planned once, into a chain of steps in which
// structs are flattened, so that one call runs through a whole record.
//
//	Pair[Text, int64]:  opStruct (92) -> opText (offset 0) -> opInt64 (offset 24)
type step struct {
	op     op
	next   *step
	offset int
	lead   lead
	// literal is the encoding of a head or a name. If it fits a word, that is word under mask.
	word, mask uint64
	literal    []byte
	// head and tail are the first and last words of a longer literal.
	head, tail uint64

	subject
	// size is that of the value, or of the item of a slice or an array. For a name, it is the field's index.
	size int
	// item and key plan what a slice, an array, a pointer or a map holds.
	// For a custom op, item plans the same value without its methods.
	item, key *step
	// pointerFree says that the item holds no pointer, not even in a field that is never decoded.
	pointerFree bool
	// layout belongs to a struct and its names. last ends the struct's steps.
	layout *layout
	last   *step
	// methods are set for a custom op.
	methods *methods
}

func (s *step) isStruct() bool { return s.op == opStruct || s.op == opFields }

func (s *step) isStr() bool { return s.op == opText || s.op == opString }

func (s *step) isInteger() bool { return s.op == opInt64 || s.op == opInt || s.op == opUint }

// isScalar reports whether the value is text, a number or a bool.
func (s *step) isScalar() bool {
	return s.isStr() || s.isInteger() || s.op == opBool || s.op == opFloat32 || s.op == opFloat64
}

// isBasic reports whether the value needs nothing of the composite codec, unless readsOtherText says so.
func (s *step) isBasic() bool { return s.isScalar() || s.op == opBytes || s.op == opByteArray }

// readsOtherText reports whether a str stands for something else, as in JSON: bytes in base64, or a map's integer key.
func (s *step) readsOtherText() bool {
	return s.op == opBytes && s.rules == jsonRules || s.mapKey && s.isInteger()
}

// isWord reports whether the value is a 64-bit integer.
func (s *step) isWord() bool { return s.op == opInt64 || s.op == opUint && s.size == 8 }

// isPair reports whether the value is a tuple of a text and a 64-bit integer, as the key of a secondary sort often is.
// The two must fill the value, in that order.
func (s *step) isPair() bool {
	if s.op != opStruct || string(s.literal) != string([]byte{pairHead}) {
		return false
	}
	text, number := s.next, s.next.next
	return text.isStr() && text.offset == s.offset && number.isWord() && text.typ.Size()+8 == s.typ.Size()
}

func (s *step) setLiteral(literal []byte) {
	s.literal, s.word = literal, 1 // no word matches under an empty mask
	if len(literal) <= 8 {
		var padded [8]byte
		copy(padded[:], literal)
		s.word, s.mask = binary.LittleEndian.Uint64(padded[:]), 1<<(8*len(literal))-1
	} else {
		s.head, s.tail = binary.LittleEndian.Uint64(literal), binary.LittleEndian.Uint64(literal[len(literal)-8:])
	}
}

// recordPlan holds the chains over a record[K, V], whose key lies at its start.
type recordPlan struct {
	both, key, value *step
	// short says that the record is a text and a 64-bit integer: as its key and value, or as a pair that has no value.
	short bool
}

func (p *planner) planRecord(t reflect.Type, key, value subject) (plan recordPlan, err error) {
	plan.key = p.plan(key)
	plan.value, _ = p.chain(value, int(t.Field(1).Offset))
	first, last := p.chain(key, 0)
	plan.short = first.isStr() && plan.value.isWord() || first.isPair() && plan.value.op == opNone
	if !p.reading {
		first, plan.value = joinLeads(first), joinLeads(plan.value)
	}
	plan.both, last.next = first, plan.value
	if first.op == opAbsent {
		plan.both = plan.value
	}
	return plan, p.err
}

func planFor[K, V any](p planner) (recordPlan, error) {
	return p.planRecord(reflect.TypeFor[record[K, V]](), keyOf[K](), valueOf[V]())
}

// mustPlan plans a value that stands alone, or fails the task.
func (p *planner) mustPlan(of subject) *step {
	s := p.plan(of)
	if p.err != nil {
		failTask(p.err.Error())
	}
	return s
}
