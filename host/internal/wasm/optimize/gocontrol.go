package optimize

import (
	"slices"

	"github.com/mrhost/mrhost/host/internal/wasm"
)

// controlWriter writes a tree of segments as blocks and loops.
//
// A jump into the middle of a loop, which is mostly a goroutine resuming, sets local 0 and enters at the
// top, where a test sends it on. Loops that call nothing have no such test.
type controlWriter struct {
	*wasm.Body
	*flowGraph
	leaves  []*node
	entered map[resume]*node // the outermost loop that knows each inner place
	out     []wasm.Instr
}

// rebuildControl replaces a Go function's dispatch loop with direct branches and real loops.
func (g *goModule) rebuildControl(b *wasm.Body) {
	f := g.readGraph(b)
	if f == nil {
		return
	}
	root, leaves := findLoops(f)
	if root == nil {
		return
	}
	firstLabel := b.Labels
	w := controlWriter{Body: b, flowGraph: f, leaves: leaves, entered: map[resume]*node{}}
	w.label(root)
	for _, r := range f.resumes {
		w.enter(root, r)
	}
	if len(f.resumes) > 1 {
		root.inner = f.resumes
	}
	for from, leaf := range leaves {
		if leaf == nil {
			continue
		}
		for in := range f.jumps(from) {
			to := int(in.Index)
			w.enter(commonLoop(leaf, leaves[to]), resume{f.segments[to].pcs, to})
		}
	}

	w.out = append(b.NewCode(2*len(b.Code)), reloadSP...)
	if f.unwind != 0 {
		w.out = append(w.out, wasm.Opening(wasm.OpBlock, f.unwind))
	}
	w.writeChildren(root)
	if f.unwind != 0 {
		w.out = append(w.out, wasm.Plain(wasm.OpEnd), wasm.I32Const(1))
	}
	if len(w.out) <= maxGrowth*len(b.Code) {
		b.Code = append(w.out, wasm.Plain(wasm.OpEnd))
		dropIdleBlocks(b, func(label uint32) bool { return label >= firstLabel })
	}
}

func (w *controlWriter) label(n *node) {
	n.before, n.again = w.NewLabel(), w.NewLabel()
	for _, child := range n.children {
		w.label(child)
	}
}

// commonLoop returns the innermost loop, or the root, that holds both segments.
func commonLoop(a, b *node) *node {
	for a, b = a.parent, b.parent; a != b; {
		if a.depth > b.depth {
			a = a.parent
		} else {
			b = b.parent
		}
	}
	return a
}

// childHolding returns the child of loop that is, or holds, leaf.
func childHolding(loop, leaf *node) *node {
	for leaf.parent != loop {
		leaf = leaf.parent
	}
	return leaf
}

// enter tells the loops between from and a place that they are entered on the way to it.
func (w *controlWriter) enter(from *node, r resume) {
	known := w.entered[r]
	for loop := w.leaves[r.segment].parent; loop != from; loop = loop.parent {
		if known != nil && loop.depth >= known.depth {
			continue
		}
		w.entered[r] = loop
		if loop.segment != r.segment {
			loop.inner = append(loop.inner, r)
		}
	}
}

func (w *controlWriter) writeChildren(parent *node) {
	for _, child := range slices.Backward(parent.children) {
		w.out = append(w.out, wasm.Opening(wasm.OpBlock, child.before))
	}
	w.writeDispatch(parent)
	for _, child := range parent.children {
		w.out = append(w.out, wasm.Plain(wasm.OpEnd))
		if child.children == nil {
			w.writeSegment(child)
			continue
		}
		w.out = append(w.out, wasm.Opening(wasm.OpLoop, child.again))
		w.writeChildren(child)
		w.out = append(w.out, wasm.Plain(wasm.OpEnd), wasm.Plain(wasm.OpUnreachable))
	}
}

// writeDispatch sends a nonzero local 0 on its way. It uses no if, after which wazero forgets the bounds that it has checked.
func (w *controlWriter) writeDispatch(parent *node) {
	if len(parent.inner) == 0 {
		return
	}
	selector, usual := wasm.Indexed(wasm.OpLocalGet, resumeLocal), w.NewLabel()
	w.out = append(w.out, wasm.Opening(wasm.OpBlock, usual), selector, wasm.Plain(wasm.OpI32Eqz), wasm.Indexed(wasm.OpBrIf, usual),
		selector, wasm.I32Const(wasm.RareMark), wasm.Plain(wasm.OpI32Eq), wasm.Indexed(wasm.OpBrIf, usual))
	for _, r := range parent.inner {
		w.out = append(w.out, selector, wasm.I32Const(r.first), wasm.Plain(wasm.OpI32Sub), wasm.I32Const(r.count),
			wasm.Plain(wasm.OpI32LtU), wasm.Indexed(wasm.OpBrIf, childHolding(parent, w.leaves[r.segment]).before))
	}
	if parent.parent == nil {
		w.out = append(w.out, wasm.Plain(wasm.OpUnreachable))
	}
	w.out = append(w.out, wasm.Plain(wasm.OpEnd))
}

func (w *controlWriter) writeSegment(from *node) {
	for _, in := range w.segments[from.segment].code {
		if !isJump(in) {
			w.out = append(w.out, in)
			continue
		}
		to := w.leaves[in.Index]
		loop := commonLoop(from, to)
		target := childHolding(loop, to)
		label := target.before
		if loop.parent != nil && loop.segment == to.segment {
			target, label = loop, loop.again
		}
		if len(target.inner) > 0 {
			var pc int64
			if target.segment != to.segment {
				pc = w.segments[to.segment].pcs.first
			}
			w.out = append(w.out, wasm.I32Const(pc), wasm.Indexed(wasm.OpLocalSet, resumeLocal))
		}
		w.out = append(w.out, wasm.Indexed(in.Op, label))
	}
}
