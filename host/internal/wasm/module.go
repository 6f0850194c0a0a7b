// Package wasm reads untrusted WebAssembly modules within fixed bounds and meters them, so that they count their
// work and call the host at intervals. The sandbox's safety rests on this package. It does not rest on
// package optimize, which may change a module between Parse and Meter.
//
// Parse checks structure, sizes and every index, so that a module cannot name what a rewrite adds.
// Operand types are left to the engine, which validates the rewritten module.
package wasm

import (
	"slices"
	"strings"
)

// Version changes whenever a rewrite's output does; it is part of the key of cached code.
const Version = 13

// ValueType is a value type's code in the binary format.
type ValueType byte

// The value types of WebAssembly 2.0.
const (
	I32       ValueType = 0x7f
	I64       ValueType = 0x7e
	F32       ValueType = 0x7d
	F64       ValueType = 0x7c
	V128      ValueType = 0x7b
	FuncRef   ValueType = 0x70
	ExternRef ValueType = 0x6f
)

var valueTypeNames = map[ValueType]string{
	I32: "i32", I64: "i64", F32: "f32", F64: "f64", V128: "v128", FuncRef: "funcref", ExternRef: "externref",
}

// Type is a function's signature.
type Type struct{ Params, Results []ValueType }

// Equal reports whether two signatures are the same.
func (t Type) Equal(u Type) bool {
	return slices.Equal(t.Params, u.Params) && slices.Equal(t.Results, u.Results)
}

// String gives the form "(i32, i64) -> (i32)".
func (t Type) String() string {
	list := func(types []ValueType) string {
		names := make([]string, len(types))
		for i, v := range types {
			names[i] = valueTypeNames[v]
		}
		return "(" + strings.Join(names, ", ") + ")"
	}
	return list(t.Params) + " -> " + list(t.Results)
}

// Module is a decoded module. Functions are numbered through Imports, then Functions.
type Module struct {
	Types     []Type
	Imports   []Import
	Functions []Function
	Tables    []Table
	Memories  []Limits // at most one
	Globals   []Global
	Exports   []Export
	Start     *uint32
	Elements  []Element
	Data      []Data
	// BuiltByGo is true if the module carries the mark of Go's linker.
	BuiltByGo bool

	// NamesData is true if some instruction refers to a data segment by its index.
	NamesData bool
}

// Import is an imported function, the only kind of import there is.
type Import struct {
	Module, Name string
	Type         uint32
}

// Function is a function that the module defines.
type Function struct {
	Name   string
	Type   uint32
	Locals []Locals
	Body   []byte // instructions, with the final end
	// Rare is true if the code that calls it is expected to run seldom.
	Rare bool
}

// Locals declares Count locals of one type.
type Locals struct {
	Count uint32
	Type  ValueType
}

// Limits is the size of a table or memory.
type Limits struct {
	Min uint32
	Max *uint32
}

// Table is a table of references.
type Table struct {
	Type ValueType
	Limits
}

// Global is a global variable.
type Global struct {
	Type    ValueType
	Mutable bool
	Init    Instr
}

// Export makes a function, table, memory or global visible to the host.
type Export struct {
	Name  string
	Kind  byte
	Index uint32
}

// The kinds of export.
const (
	ExportFunction = iota
	ExportTable
	ExportMemory
	ExportGlobal
)

// Mode says when a segment is used.
type Mode byte

// The modes of a segment.
const (
	Active Mode = iota
	Passive
	Declarative
)

// Element is an element segment. Each item is a ref.func or a ref.null.
type Element struct {
	Mode   Mode
	Table  uint32
	Offset uint32
	Type   ValueType
	Items  []Instr
}

// Data is a data segment.
type Data struct {
	Mode   Mode
	Offset uint32
	Bytes  []byte
}

// TypeOf returns the signature of the function with this index.
func (m *Module) TypeOf(function uint32) Type {
	if int(function) < len(m.Imports) {
		return m.Types[m.Imports[function].Type]
	}
	return m.Types[m.Functions[int(function)-len(m.Imports)].Type]
}

func (m *Module) functionCount() int { return len(m.Imports) + len(m.Functions) }

// AddType returns the index of a signature, adding it if it is new.
func (m *Module) AddType(t Type) uint32 {
	i := slices.IndexFunc(m.Types, t.Equal)
	if i < 0 {
		i = len(m.Types)
		m.Types = append(m.Types, t)
	}
	return uint32(i)
}

// HelperPrefix starts the name of every function that a rewrite adds.
const HelperPrefix = "mrhost:"

// AddHelper appends a function written in Assemble's text, and returns its index.
func (m *Module) AddHelper(name string, t Type, locals []Locals, text string) uint32 {
	m.Functions = append(m.Functions, Function{Name: HelperPrefix + name, Type: m.AddType(t), Locals: locals, Body: Assemble(text)})
	return uint32(m.functionCount() - 1)
}
