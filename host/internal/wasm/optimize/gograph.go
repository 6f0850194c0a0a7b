package optimize

import (
	"iter"
	"slices"

	"github.com/mrhost/mrhost/host/internal/wasm"
)

// flowGraph is a Go function as segments and jumps. The function starts at segment 0, to which nothing jumps.
type flowGraph struct {
	segments []segment
	resumes  []resume
	unwind   uint32 // the label of the block whose end returns 1; 0 if there is none
}

type segment struct {
	code []wasm.Instr // never falls off its end
	pcs  pcRange
}

// pcRange is the values of local 0 that select a segment.
type pcRange struct{ first, count int64 }

// resume is a place where the function may be entered.
type resume struct {
	pcRange
	segment int
}

// toSegment in Value marks a br or br_if whose Index is a segment.
const toSegment = 1

func jump(op wasm.Op, segment int) wasm.Instr {
	return wasm.Instr{Op: op, Value: toSegment, Index: uint32(segment)}
}

func isJump(in wasm.Instr) bool {
	return in.Value == toSegment && (in.Op == wasm.OpBr || in.Op == wasm.OpBrIf)
}

// jumps yields the jumps out of a segment.
func (f *flowGraph) jumps(segment int) iter.Seq[*wasm.Instr] {
	return func(yield func(*wasm.Instr) bool) {
		code := f.segments[segment].code
		for i := range code {
			if isJump(code[i]) && !yield(&code[i]) {
				return
			}
		}
	}
}

func withoutNops(code []wasm.Instr) []wasm.Instr {
	return slices.DeleteFunc(code, func(in wasm.Instr) bool { return in.Op == wasm.OpNop })
}

// graphReader takes a function of Go's shape apart.
type graphReader struct {
	flowGraph
	table    []uint32 // the label for each pc
	wrappers uint32   // the number of blocks around the br_table, and so the label of the innermost
	loop     uint32
}

// readGraph returns nil for a function that is not exactly of Go's shape.
func (g *goModule) readGraph(b *wasm.Body) *flowGraph {
	code := withoutNops(slices.Clone(b.Code[len(reloadSP):]))
	var r graphReader
	for ; code[0].Op.OpensBlock() && code[0].Op != wasm.OpIf && code[0].Value == wasm.EmptyBlockType; code = code[1:] {
		r.wrappers++
		if code[0].Op == wasm.OpLoop {
			r.loop = r.wrappers
		}
	}
	if !dispatch.starts(code) {
		return nil
	}
	r.table, code = code[1].List(), code[len(dispatch):]
	outermost := r.table[len(r.table)-1]
	if outermost == 0 || outermost > 3 || r.loop != 0 && r.loop != outermost-1 {
		return nil
	}
	if outermost > 1 && r.loop != 1 {
		r.unwind = 1
	}
	count := int(r.wrappers-outermost) + 1
	r.segments = make([]segment, count)
	for pc, label := range r.table {
		if label < outermost || pc > 0 && label > r.table[pc-1] {
			return nil
		}
		s := &r.segments[r.wrappers-label]
		s.pcs = pcRange{int64(pc) - s.pcs.count, s.pcs.count + 1}
	}

	resumable := true
	for i := range count {
		own, rest, ok := r.readSegment(code)
		if !ok {
			return nil
		}
		// Besides returning from a call, the runtime enters at the call of deferreturn.
		if resumable || pushReturn.starts(own) {
			r.resumes = append(r.resumes, resume{r.segments[i].pcs, i})
		}
		resumable = r.endsInCall(own)
		fatal := resumable && own[len(own)-4].Op == wasm.OpCall && g.neverReturns[own[len(own)-4].Index]
		switch {
		case fatal || i == count-1:
			own, resumable = append(own, wasm.Plain(wasm.OpUnreachable)), false
		case len(own) == 0 || !own[len(own)-1].Op.Leaves():
			own = append(own, jump(wasm.OpBr, i+1))
		}
		r.segments[i].code, code = own, rest
	}
	if !r.isEpilogue(code) || r.table[0] != r.wrappers {
		return nil
	}
	r.skipEmptySegments()
	return &r.flowGraph
}

