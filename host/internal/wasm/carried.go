package wasm

import (
	"math/bits"
	"slices"
)

// localSet holds some of a function's first 64 locals.
type localSet uint64

// carriedLocals returns, by label, the locals that each loop changes and needs in its next pass. It only
// guides a speed-up, so it settles for a fixed number of sweeps.
func carriedLocals(b *Body, openers []int32) []localSet {
	const sweeps = 3
	live, changed := make([]localSet, b.Labels), make([]localSet, b.Labels)
	type scope struct {
		label         uint32
		after, orElse localSet
	}
	for range sweeps {
		var now localSet
		scopes := []scope{{}}
		for i := len(b.Code) - 2; i >= 0; i-- {
			in, s := &b.Code[i], &scopes[len(scopes)-1]
			switch in.Op {
			case OpLocalGet:
				now |= 1 << in.Index
			case OpLocalSet, OpLocalTee:
				now &^= 1 << in.Index
				changed[s.label] |= 1 << in.Index
			case OpEnd:
				opener := b.Code[openers[i]]
				scopes = append(scopes, scope{opener.Index, now, now})
				if opener.Op != OpLoop {
					live[opener.Index] = now
				}
			case OpElse:
				s.orElse, now = now, s.after
			case OpBlock, OpLoop, OpIf:
				switch in.Op {
				case OpIf:
					now |= s.orElse
				case OpLoop:
					live[in.Index] = now
				}
				scopes = scopes[:len(scopes)-1]
				changed[scopes[len(scopes)-1].label] |= changed[in.Index]
			default:
				if in.Op.Leaves() {
					now = 0
				}
				for label := range in.Targets {
					now |= live[label]
				}
			}
		}
	}
	for label := range live {
		live[label] &= changed[label]
	}
	return live
}

// sameValue maps a type to an operation that returns its operand when given it twice.
var sameValue = map[ValueType]Op{I32: OpI32Or, I64: OpI64Or, F32: OpF32CopySign, F64: OpF64CopySign, V128: OpV128Or}

// renew gives each local a new value, equal to the old. wazero stores a loop's variable to the stack on
// every pass if it lives across a call anywhere; it stores a renewed one just where it is renewed.
func (m *Module) renew(b *Body, locals localSet) (code []Instr) {
	types := slices.Clone(m.Types[b.Type].Params)
	for i := 0; i < len(b.Locals) && len(types) < 64; i++ {
		types = append(types, slices.Repeat([]ValueType{b.Locals[i].Type}, min(64, int(b.Locals[i].Count)))...)
	}
	for ; locals != 0; locals &= locals - 1 {
		local := uint32(bits.TrailingZeros64(uint64(locals)))
		if op, ok := sameValue[types[local]]; ok {
			code = append(code, Indexed(OpLocalGet, local), Indexed(OpLocalGet, local), Plain(op), Indexed(OpLocalSet, local))
		}
	}
	return code
}
