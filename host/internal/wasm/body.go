package wasm

import (
	"slices"
	"sync"
)

// Body is a function open for rewriting. Branches name labels, not depths, so code can be moved
// and wrapped freely: each block, loop and if has its label in Index, and the function's is 0.
type Body struct {
	*Function
	// Code ends with the function's final end.
	Code []Instr
	// Labels is the number of labels given out so far.
	Labels   uint32
	locals   uint32 // parameters included
	scratch  map[scratchKey]uint32
	borrowed []*[]Instr
}

// RareMark is a constant whose use marks code as seldom run. A guest that happens to use it only loses speed.
const RareMark = 0x7ffe_c01d

type scratchKey struct {
	valueType ValueType
	number    int
}

// Open decodes a function that has been checked.
func (m *Module) Open(f *Function) *Body {
	b := &Body{Function: f, locals: uint32(len(m.Types[f.Type].Params)), Labels: 1}
	for _, l := range f.Locals {
		b.locals += l.Count
	}
	b.Code = b.NewCode(len(f.Body)/2 + 1)
	scope := []uint32{0}
	for r := (reader{data: f.Body}); len(r.data) > 0; {
		in := r.instr(m, int(b.locals), len(scope))
		switch {
		case in.Op.OpensBlock():
			in.Index = b.NewLabel()
			scope = append(scope, in.Index)
		case in.Op == OpEnd:
			scope = scope[:len(scope)-1]
		default:
			in = in.Relabeled(func(depth uint32) uint32 { return scope[len(scope)-1-int(depth)] })
		}
		b.Code = append(b.Code, in)
	}
	return b
}

// MostIndirectArguments returns the most arguments that f passes to an import or through a table.
func (m *Module) MostIndirectArguments(f *Function) (most int) {
	for r := (reader{data: f.Body}); len(r.data) > 0; {
		switch in := r.instr(m, anyIndex, anyIndex); {
		case in.Op == OpCallIndirect:
			most = max(most, len(m.Types[in.Index].Params))
		case in.Op == OpCall && int(in.Index) < len(m.Imports):
			most = max(most, len(m.TypeOf(in.Index).Params))
		}
	}
	return most
}

// Close encodes the code back into the function.
func (b *Body) Close() {
	encoded := make([]byte, 0, len(b.Body)+len(b.Body)/8)
	levels := make([]uint32, b.Labels)
	var level uint32
	for _, in := range b.Code {
		switch {
		case in.Op.OpensBlock():
			level++
			levels[in.Index] = level
		case in.Op == OpEnd:
			level--
		default:
			in = in.Relabeled(func(label uint32) uint32 { return level - levels[label] })
		}
		encoded = appendInstr(encoded, in)
	}
	b.Body = encoded
	b.Discard()
}

// Targets yields the labels of a branch, and none for other instructions.
func (in Instr) Targets(yield func(label uint32) bool) {
	switch in.Op {
	case OpBr, OpBrIf:
		yield(in.Index)
	case OpBrTable:
		slices.Values(in.List())(yield)
	}
}

// Relabeled maps the targets of a branch, and leaves other instructions alone.
func (in Instr) Relabeled(to func(uint32) uint32) Instr {
	switch in.Op {
	case OpBr, OpBrIf:
		in.Index = to(in.Index)
	case OpBrTable:
		labels := slices.Clone(in.List())
		for i, label := range labels {
			labels[i] = to(label)
		}
		in.list = &labels
	}
	return in
}

// buffers holds the code of closed bodies, as clearing and collecting new memory for every pass would take longer than the pass.
var buffers = sync.Pool{New: func() any { return new([]Instr) }}

// NewCode returns empty room for code, which must not be used once the body is closed.
func (b *Body) NewCode(capacity int) []Instr {
	buffer := buffers.Get().(*[]Instr)
	*buffer, b.borrowed = slices.Grow(*buffer, capacity), append(b.borrowed, buffer)
	return *buffer
}

// Discard closes the body and leaves the function as it was.
func (b *Body) Discard() {
	for _, buffer := range b.borrowed {
		buffers.Put(buffer)
	}
	b.Code, b.borrowed = nil, nil
}

// NewLocal adds a local.
func (b *Body) NewLocal(t ValueType) uint32 {
	b.Locals = append(b.Locals, Locals{1, t})
	b.locals++
	return b.locals - 1
}

// NewLabel returns a label for a block that is being added.
func (b *Body) NewLabel() uint32 {
	b.Labels++
	return b.Labels - 1
}

// ScratchLocal returns a local for values that live only within one inserted sequence.
func (b *Body) ScratchLocal(t ValueType, number int) uint32 {
	key := scratchKey{t, number}
	if _, ok := b.scratch[key]; !ok {
		if b.scratch == nil {
			b.scratch = map[scratchKey]uint32{}
		}
		b.scratch[key] = b.NewLocal(t)
	}
	return b.scratch[key]
}
