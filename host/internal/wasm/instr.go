package wasm

import "encoding/binary"

// Instr is one instruction. Its opcode's shape says which fields are in use. With no more than four fields,
// and this small, Go's compiler keeps one in registers.
type Instr struct {
	Op    Op
	Index uint32
	Value int64
	list  *[]uint32
}

// Listing is a br_table or an instruction that takes a vector.
func Listing(op Op, list []uint32) Instr { return Instr{Op: op, list: &list} }

// List gives the list of an instruction that has one. Copies of the instruction share it.
func (in Instr) List() []uint32 { return *in.list }

// EmptyBlockType is the Value of a block that takes and gives nothing.
const EmptyBlockType = -0x40

// Plain is an instruction with no immediates.
func Plain(op Op) Instr { return Instr{Op: op} }

// Indexed is an instruction that names a local, global, function or label.
func Indexed(op Op, index uint32) Instr { return Instr{Op: op, Index: index} }

// I32Const pushes the low half of v.
func I32Const(v int64) Instr { return Instr{Op: OpI32Const, Value: int64(int32(v))} }

// I64Const pushes v.
func I64Const(v int64) Instr { return Instr{Op: OpI64Const, Value: v} }

// Opening starts a block, loop or if that takes and gives nothing.
func Opening(op Op, label uint32) Instr { return Instr{Op: op, Index: label, Value: EmptyBlockType} }

// instr reads one instruction, checking its indices against m and the numbers of locals and labels in scope.
func (r *reader) instr(m *Module, locals, labels int) Instr {
	first, code := r.byte(), uint32(0)
	in := Instr{Op: Op(first)}
	if first == miscPrefix || first == simdPrefix {
		if code = r.u32(); code <= 0xff {
			in.Op = in.Op<<8 | Op(code)
		}
	}
	switch shapes[in.Op] {
	case shapeUnknown:
		r.refuseOpcode(first, code)
	case shapeBlock:
		in.Value = r.signed(33)
		if in.Value >= int64(len(m.Types)) || in.Value < EmptyBlockType {
			r.malformed("it names type %d, but has %d", in.Value, len(m.Types))
		} else if t := ValueType(in.Value & 0x7f); in.Value < 0 && in.Value != EmptyBlockType && valueTypeNames[t] == "" {
			r.refuseType(byte(t))
		}
	case shapeLabel:
		in.Index = r.index(labels, "label")
	case shapeLabels:
		targets := vector(r, maxBranchTable, "targets in a br_table", func() uint32 { return r.index(labels, "label") })
		in = Listing(in.Op, append(targets, r.index(labels, "label")))
	case shapeIndex:
		in.Index = r.index(m.indexSpace(in.Op, locals))
	case shapeTwoIndices:
		in.Index = r.index(m.indexSpace(in.Op, locals))
		if in.Op == OpMemoryInit || in.Op == OpMemoryCopy {
			in.Value = int64(r.index(len(m.Memories), "memory"))
		} else {
			in.Value = int64(r.index(len(m.Tables), "table"))
		}
	case shapeMemory:
		in.Index, in.Value = r.alignment(), int64(r.u32())
	case shapeMemoryLane:
		in.Index, in.Value = r.alignment(), int64(r.u32())
		in.Value |= int64(r.byte()) << 32
	case shapeLane:
		in.Index = uint32(r.byte())
	case shapeInteger:
		in.Value = r.signed(32 << (in.Op - OpI32Const))
	case shapeFloat:
		in.Value = r.fixed(4 << (in.Op - OpF32Const))
	case shapeVector:
		in = Listing(in.Op, []uint32{uint32(r.fixed(4)), uint32(r.fixed(4)), uint32(r.fixed(4)), uint32(r.fixed(4))})
	case shapeType:
		if in.Op == OpTypedSelect && r.u32() != 1 {
			r.malformed("a select has several types")
		}
		if in.Op == OpRefNull && len(r.data) > 0 && r.data[0]&0xc0 != 0x40 { // the index of a type
			r.unsupported(typedFunctions)
		}
		in.Index = uint32(r.valueType())
	}
	return in
}

func (r *reader) alignment() uint32 {
	const largest, namesMemory = 4, 0x40
	exponent := r.u32()
	if exponent&^7 == namesMemory {
		r.unsupported(multiMemory)
	} else if exponent > largest {
		r.malformed("an access has the alignment 2^%d", exponent)
	}
	return exponent
}

// indexSpace returns how many things op's first index chooses among, and what they are.
func (m *Module) indexSpace(op Op, locals int) (int, string) {
	switch op {
	case OpLocalGet, OpLocalSet, OpLocalTee:
		return locals, "local"
	case OpGlobalGet, OpGlobalSet:
		return len(m.Globals), "global"
	case OpCall, OpRefFunc:
		return m.functionCount(), "function"
	case OpCallIndirect:
		return len(m.Types), "type"
	case OpMemorySize, OpMemoryGrow, OpMemoryFill, OpMemoryCopy:
		return len(m.Memories), "memory"
	case OpMemoryInit, OpDataDrop:
		return len(m.Data), "data segment"
	case OpTableInit, OpElemDrop:
		return len(m.Elements), "element segment"
	default:
		return len(m.Tables), "table"
	}
}

// appendInstr writes an instruction in its shortest form, which the engine cannot read differently.
func appendInstr(b []byte, in Instr) []byte {
	if in.Op > 0xff {
		b = appendUint(append(b, byte(in.Op>>8)), uint32(in.Op&0xff))
	} else {
		b = append(b, byte(in.Op))
	}
	switch shapes[in.Op] {
	case shapeBlock, shapeInteger:
		b = appendSigned(b, in.Value)
	case shapeLabel, shapeIndex:
		b = appendUint(b, in.Index)
	case shapeLabels:
		b = appendUint(b, len(in.List())-1)
		for _, label := range in.List() {
			b = appendUint(b, label)
		}
	case shapeTwoIndices, shapeMemory:
		b = appendUint(appendUint(b, in.Index), in.Value)
	case shapeMemoryLane:
		b = append(appendUint(appendUint(b, in.Index), uint32(in.Value)), byte(in.Value>>32))
	case shapeLane:
		b = append(b, byte(in.Index))
	case shapeFloat:
		b = binary.LittleEndian.AppendUint64(b, uint64(in.Value))[:len(b)+4<<(in.Op-OpF32Const)]
	case shapeVector:
		for _, word := range in.List() {
			b = binary.LittleEndian.AppendUint32(b, word)
		}
	case shapeType:
		if in.Op == OpTypedSelect {
			b = append(b, 1)
		}
		b = append(b, byte(in.Index))
	}
	return b
}

func appendUint[T int | uint32 | int64](b []byte, v T) []byte {
	return binary.AppendUvarint(b, uint64(v))
}

func appendSigned(b []byte, v int64) []byte {
	for v < -0x40 || v >= 0x40 {
		b = append(b, byte(v)|0x80)
		v >>= 7
	}
	return append(b, byte(v)&0x7f)
}
