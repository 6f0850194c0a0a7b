package wasm

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// What Meter adds for the host. The module counts the global FuelExport down, and when it is below
// zero calls the import refill(left i64) -> i64 for a new value.
const (
	MeterModule  = "mrhost:meter"
	RefillImport = "refill"
	FuelExport   = "mrhost:fuel"
	// StartExport is the module's start function, if it has one, for the host to call first.
	StartExport = "mrhost:start"
)

// atEntry is the position before a function's first instruction.
const atEntry = -1

// anyIndex lifts the reader's bounds on locals and labels, for code that has been checked.
const anyIndex = 1<<31 - 1

type meter struct {
	*Module
	interpreter bool
	fuel        uint32 // the global
	refill      uint32 // the helper that calls the import
	newImport   uint32
	functions   []meteredFunction
	helpers     map[Op]func(*Body, []Instr, Instr) []Instr
	// writing adds the checks to functions that have been priced. Callers need only the price.
	writing errgroup.Group
}

type meteredFunction struct {
	callees []int
	// indirect is true if it calls through a table.
	indirect      bool
	visited, done bool
	// reentered is true if a call to it was met while it was being visited: every cycle of direct
	// calls has such a function.
	reentered bool
	// recursive is true if it may be on the stack many times, or may call one that is.
	recursive bool
	// owed is what its callers count and pay for it; zero if it has a check at its entry.
	owed path
}

// Meter makes the module spend fuel, so that no more than a bounded amount of work passes between
// calls to the host, and gives every table a maximum. It keeps only the exports named.
func (m *Module) Meter(exports ...string) error {
	mt := &meter{Module: m, interpreter: m.isInterpreter(), fuel: uint32(len(m.Globals)), newImport: uint32(len(m.Imports))}
	mt.functions = make([]meteredFunction, len(m.Functions))
	InParallel(len(m.Functions), func(i int) { mt.functions[i].callees, mt.functions[i].indirect = mt.callees(&m.Functions[i]) })
	m.Globals = append(m.Globals, Global{Type: I64, Mutable: true, Init: I64Const(0)})
	mt.addHelpers()
	mt.writing.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i := range mt.functions {
		mt.visit(i)
	}
	_ = mt.writing.Wait()
	m.Imports = append(m.Imports, Import{MeterModule, RefillImport, m.AddType(Type{[]ValueType{I64}, []ValueType{I64}})})
	mt.renumberSections(exports)
	for i := range m.Tables {
		if t := &m.Tables[i]; t.Max == nil || *t.Max > maxTableEntries {
			t.Max = new(uint32(maxTableEntries))
		}
	}
	size := 0
	for _, f := range m.Functions {
		size += len(f.Body)
	}
	if size > maxRewrittenSize {
		return fmt.Errorf("the module has %d bytes of code once metered, and the limit is %d: build a smaller one", size, maxRewrittenSize)
	}
	return nil
}

// renumber gives a function's index once the refill import is there.
func (mt *meter) renumber(function uint32) uint32 {
	if function >= mt.newImport {
		return function + 1
	}
	return function
}

func (mt *meter) renumberSections(exports []string) {
	mt.Exports = slices.DeleteFunc(mt.Exports, func(e Export) bool { return !slices.Contains(exports, e.Name) })
	mt.Exports = append(mt.Exports, Export{FuelExport, ExportGlobal, mt.fuel})
	if mt.Start != nil {
		mt.Exports, mt.Start = append(mt.Exports, Export{StartExport, ExportFunction, *mt.Start}), nil
	}
	for i, e := range mt.Exports {
		if e.Kind == ExportFunction {
			mt.Exports[i].Index = mt.renumber(e.Index)
		}
	}
	reference := func(in *Instr) {
		if in.Op == OpRefFunc {
			in.Index = mt.renumber(in.Index)
		}
	}
	for i := range mt.Globals {
		reference(&mt.Globals[i].Init)
	}
	for _, e := range mt.Elements {
		for i := range e.Items {
			reference(&e.Items[i])
		}
	}
}

// visit meters a function after those it calls. A cheap function needs no check at its entry unless
// it closes a cycle or calls through a table, so every recursion still passes a check.
func (mt *meter) visit(i int) {
	f := &mt.functions[i]
	if f.visited {
		f.reentered = f.reentered || !f.done
		return
	}
	f.visited = true
	f.recursive = f.indirect
	for _, callee := range f.callees {
		mt.visit(callee)
		f.recursive = f.recursive || mt.functions[callee].recursive || !mt.functions[callee].done
	}
	b := mt.Open(&mt.Functions[i])
	p := mt.price(b, f.recursive)
	if !f.reentered && !f.indirect && p.entry.work <= maxUnchecked {
		f.owed, p.entry = p.entry, path{}
		if mt.interpreter && f.owed.due > maxOwed {
			p.charges[atEntry], f.owed.due = f.owed.due, 0
		}
	}
	f.done = true
	mt.writing.Go(func() error {
		mt.insertChecks(b, p)
		b.Close()
		return nil
	})
}

