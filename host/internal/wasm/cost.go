package wasm

import "slices"

// A unit of fuel is about one instruction. Code is paid for before it runs, at the price of its
// longest path to the next charge. A check is a charge that also calls the host if no fuel is left.
const (
	// maxUnchecked is the most that a function with no check of its own may do between checks. Callers pay for it.
	maxUnchecked = 400
	// maxAfterCall is the most that may lie unchecked between a call and the return of a function that could be part
	// of a recursion, where a million frames may return one after another.
	maxAfterCall = 512
	// maxStraight is the most that one check pays for.
	maxStraight = 8192
	// hostCallCost is the price of leaving compiled code.
	hostCallCost = 200
)

// An interpreter would pay for its slowest instruction at every dispatch, so it gets more charges. They cost
// a tenth of some other guests' speed, which are therefore spared them.
const (
	// minDispatchTargets is the width of a br_table that marks a module as an interpreter.
	minDispatchTargets = 100
	// maxAdvance is the most that it pays before a branch for one side of it. A dearer side has its own charge.
	maxAdvance = 128
	// maxOwed is the most that callers pay for a function with no check. A dearer one has a charge at its entry.
	maxOwed = 64
)

// isInterpreter leaves out Go, whose wide tables only resume goroutines.
func (m *Module) isInterpreter() bool {
	return !m.BuiltByGo && slices.ContainsFunc(m.Functions, func(f Function) bool {
		for r := (reader{data: f.Body}); len(r.data) > 0; {
			in := r.instr(m, anyIndex, anyIndex)
			if in.Op == OpBrTable && len(slices.Compact(slices.Sorted(slices.Values(in.List())))) >= minDispatchTargets {
				return true
			}
		}
		return false
	})
}

// path is the worst way from some place to the next check.
type path struct {
	// work is how much may be done on the way, and due how much of that no later charge pays for.
	work, due int64
	// leaving is the most work on a way that returns before any check, or 0 if there is no such way.
	leaving int64
}

// plus returns the way that does q and then p.
func (p path) plus(q path) path {
	return path{p.work + q.work, p.due + q.due, p.leaving + q.work*min(p.leaving, 1)}
}

func (p path) or(q path) path {
	return path{max(p.work, q.work), max(p.due, q.due), max(p.leaving, q.leaving)}
}

func flat(cost int64) path { return path{work: cost, due: cost} }

// prepaid is the way out of a loop, which the check before the loop has paid for.
func (p path) prepaid() path { return path{leaving: min(p.leaving, 1)} }

// loopExits marks the labels whose ends are reached by leaving a loop.
func loopExits(b *Body, openers []int32) []bool {
	exits, depths, depth := make([]bool, b.Labels), make([]int, b.Labels), 0
	for i, in := range b.Code[:len(b.Code)-1] {
		switch {
		case in.Op == OpLoop:
			depth++
			exits[in.Index] = true
		case in.Op.OpensBlock():
			depths[in.Index] = depth
		case in.Op == OpEnd && b.Code[openers[i]].Op == OpLoop:
			depth--
		default:
			for label := range in.Targets {
				exits[label] = exits[label] || depths[label] < depth
			}
		}
	}
	return exits
}

// price is where a function's checks and charges go, and what each costs.
type price struct {
	entry path
	// after maps the position of an instruction to the check that follows it. Every loop has one.
	after map[int]int64
	// charges is the same for charges that are no checks.
	charges map[int]int64
	// calling holds the positions of the loops in which other code may spend fuel.
	calling map[int]bool
}

// pathScope is a block or loop that the backward walk is inside.
type pathScope struct {
	label   uint32
	rest    path // the cost from its end on
	orElse  path // the cost of an if whose condition is false
	exits   path // of a loop: the dearest way on after leaving it
	calling bool
}

