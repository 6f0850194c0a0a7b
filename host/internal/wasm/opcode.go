package wasm

// Op is an opcode. The prefixed ones carry their prefix in the high byte.
type Op uint16

const (
	miscPrefix = 0xfc
	simdPrefix = 0xfd
)

// The opcodes that the code mentions, and the ends of ranges.
const (
	opUnreachable  Op = 0x00
	opNop          Op = 0x01
	opBlock        Op = 0x02
	opLoop         Op = 0x03
	opIf           Op = 0x04
	opElse         Op = 0x05
	opEnd          Op = 0x0b
	opBr           Op = 0x0c
	opBrIf         Op = 0x0d
	opBrTable      Op = 0x0e
	opReturn       Op = 0x0f
	opCall         Op = 0x10
	opCallIndirect Op = 0x11
	opDrop         Op = 0x1a
	opSelect       Op = 0x1b
	opTypedSelect  Op = 0x1c
	opLocalGet     Op = 0x20
	opLocalSet     Op = 0x21
	opLocalTee     Op = 0x22
	opGlobalGet    Op = 0x23
	opGlobalSet    Op = 0x24
	opTableGet     Op = 0x25
	opTableSet     Op = 0x26
	opI32Load      Op = 0x28
	opI64Load      Op = 0x29
	opI32Load8U    Op = 0x2d
	opI64Load32U   Op = 0x35
	opI32Store     Op = 0x36
	opI64Store     Op = 0x37
	opI64Store32   Op = 0x3e
	opMemorySize   Op = 0x3f
	opMemoryGrow   Op = 0x40
	opI32Const     Op = 0x41
	opI64Const     Op = 0x42
	opF32Const     Op = 0x43
	opF64Const     Op = 0x44
	opI32Eqz       Op = 0x45
	opI32Eq        Op = 0x46
	opI32LtU       Op = 0x49
	opI64Eqz       Op = 0x50
	opI64Ne        Op = 0x52
	opI64LtS       Op = 0x53
	opI64GeU       Op = 0x5a
	opI32Add       Op = 0x6a
	opI32Sub       Op = 0x6b
	opI32Or        Op = 0x72
	opI64Add       Op = 0x7c
	opI64Sub       Op = 0x7d
	opI64And       Op = 0x83
	opI64Or        Op = 0x84
	opF32CopySign  Op = 0x98
	opF64CopySign  Op = 0xa6
	opI32Wrap      Op = 0xa7
	opI64ExtendU   Op = 0xad
	opI64Extend32S Op = 0xc4
	opRefNull      Op = 0xd0
	opRefIsNull    Op = 0xd1
	opRefFunc      Op = 0xd2

	opFirstTruncSat Op = 0xfc00
	opLastTruncSat  Op = 0xfc07
	opMemoryInit    Op = 0xfc08
	opDataDrop      Op = 0xfc09
	opMemoryCopy    Op = 0xfc0a
	opMemoryFill    Op = 0xfc0b
	opTableInit     Op = 0xfc0c
	opElemDrop      Op = 0xfc0d
	opTableCopy     Op = 0xfc0e
	opTableGrow     Op = 0xfc0f
	opTableSize     Op = 0xfc10
	opTableFill     Op = 0xfc11

	opV128Load  Op = 0xfd00
	opV128Store Op = 0xfd0b
	opV128Const Op = 0xfd0c
	opShuffle   Op = 0xfd0d
	opV128Or    Op = 0xfd50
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
	shapeMemoryLane       // the same, and Lane
	shapeLane             // Lane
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
	set(shapeNone, opUnreachable, opNop, opElse, opEnd, opReturn, opDrop, opSelect, opRefIsNull)
	span(shapeNone, opI32Eqz, opI64Extend32S)
	span(shapeNone, opFirstTruncSat, opLastTruncSat)
	set(shapeBlock, opBlock, opLoop, opIf)
	set(shapeLabel, opBr, opBrIf)
	set(shapeLabels, opBrTable)
	span(shapeIndex, opLocalGet, opTableSet)
	set(shapeIndex, opCall, opRefFunc, opMemorySize, opMemoryGrow, opMemoryFill, opDataDrop, opElemDrop,
		opTableGrow, opTableSize, opTableFill)
	set(shapeTwoIndices, opCallIndirect, opMemoryInit, opMemoryCopy, opTableInit, opTableCopy)
	span(shapeMemory, opI32Load, opI64Store32)
	set(shapeInteger, opI32Const, opI64Const)
	set(shapeFloat, opF32Const, opF64Const)
	set(shapeType, opTypedSelect, opRefNull)

	span(shapeNone, 0xfd0e, 0xfdff)
	span(shapeMemory, opV128Load, opV128Store)
	set(shapeVector, opV128Const, opShuffle)
	span(shapeLane, 0xfd15, 0xfd22)
	span(shapeMemoryLane, 0xfd54, 0xfd5b)
	set(shapeMemory, 0xfd5c, 0xfd5d)
	set(shapeUnknown, 0xfd9a, 0xfda2, 0xfda5, 0xfda6, 0xfdaf, 0xfdb0, 0xfdb2, 0xfdb3, 0xfdb4, 0xfdbb,
		0xfdc2, 0xfdc5, 0xfdc6, 0xfdcf, 0xfdd0, 0xfdd2, 0xfdd3, 0xfdd4, 0xfde2, 0xfdee)
	return table
}()

func (op Op) opensBlock() bool { return op >= opBlock && op <= opIf }

// leaves reports whether op never goes on to the next instruction.
func (op Op) leaves() bool {
	return op == opBr || op == opBrTable || op == opReturn || op == opUnreachable
}

// isControl reports whether op starts, ends or leaves a block, or calls.
func (op Op) isControl() bool { return op <= opCallIndirect && op != opNop }