// callees lists the defined functions that f calls, and says whether it calls through a table.
func (mt *meter) callees(f *Function) (direct []int, indirect bool) {
	for r := (reader{data: f.Body}); len(r.data) > 0; {
		in := r.instr(mt.Module, anyIndex, anyIndex)
		if in.Op == OpCall && in.Index >= mt.newImport {
			direct = append(direct, int(in.Index-mt.newImport))
		}
		indirect = indirect || in.Op == OpCallIndirect
	}
	return direct, indirect
}

func (mt *meter) insertChecks(b *Body, p price) {
	out := b.NewCode(len(b.Code) + 16*len(p.after) + 16)
	var ending []Instr
	out = mt.appendCharge(out, p.charges[atEntry])
	if p.entry.work > 0 {
		// As a loop that the function returns from, which puts the refill out of the way.
		out, ending = mt.appendLoop(b, out, Opening(OpLoop, b.NewLabel()), p.entry.due, Indexed(OpGlobalGet, mt.fuel), 0)
		ending = slices.Concat([]Instr{Plain(OpReturn)}, ending, []Instr{Plain(OpEnd), Plain(OpUnreachable)})
	}
	carried := carriedLocals(b, MatchEnds(b.Code))
	var tails [][]Instr // for each open block, what replaces its end
	for i, in := range b.Code {
		cost, checked := p.after[i]
		switch {
		case in.Op == OpLoop && in.Value == EmptyBlockType:
			counter := Indexed(OpGlobalGet, mt.fuel)
			if !p.calling[i] {
				counter = Indexed(OpLocalGet, b.ScratchLocal(I64, 0))
			}
			var tail []Instr
			out, tail = mt.appendLoop(b, out, in, cost, counter, carried[in.Index])
			tails = append(tails, tail)
			continue
		case in.Op == OpEnd && len(tails) == 0:
			out = append(append(out, ending...), in)
		case in.Op == OpEnd:
			tail := tails[len(tails)-1]
			tails = tails[:len(tails)-1]
			out = append(append(out, tail...), in)
		case in.Op == OpCall:
			out = append(out, Indexed(OpCall, mt.renumber(in.Index)))
		case in.Op > OpMemorySize && mt.helpers[in.Op] != nil:
			out = mt.helpers[in.Op](b, out, in)
		default:
			if in.Op.OpensBlock() {
				tails = append(tails, nil)
			}
			out = append(out, in)
		}
		if checked {
			out = mt.appendCheck(b, out, cost)
		}
		out = mt.appendCharge(out, p.charges[i])
	}
	b.Code = out
}

// appendCharge spends fuel, if cost is not 0. The next check notices whether any is left.
func (mt *meter) appendCharge(out []Instr, cost int64) []Instr {
	if cost == 0 {
		return out
	}
	return append(out, Indexed(OpGlobalGet, mt.fuel), I64Const(cost), Plain(OpI64Sub), Indexed(OpGlobalSet, mt.fuel))
}

// appendCheck spends fuel, and refills if there is none left. wazero gives a join the registers of
// the first branch to it, so that branch is the common one.
func (mt *meter) appendCheck(b *Body, out []Instr, cost int64) []Instr {
	enough, empty := b.NewLabel(), b.NewLabel()
	out = mt.appendCharge(append(out, Opening(OpBlock, enough), Opening(OpBlock, empty)), cost)
	return append(out,
		Indexed(OpGlobalGet, mt.fuel), I64Const(0), Plain(OpI64LtS), Indexed(OpBrIf, empty), Indexed(OpBr, enough),
		Plain(OpEnd), Indexed(OpCall, mt.refill), Plain(OpEnd))
}

// appendLoop opens a loop whose refill lies out of the way, after its body, and returns the code
// that goes before its end:
//
//	block $done  loop $again  block $empty
//	    fuel -= cost;  br_if $empty (fuel < 0);  BODY;  br $done
//	end  refill;  fuel += cost;  br $again  end  end
//
// A loop that calls nothing counts in a local, so that no pass waits for a load. It stores to the
// global too, which is thus right on any way out.
func (mt *meter) appendLoop(b *Body, out []Instr, loop Instr, cost int64, counter Instr, carried localSet) (head, tail []Instr) {
	done, empty := b.NewLabel(), b.NewLabel()
	var load, keep []Instr
	if counter.Op == OpLocalGet {
		load = []Instr{Indexed(OpGlobalGet, mt.fuel), Indexed(OpLocalSet, counter.Index)}
		keep = []Instr{Indexed(OpLocalTee, counter.Index)}
	}
	change := func(op Op) []Instr {
		return slices.Concat([]Instr{I64Const(cost), Plain(op)}, keep, []Instr{Indexed(OpGlobalSet, mt.fuel)})
	}
	head = append(append(out, load...), Opening(OpBlock, done), loop, Opening(OpBlock, empty), counter)
	head = append(append(head, change(OpI64Sub)...), counter, I64Const(0), Plain(OpI64LtS), Indexed(OpBrIf, empty))
	return head, slices.Concat(
		[]Instr{Indexed(OpBr, done), Plain(OpEnd)}, mt.renew(b, carried),
		[]Instr{Indexed(OpCall, mt.refill), Indexed(OpGlobalGet, mt.fuel)},
		change(OpI64Add), []Instr{Indexed(OpBr, loop.Index), Plain(OpEnd)})
}
