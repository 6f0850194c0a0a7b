package optimize

import (
	"math"

	"github.com/mrhost/mrhost/host/internal/wasm"
)

var (
	extendWrap    = pattern{wasm.Plain(wasm.OpI64ExtendU), wasm.Plain(wasm.OpI32Wrap)}
	extendEqz     = pattern{wasm.Plain(wasm.OpI64ExtendU), wasm.Plain(wasm.OpI64Eqz)}
	extendAddWrap = pattern{wasm.Plain(wasm.OpI64ExtendU), anyOf(wasm.OpI64Const), wasm.Plain(wasm.OpI64Add),
		wasm.Plain(wasm.OpI32Wrap)}
	constWrap     = pattern{anyOf(wasm.OpI64Const), wasm.Plain(wasm.OpI32Wrap)}
	lowHalf       = pattern{wasm.I64Const(math.MaxUint32), wasm.Plain(wasm.OpI64And)}
	addConst      = pattern{anyOf(wasm.OpI64Const), wasm.Plain(wasm.OpI64Add)}
	extendSubWrap = pattern{wasm.Plain(wasm.OpI64ExtendU), anyOf(wasm.OpI64Const), wasm.Plain(wasm.OpI64Sub),
		wasm.Plain(wasm.OpI32Wrap)}
	notZero      = pattern{wasm.Plain(wasm.OpI64Eqz), wasm.Plain(wasm.OpI32Eqz)}
	notNotBranch = pattern{wasm.Plain(wasm.OpI32Eqz), wasm.Plain(wasm.OpI32Eqz), anyOf(wasm.OpBrIf)}
)

// simplify removes the conversions and negations that come from Go keeping every value in an i64.
// wazero would compile each of them. It works in place.
func simplify(code []wasm.Instr) []wasm.Instr {
	out := code[:0]
	replace := func(p pattern, with ...wasm.Instr) { out = append(out[:len(out)-len(p)], with...) }
	for _, in := range code {
		out = append(out, in)
		switch n := len(out); {
		case in.Op < wasm.OpI32Eqz && in.Op != wasm.OpBrIf: // no pattern ends in these, which are most of all code
		case extendWrap.ends(out):
			replace(extendWrap)
		case extendEqz.ends(out):
			replace(extendEqz, wasm.Plain(wasm.OpI32Eqz))
		case extendAddWrap.ends(out):
			replace(extendAddWrap, wasm.I32Const(out[n-3].Value), wasm.Plain(wasm.OpI32Add))
		case extendSubWrap.ends(out):
			replace(extendSubWrap, wasm.I32Const(-out[n-3].Value), wasm.Plain(wasm.OpI32Add))
		case addConst.ends(out) && out[n-2].Value < 0: // wazero keeps negative constants out of instructions
			replace(addConst, wasm.I64Const(-out[n-2].Value), wasm.Plain(wasm.OpI64Sub))
		case constWrap.ends(out):
			replace(constWrap, wasm.I32Const(out[n-2].Value))
		case lowHalf.ends(out):
			replace(lowHalf, wasm.Plain(wasm.OpI32Wrap), wasm.Plain(wasm.OpI64ExtendU))
		case notZero.ends(out):
			replace(notZero, wasm.I64Const(0), wasm.Plain(wasm.OpI64Ne))
		case notNotBranch.ends(out):
			replace(notNotBranch, in)
		case in.Op == wasm.OpI32Eqz && n > 1 && isComparison(out[n-2].Op):
			out = append(out[:n-2], wasm.Plain(opposite(out[n-2].Op)))
		}
	}
	return out
}

// isComparison reports whether op compares two integers.
func isComparison(op wasm.Op) bool {
	return op >= wasm.OpI32Eq && op <= wasm.OpI64GeU && op != wasm.OpI64Eqz
}

func opposite(comparison wasm.Op) wasm.Op {
	first := wasm.OpI32Eq
	if comparison > wasm.OpI64Eqz {
		first = wasm.OpI64Eq
	}
	// In order: eq, ne, then lt, gt, le and ge, each signed and unsigned.
	return first + [...]wasm.Op{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}[comparison-first]
}

// dropIdleBlocks removes branches to the next instruction, then the blocks that nothing branches to.
// It touches only the blocks that isPlain says take and give no values.
func dropIdleBlocks(b *wasm.Body, isPlain func(label uint32) bool) {
	openers := wasm.MatchEnds(b.Code)
	closes := func(i int, label uint32) bool {
		return i < len(b.Code)-1 && b.Code[i].Op == wasm.OpEnd && b.Code[openers[i]].Op == wasm.OpBlock &&
			b.Code[openers[i]].Index == label && isPlain(label)
	}
	used := make([]bool, b.Labels)
	for i := range b.Code {
		switch in := &b.Code[i]; {
		case in.Op == wasm.OpBr && closes(i+1, in.Index):
			*in = wasm.Plain(wasm.OpNop)
		case in.Op == wasm.OpBrIf && b.Code[i+1].Op == wasm.OpBr && closes(i+2, in.Index):
			*in, b.Code[i+1].Op = wasm.Plain(wasm.OpI32Eqz), wasm.OpBrIf
		default:
			for label := range in.Targets {
				used[label] = true
			}
		}
	}
	for i := range b.Code {
		if label := b.Code[openers[i]].Index; b.Code[i].Op == wasm.OpEnd && closes(i, label) && !used[label] {
			b.Code[i], b.Code[openers[i]] = wasm.Plain(wasm.OpNop), wasm.Plain(wasm.OpNop)
		}
	}
	b.Code = withoutNops(b.Code)
}
