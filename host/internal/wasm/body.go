package wasm

import "slices"

// body is a function open for rewriting. Branches name labels, not depths, so code can be moved
// and wrapped freely: each block, loop and if has its label in Index, and the function's is 0.
type body struct {
	*Function
	code    []Instr // with the final end
	locals  uint32  // parameters included
	labels  uint32
	scratch map[scratchKey]uint32
}

type scratchKey struct {
	valueType ValueType
	number    int
}

// open decodes a function that has been checked.
func (m *Module) open(f *Function) *body {
	b := &body{Function: f, locals: uint32(len(m.Types[f.Type].Params)), labels: 1}
	for _, l := range f.Locals {
		b.locals += l.Count
	}
	b.code = make([]Instr, 0, len(f.Body)/2+1)
	scope := []uint32{0}
	for r := (reader{data: f.Body}); len(r.data) > 0; {
		in := r.instr(m, int(b.locals), len(scope))
		switch {
		case in.Op.opensBlock():
			in.Index = b.newLabel()
			scope = append(scope, in.Index)
		case in.Op == opEnd:
			scope = scope[:len(scope)-1]
		default:
			in.relabel(func(depth uint32) uint32 { return scope[len(scope)-1-int(depth)] })
		}
		b.code = append(b.code, in)
	}
	return b
}

// close encodes the code back into the function.
func (b *body) close() {
	encoded := make([]byte, 0, len(b.Body)+len(b.Body)/8)
	levels := make([]uint32, b.labels)
	var level uint32
	for _, in := range b.code {
		switch {
		case in.Op.opensBlock():
			level++
			levels[in.Index] = level
		case in.Op == opEnd:
			level--
		default:
			in.relabel(func(label uint32) uint32 { return level - levels[label] })
		}
		encoded = appendInstr(encoded, in)
	}
	b.Body = encoded
}

// relabel maps the targets of a branch, and leaves other instructions alone.
func (in *Instr) relabel(to func(uint32) uint32) {
	switch in.Op {
	case opBr, opBrIf:
		in.Index = to(in.Index)
	case opBrTable:
		in.List = slices.Clone(in.List)
		for i, label := range in.List {
			in.List[i] = to(label)
		}
	}
}

func (b *body) newLabel() uint32 {
	b.labels++
	return b.labels - 1
}

func (b *body) newLocal(t ValueType) uint32 {
	b.Locals = append(b.Locals, Locals{1, t})
	b.locals++
	return b.locals - 1
}

// scratchLocal returns a local for values that live only within one inserted sequence.
func (b *body) scratchLocal(t ValueType, number int) uint32 {
	key := scratchKey{t, number}
	if _, ok := b.scratch[key]; !ok {
		if b.scratch == nil {
			b.scratch = map[scratchKey]uint32{}
		}
		b.scratch[key] = b.newLocal(t)
	}
	return b.scratch[key]
}
