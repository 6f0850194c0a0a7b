package wasm

import (
	"math/bits"
	"slices"
)

// localSet holds some of a function's first 64 locals.
type localSet uint64

// carriedLocals returns, by label, the locals that each loop changes and needs in its next pass. It only
// guides a speed-up, so it settles for a fixed number of sweeps.
func carriedLocals(b *body, openers []int32) []localSet {
	const sweeps = 3
	live, changed := make([]localSet, b.labels), make([]localSet, b.labels)
	type scope struct {
		label         uint32
		after, orElse localSet
	}
	for range sweeps {
		var now localSet
		scopes := []scope{{}}
		for i := len(b.code) - 2; i >= 0; i-- {
			in, s := &b.code[i], &scopes[len(scopes)-1]
			switch in.Op {
			case opLocalGet:
				now |= 1 << in.Index
			case opLocalSet, opLocalTee:
				now &^= 1 << in.Index
				changed[s.label] |= 1 << in.Index
			case opEnd:
				opener := b.code[openers[i]]
				if scopes = append(scopes, scope{opener.Index, now, now}); opener.Op != opLoop {
					live[opener.Index] = now
				}
			case opElse:
				s.orElse, now = now, s.after
			case opBlock, opLoop, opIf:
				switch in.Op {
				case opIf:
					now |= s.orElse
				case opLoop:
					live[in.Index] = now
				}
				scopes = scopes[:len(scopes)-1]
				changed[scopes[len(scopes)-1].label] |= changed[in.Index]
			default:
				if in.Op.leaves() {
					now = 0
				}
				in.relabel(func(label uint32) uint32 { now |= live[label]; return label })
			}
		}
	}
	for label := range live {
		live[label] &= changed[label]
	}
	return live
}

// sameValue maps a type to an operation that returns its operand when given it twice.
var sameValue = map[ValueType]Op{I32: opI32Or, I64: opI64Or, F32: opF32CopySign, F64: opF64CopySign, V128: opV128Or}

// renew gives each local a new value, equal to the old. wazero stores a loop's variable to the stack on
// every pass if it lives across a call anywhere; it stores a renewed one just where it is renewed.
func (m *Module) renew(b *body, locals localSet) (code []Instr) {
	types := slices.Clone(m.Types[b.Type].Params)
	for i := 0; i < len(b.Locals) && len(types) < 64; i++ {
		types = append(types, slices.Repeat([]ValueType{b.Locals[i].Type}, min(64, int(b.Locals[i].Count)))...)
	}
	for ; locals != 0; locals &= locals - 1 {
		local := uint32(bits.TrailingZeros64(uint64(locals)))
		if op, ok := sameValue[types[local]]; ok {
			code = append(code, indexed(opLocalGet, local), indexed(opLocalGet, local), plain(op), indexed(opLocalSet, local))
		}
	}
	return code
}
