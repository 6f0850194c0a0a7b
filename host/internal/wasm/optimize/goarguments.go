package optimize

import (
	"slices"

	"github.com/mrhost/mrhost/host/internal/wasm"
)

// Go loads an argument from the stack again for each use. wazero cannot tell that a pointer loaded twice is the
// same, so each use of a method's receiver would have a bounds check of its own.

var (
	loadSlot    = pattern{getSP, anyOf(wasm.OpI64Load)}
	loadPointer = pattern{getSP, anyOf(wasm.OpI64Load), wasm.Plain(wasm.OpI32Wrap)}
	wideSP      = pattern{getSP, wasm.Plain(wasm.OpI64ExtendU)}
	wideSPPlus  = slices.Concat(wideSP, addConst)
)

// maxArguments is how many bytes of arguments are followed.
const maxArguments = 256

// changedArguments marks, by their offsets from the top of the frame, the words that the function may store to.
// That is all of them if it takes the address of any.
func changedArguments(code []wasm.Instr, f frame) (changed [maxArguments + 8]bool, all bool) {
	accessed := map[int]bool{} // the positions of the sums with SP that only serve one load or store
	for i, top := range followOperands(code) {
		in := code[i]
		if in.Op < wasm.OpI32Load || in.Op > wasm.OpI64Store32 {
			continue
		}
		at := in.Value - f.size
		if top != unknown && framePlus.ends(code[:top+1]) {
			accessed[top-2], at = true, at+code[top-1].Value
		} else if top != unknown && !isSP(code[top]) {
			continue
		}
		if in.Op >= wasm.OpI32Store && at >= 0 && at < maxArguments {
			changed[at&^7], changed[(at+accessSizes[in.Op-wasm.OpI32Load]-1)&^7] = true, true
		}
	}
	for i, in := range code {
		switch rest := code[i:]; {
		case !isSP(in) || accessed[i] || closeFrame.starts(rest):
		case framePlus.starts(rest) && rest[1].Value >= f.size, wideSP.starts(rest) && (!wideSPPlus.starts(rest) || rest[2].Value >= f.size):
			return changed, true
		}
	}
	return changed, false
}

// keepArguments holds a pointer argument that never changes in a local, from its first use to the next call or join.
func keepArguments(b *wasm.Body, f frame) {
	changed, all := changedArguments(b.Code, f)
	if all {
		return
	}
	out := b.NewCode(len(b.Code) + len(b.Code)/8)
	var held [maxArguments]bool
	for i := 0; i < len(b.Code); i++ {
		in, rest := b.Code[i], b.Code[i:]
		if loadSlot.starts(rest) {
			at := rest[1].Value - f.size
			if at >= returnSlot && at < maxArguments && at%8 == 0 && !changed[at] && (held[at] || loadPointer.starts(rest)) {
				local := b.ScratchLocal(wasm.I64, -1-int(at))
				if !held[at] {
					out, held[at] = append(out, in, rest[1], wasm.Indexed(wasm.OpLocalSet, local)), true
				}
				out = append(out, wasm.Indexed(wasm.OpLocalGet, local))
				i++
				continue
			}
		}
		if in.Op.IsControl() && in.Op != wasm.OpBrIf && in.Op != wasm.OpIf && in.Op != wasm.OpBlock {
			clear(held[:])
		}
		out = append(out, in)
	}
	b.Code = out
}