// isEpilogue reports whether code is what follows the end of the last segment.
func (r *graphReader) isEpilogue(code []wasm.Instr) bool {
	var want pattern
	if r.loop != 0 {
		want = pattern{wasm.Plain(wasm.OpUnreachable), wasm.Plain(wasm.OpEnd)}
	}
	if r.unwind != 0 {
		want = append(want, wasm.I32Const(1), wasm.Plain(wasm.OpEnd))
	}
	return len(code) == len(want) && want.starts(code)
}

func (r *graphReader) endsInCall(code []wasm.Instr) bool {
	n := len(code)
	return r.unwind != 0 && n >= 4 && code[n-1].Op == wasm.OpBrIf && !isJump(code[n-1]) && code[n-1].Index == r.unwind &&
		reloadSP.ends(code[:n-1])
}

// readSegment reads up to the end of a wrapper, turning jumps through the loop into direct ones.
func (r *graphReader) readSegment(code []wasm.Instr) (own, rest []wasm.Instr, ok bool) {
	var open []int // where each open block starts in own
	own = code[:0] // which never overtakes the reading
	for i, in := range code {
		switch {
		case in.Op == wasm.OpEnd && len(open) == 0:
			return slices.Clip(own), code[i+1:], true
		case in.Op == wasm.OpEnd:
			start := open[len(open)-1]
			open, own = open[:len(open)-1], r.closeBlock(own, start)
			continue
		case in.Op.OpensBlock():
			open = append(open, len(own))
		case in.Op == wasm.OpBr && in.Index == r.loop && r.loop != 0 && goJump[:2].ends(own):
			pc := own[len(own)-2].Value
			if pc < 0 || pc >= int64(len(r.table)) || r.table[pc] == r.wrappers {
				return nil, nil, false
			}
			own, in = own[:len(own)-2], jump(wasm.OpBr, int(r.wrappers-r.table[pc]))
		default:
			for label := range in.Targets {
				if label != r.unwind && label <= r.wrappers {
					return nil, nil, false
				}
			}
		}
		own = append(own, in)
	}
	return nil, nil, false
}

// closeBlock ends the block that opens at own[start]. An if around a jump becomes a br_if. An if around
// a call is the growing of the stack or a nil dereference; neither comes back, so it moves out of line.
func (r *graphReader) closeBlock(own []wasm.Instr, start int) []wasm.Instr {
	if inside := own[start+1:]; own[start].Op == wasm.OpIf && own[start].Value == wasm.EmptyBlockType {
		const callLength = 5 // the resume argument, the call, reloading SP, and the br_if
		switch {
		case len(inside) == 1 && inside[0].Op == wasm.OpBr && isJump(inside[0]):
			return append(own[:start], jump(wasm.OpBrIf, int(inside[0].Index)))
		case len(inside) == len(pushReturn)+callLength && pushReturn.starts(inside) && r.endsInCall(inside) &&
			(pattern{wasm.I32Const(0), anyOf(wasm.OpCall)}).starts(inside[len(pushReturn):]):
			r.segments = append(r.segments, segment{code: append(slices.Clone(inside), wasm.Plain(wasm.OpUnreachable))})
			return append(own[:start], jump(wasm.OpBrIf, len(r.segments)-1))
		}
	}
	return append(own, wasm.Plain(wasm.OpEnd))
}

// skipEmptySegments sends jumps and resumes past segments that only jump.
func (f *flowGraph) skipEmptySegments() {
	final := func(i int) int {
		for hops := 0; hops < 8 && len(f.segments[i].code) == 1 && isJump(f.segments[i].code[0]); hops++ {
			i = int(f.segments[i].code[0].Index)
		}
		return i
	}
	for i := range f.segments {
		for in := range f.jumps(i) {
			in.Index = uint32(final(int(in.Index)))
		}
	}
	for i := 1; i < len(f.resumes); i++ {
		f.resumes[i].segment = final(f.resumes[i].segment)
	}
}
