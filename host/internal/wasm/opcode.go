package wasm

// Op is an opcode. The prefixed ones carry their prefix in the high byte.
type Op uint16

const (
	miscPrefix = 0xfc
	simdPrefix = 0xfd
)

// The opcodes that the code mentions, and the ends of ranges.
const (
	OpUnreachable  Op = 0x00
	OpNop          Op = 0x01
	OpBlock        Op = 0x02
	OpLoop         Op = 0x03
	OpIf           Op = 0x04
	OpElse         Op = 0x05
	OpEnd          Op = 0x0b
	OpBr           Op = 0x0c
	OpBrIf         Op = 0x0d
	OpBrTable      Op = 0x0e
	OpReturn       Op = 0x0f
	OpCall         Op = 0x10
	OpCallIndirect Op = 0x11
	OpDrop         Op = 0x1a
	OpSelect       Op = 0x1b
	OpTypedSelect  Op = 0x1c
	OpLocalGet     Op = 0x20
	OpLocalSet     Op = 0x21
	OpLocalTee     Op = 0x22
	OpGlobalGet    Op = 0x23
	OpGlobalSet    Op = 0x24
	OpTableGet     Op = 0x25
	OpTableSet     Op = 0x26
	OpI32Load      Op = 0x28
	OpI64Load      Op = 0x29
	OpI32Load8U    Op = 0x2d
	OpI64Load32U   Op = 0x35
	OpI32Store     Op = 0x36
	OpI64Store     Op = 0x37
	OpI64Store32   Op = 0x3e
	OpMemorySize   Op = 0x3f
	OpMemoryGrow   Op = 0x40
	OpI32Const     Op = 0x41
	OpI64Const     Op = 0x42
	OpF32Const     Op = 0x43
	OpF64Const     Op = 0x44
	OpI32Eqz       Op = 0x45
	OpI32Eq        Op = 0x46
	OpI32Ne        Op = 0x47
	OpI32LtU       Op = 0x49
	OpI64Eqz       Op = 0x50
	OpI64Eq        Op = 0x51
	OpI64Ne        Op = 0x52
	OpI64LtS       Op = 0x53
	OpI64GeU       Op = 0x5a
	OpI32Add       Op = 0x6a
	OpI32Sub       Op = 0x6b
	OpI32And       Op = 0x71
	OpI32Or        Op = 0x72
	OpI64Add       Op = 0x7c
	OpI64Sub       Op = 0x7d
	OpI64And       Op = 0x83
	OpI64Or        Op = 0x84
	OpF32CopySign  Op = 0x98
	OpF64CopySign  Op = 0xa6
	OpI32Wrap      Op = 0xa7
	OpI64ExtendU   Op = 0xad
	OpI64Extend32S Op = 0xc4
	OpRefNull      Op = 0xd0
	OpRefIsNull    Op = 0xd1
	OpRefFunc      Op = 0xd2

	OpFirstTruncSat Op = 0xfc00
	OpLastTruncSat  Op = 0xfc07
	OpMemoryInit    Op = 0xfc08
	OpDataDrop      Op = 0xfc09
	OpMemoryCopy    Op = 0xfc0a
	OpMemoryFill    Op = 0xfc0b
	OpTableInit     Op = 0xfc0c
	OpElemDrop      Op = 0xfc0d
	OpTableCopy     Op = 0xfc0e
	OpTableGrow     Op = 0xfc0f
	OpTableSize     Op = 0xfc10
	OpTableFill     Op = 0xfc11

	OpV128Load  Op = 0xfd00
	OpV128Store Op = 0xfd0b
	OpV128Const Op = 0xfd0c
	OpShuffle   Op = 0xfd0d
	OpV128Or    Op = 0xfd50
)

// shape is the layout of an opcode's immediates, and where Instr keeps them.
type shape byte

const (
	shapeUnknown    shape = iota
	shapeNone             // no immediates
	shapeBlock            // Value: the block type
	shapeLabel            // Index
	shapeLabels           // List, the default last
	shapeIndex            // Index
	shapeTwoIndices       // Index, Value
	shapeMemory           // Index: the alignment; Value: the offset
	shapeMemoryLane       // the same, with the lane above the offset's 32 bits
	shapeLane             // Index
	shapeInteger          // Value
	shapeFloat            // Value: the bits
	shapeVector           // List: four words
	shapeType             // Index: a value type
)

var shapes = func() (table [1 << 16]shape) {
	set := func(s shape, ops ...Op) {
		for _, op := range ops {
			table[op] = s
		}
	}
	span := func(s shape, first, last Op) {
		for op := first; op <= last; op++ {
			table[op] = s
		}
	}
	set(shapeNone, OpUnreachable, OpNop, OpElse, OpEnd, OpReturn, OpDrop, OpSelect, OpRefIsNull)
	span(shapeNone, OpI32Eqz, OpI64Extend32S)
	span(shapeNone, OpFirstTruncSat, OpLastTruncSat)
	set(shapeBlock, OpBlock, OpLoop, OpIf)
	set(shapeLabel, OpBr, OpBrIf)
	set(shapeLabels, OpBrTable)
	span(shapeIndex, OpLocalGet, OpTableSet)
	set(shapeIndex, OpCall, OpRefFunc, OpMemorySize, OpMemoryGrow, OpMemoryFill, OpDataDrop, OpElemDrop,
		OpTableGrow, OpTableSize, OpTableFill)
	set(shapeTwoIndices, OpCallIndirect, OpMemoryInit, OpMemoryCopy, OpTableInit, OpTableCopy)
	span(shapeMemory, OpI32Load, OpI64Store32)
	set(shapeInteger, OpI32Const, OpI64Const)
	set(shapeFloat, OpF32Const, OpF64Const)
	set(shapeType, OpTypedSelect, OpRefNull)

	span(shapeNone, 0xfd0e, 0xfdff)
	span(shapeMemory, OpV128Load, OpV128Store)
	set(shapeVector, OpV128Const, OpShuffle)
	span(shapeLane, 0xfd15, 0xfd22)
	span(shapeMemoryLane, 0xfd54, 0xfd5b)
	set(shapeMemory, 0xfd5c, 0xfd5d)
	set(shapeUnknown, 0xfd9a, 0xfda2, 0xfda5, 0xfda6, 0xfdaf, 0xfdb0, 0xfdb2, 0xfdb3, 0xfdb4, 0xfdbb,
		0xfdc2, 0xfdc5, 0xfdc6, 0xfdcf, 0xfdd0, 0xfdd2, 0xfdd3, 0xfdd4, 0xfde2, 0xfdee)
	return table
}()

// OpensBlock reports whether op is block, loop or if.
func (op Op) OpensBlock() bool { return op >= OpBlock && op <= OpIf }

// Leaves reports whether op never goes on to the next instruction.
func (op Op) Leaves() bool {
	return op == OpBr || op == OpBrTable || op == OpReturn || op == OpUnreachable
}

// IsControl reports whether op starts, ends or leaves a block, or calls.
func (op Op) IsControl() bool { return op <= OpCallIndirect && op != OpNop }
