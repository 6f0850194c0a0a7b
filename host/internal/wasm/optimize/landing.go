package optimize

import "github.com/mrhost/mrhost/host/internal/wasm"

// addLandings gives a block of its own to each branch on a comparison whose target has other ways in.
// Left alone, wazero adds that block itself, but then forgets that the comparison can set the flags for
// the jump, and computes a 0 or 1 to test: five instructions in place of two.
func addLandings(b *wasm.Body) {
	type target struct {
		opener   wasm.Instr
		ways     int
		landings []uint32
	}
	targets := make([]target, b.Labels)
	openers := wasm.MatchEnds(b.Code)
	for i, in := range b.Code[:len(b.Code)-1] {
		switch {
		case in.Op.OpensBlock():
			targets[in.Index].opener = in
		case in.Op == wasm.OpEnd:
			if opener := b.Code[openers[i]]; opener.Op != wasm.OpBlock || !b.Code[i-1].Op.Leaves() {
				targets[opener.Index].ways++
			}
		default:
			for label := range in.Targets {
				targets[label].ways++
			}
		}
	}
	needsLanding := func(i int) bool {
		in := b.Code[i]
		return in.Op == wasm.OpBrIf && i > 0 && b.Code[i-1].Op >= wasm.OpI32Eqz && b.Code[i-1].Op <= wasm.OpI64GeU &&
			targets[in.Index].ways > 1 && targets[in.Index].opener.Value == wasm.EmptyBlockType
	}
	landingOf := map[int]uint32{}
	for i, in := range b.Code {
		if needsLanding(i) && targets[in.Index].opener.Op == wasm.OpBlock {
			landingOf[i] = b.NewLabel()
			targets[in.Index].landings = append(targets[in.Index].landings, landingOf[i])
		}
	}

	out := b.NewCode(len(b.Code) + 3*len(landingOf))
	for i, in := range b.Code {
		switch {
		case in.Op == wasm.OpBlock:
			out = append(out, in)
			for _, label := range targets[in.Index].landings {
				out = append(out, wasm.Opening(wasm.OpBlock, label))
			}
		case in.Op == wasm.OpEnd && i < len(b.Code)-1:
			label := b.Code[openers[i]].Index
			for range targets[label].landings {
				out = append(out, wasm.Indexed(wasm.OpBr, label), in)
			}
			out = append(out, in)
		case landingOf[i] != 0:
			out = append(out, wasm.Indexed(wasm.OpBrIf, landingOf[i]))
		case needsLanding(i):
			out = append(out, wasm.Opening(wasm.OpIf, b.NewLabel()), wasm.Indexed(wasm.OpBr, in.Index), wasm.Plain(wasm.OpEnd))
		default:
			out = append(out, in)
		}
	}
	b.Code = out
}