// price walks a function backwards, keeping the cost of the longest path to the next check.
// A loop's check pays for one pass; what follows the loop is paid for by the check before it.
func (mt *meter) price(b *Body, recursive bool) price {
	p := price{after: map[int]int64{}, charges: map[int]int64{}, calling: map[int]bool{}}
	openers := MatchEnds(b.Code)
	exits := loopExits(b, openers)
	var scopes, loops []*pathScope
	targets := make([]struct {
		rest  path
		loops int // how many loops a branch to it stays inside
	}, b.Labels)
	branch := func(label uint32) path {
		t := targets[label]
		if t.loops == len(loops) {
			return t.rest
		}
		loops[t.loops].exits = loops[t.loops].exits.or(t.rest)
		return t.rest.prepaid()
	}
	spends := func() {
		if len(loops) > 0 {
			loops[len(loops)-1].calling = true
		}
	}

	rest := path{leaving: 1}
	targets[0].rest = rest
	for i := len(b.Code) - 2; i >= 0; i-- {
		in := &b.Code[i]
		isCall := in.Op == OpCall || in.Op == OpCallIndirect
		// A call may also return into a loop that then ends.
		mayFollowCall := isCall || in.Op == OpEnd && exits[b.Code[openers[i]].Index]
		if in.Op != OpLoop && (rest.work > maxStraight || recursive && mayFollowCall && rest.leaving > maxAfterCall) {
			p.after[i], rest = rest.due, path{}
			spends()
		}
		// A loop that calls nothing may keep its counter in a register, which a charge would go behind.
		startsBranch := in.Op == OpEnd || in.Op == OpElse || in.Op == OpIf || in.Op == OpBrIf
		if mt.interpreter && startsBranch && rest.due > maxAdvance && (len(loops) == 0 || loops[len(loops)-1].calling) {
			p.charges[i], rest.due = rest.due, 0
		}
		switch in.Op {
		case OpEnd:
			opener := b.Code[openers[i]]
			s := &pathScope{label: opener.Index, rest: rest, orElse: rest}
			scopes = append(scopes, s)
			if opener.Op == OpLoop {
				loops = append(loops, s)
				s.exits, rest = rest, rest.prepaid()
			} else {
				targets[s.label].rest = rest
			}
			targets[s.label].loops = len(loops)
		case OpElse:
			s := scopes[len(scopes)-1]
			s.orElse, rest = rest, s.rest
		case OpBlock, OpIf, OpLoop:
			s := scopes[len(scopes)-1]
			scopes = scopes[:len(scopes)-1]
			switch in.Op {
			case OpIf:
				rest = rest.or(s.orElse).plus(flat(1))
			case OpLoop:
				p.after[i], p.calling[i], rest = rest.due+1, s.calling, s.exits
				rest.leaving = 0 // since the loop starts with a check
				loops = loops[:len(loops)-1]
				if s.calling || in.Value != EmptyBlockType { // only plain loops share the local counter
					spends()
				}
			}
		case OpBr:
			rest = branch(in.Index).plus(flat(1))
		case OpBrIf:
			rest = rest.or(branch(in.Index)).plus(flat(1))
		case OpBrTable:
			rest = path{}
			for _, label := range in.List() {
				rest = rest.or(branch(label).plus(flat(1)))
			}
		case OpReturn:
			rest = path{1, 1, 1}
		case OpUnreachable:
			rest = flat(1)
		default:
			rest = rest.plus(mt.cost(in))
			if isCall || in.Op > OpMemorySize && mt.helpers[in.Op] != nil {
				spends()
			}
		}
	}
	p.entry = rest.plus(flat(1))
	return p
}

// cost is the fixed price of an instruction that does not branch.
func (mt *meter) cost(in *Instr) path {
	switch in.Op {
	case OpCall:
		if int(in.Index) < len(mt.Imports) {
			return flat(hostCallCost)
		}
		return flat(1).plus(mt.functions[int(in.Index)-len(mt.Imports)].owed)
	case OpCallIndirect:
		if mt.interpreter {
			return path{work: 1 + maxUnchecked, due: 1 + maxOwed}
		}
		return flat(1 + maxUnchecked)
	case OpMemoryGrow, OpTableGrow:
		return flat(hostCallCost)
	case OpMemoryCopy, OpMemoryFill:
		return flat(smallBulk / bytesPerFuel)
	default:
		return flat(1)
	}
}

// MatchEnds returns, at the position of each end but the last, the position of what it closes.
func MatchEnds(code []Instr) []int32 {
	openers := make([]int32, len(code))
	var open []int32
	for i, in := range code[:len(code)-1] {
		if in.Op.OpensBlock() {
			open = append(open, int32(i))
		} else if in.Op == OpEnd {
			openers[i], open = open[len(open)-1], open[:len(open)-1]
		}
	}
	return openers
}
