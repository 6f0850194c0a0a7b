package optimize

import "github.com/mrhost/mrhost/host/internal/wasm"

// Go often keeps a comparison's result in a local, does other work, and only then branches on it. wazero branches
// on the processor's flags only if the comparison comes just before the branch.

var keptResult = pattern{wasm.Plain(wasm.OpI64ExtendU), anyOf(wasm.OpLocalSet)}

// compareAtBranches keeps the operands of such a comparison, and makes it again where its result is tested.
// wazero drops the first one if nothing else reads its result.
func compareAtBranches(b *wasm.Body) {
	out := b.NewCode(len(b.Code) + len(b.Code)/8)
	var again []wasm.Instr // pushes the result, as an i32
	testAt := -1
	for i := 0; i < len(b.Code); i++ {
		in := b.Code[i]
		switch {
		case i == testAt:
			out = append(out, again...)
			i++
			if b.Code[i].Op == wasm.OpI64Eqz {
				out = append(out, wasm.Plain(wasm.OpI32Eqz))
			}
			continue
		case i > testAt && (isComparison(in.Op) || in.Op == wasm.OpI64Eqz) && keptResult.starts(b.Code[i+1:]):
			distance := untilTest(b.Code[i+1+len(keptResult):], b.Code[i+2].Index)
			if distance < 0 {
				break
			}
			testAt = i + 1 + len(keptResult) + distance
			if in.Op == wasm.OpI64Eqz {
				out, in = append(out, wasm.I64Const(0)), wasm.Plain(wasm.OpI64Eq)
			}
			operands := wasm.I32
			if in.Op > wasm.OpI64Eqz {
				operands = wasm.I64
			}
			x, y := b.ScratchLocal(operands, -1000), b.ScratchLocal(operands, -1001)
			again = append(again[:0], wasm.Indexed(wasm.OpLocalGet, x), wasm.Indexed(wasm.OpLocalGet, y), in)
			out = append(append(out, wasm.Indexed(wasm.OpLocalSet, y), wasm.Indexed(wasm.OpLocalSet, x)), again...)
			continue
		}
		out = append(out, in)
	}
	b.Code = out
}

// untilTest returns how much straight code comes before the local is read as a condition, or -1 if that does not happen.
func untilTest(code []wasm.Instr, local uint32) int {
	const nearby = 64
	for i, in := range code[:min(len(code), nearby)] {
		usesLocal := in.Op >= wasm.OpLocalGet && in.Op <= wasm.OpLocalTee && in.Index == local
		if usesLocal && in.Op == wasm.OpLocalGet && (code[i+1].Op == wasm.OpI32Wrap || code[i+1].Op == wasm.OpI64Eqz) {
			return i
		}
		if usesLocal || in.Op.IsControl() {
			break
		}
	}
	return -1
}
