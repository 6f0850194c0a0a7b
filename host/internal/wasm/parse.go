package wasm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Header starts every module: the magic number and the format's version.
const Header = "\x00asm\x01\x00\x00\x00"

const (
	customSection = iota
	typeSection
	importSection
	functionSection
	tableSection
	memorySection
	globalSection
	exportSection
	startSection
	elementSection
	codeSection
	dataSection
	dataCountSection
)

var sectionOrder = []byte{
	typeSection, importSection, functionSection, tableSection, memorySection, globalSection,
	exportSection, startSection, elementSection, dataCountSection, codeSection, dataSection,
}

// Parse decodes and checks a module, in time and memory linear in its size. The result shares
// binary's bytes. Of the custom sections only function names are kept: a rewrite would leave
// the offsets in debugging information wrong.
func Parse(binary []byte) (*Module, error) {
	if !bytes.HasPrefix(binary, []byte(Header[:4])) {
		return nil, errors.New("the file is not a WebAssembly module: give a .wasm file, or a guest's source folder")
	}
	p := parser{reader: reader{data: binary}, Module: &Module{}}
	p.within(uint64(len(binary)), MaxModuleSize, "bytes")
	if string(p.bytes(uint32(len(Header)))) != Header {
		p.unsupported("the component model or another version of the format")
	}
	for order := sectionOrder; len(p.data) > 0; {
		id := p.byte()
		content := p.bytes(p.u32())
		if id == tagSection {
			p.unsupported(exceptions)
		}
		if id != customSection {
			position := slices.Index(order, id)
			if position < 0 {
				p.malformed("section %d is unknown or out of order", id)
			}
			order = order[position+1:]
		}
		if p.err != nil {
			break
		}
		rest := p.data
		p.data = content
		p.section(id)
		if len(p.data) > 0 {
			p.malformed("section %d has bytes left over", id)
		}
		if p.err == nil {
			p.data = rest
		}
	}
	if p.bodies != len(p.Functions) {
		p.malformed("it has %d functions and %d bodies", len(p.Functions), p.bodies)
	}
	if p.err != nil {
		return nil, p.err
	}
	referring, err := p.checkBodies()
	if err != nil {
		return nil, err
	}
	p.tableReferences(referring)
	p.readNames()
	return p.Module, nil
}

type parser struct {
	reader
	*Module
	bodies       int
	elementItems uint64
	names        []byte
}

func (p *parser) section(id byte) {
	r := &p.reader
	switch id {
	case customSection:
		switch string(p.bytes(p.u32())) {
		case "name":
			p.names = p.data
		case "go:buildid":
			p.BuiltByGo = true
		case "producers":
			p.BuiltByGo = p.BuiltByGo || bytes.Contains(p.data, []byte("Go cmd/compile"))
		}
		p.data = nil
	case typeSection:
		p.Types = vector(r, maxTypes, "types", p.signature)
	case importSection:
		p.Imports = vector(r, maxImports, "imports", p.importEntry)
	case functionSection:
		p.Functions = vector(r, maxFunctions, "functions", func() Function {
			return Function{Type: p.index(len(p.Types), "type")}
		})
	case tableSection:
		p.Tables = vector(r, maxTables, "tables", p.table)
	case memorySection:
		if ahead := *r; ahead.u32() > 1 {
			p.unsupported(multiMemory)
		}
		p.Memories = vector(r, 1, "memories", func() Limits { return p.limits(maxPages, "pages of memory") })
	case globalSection:
		for n := p.count(maxGlobals, "globals"); n > 0 && p.err == nil; n-- {
			global := Global{Type: p.valueType(), Mutable: p.index(2, "mutability") == 1, Init: p.constant()}
			p.Globals = append(p.Globals, global)
		}
	case exportSection:
		p.Exports = vector(r, maxExports, "exports", p.export)
	case startSection:
		p.Start = new(p.index(p.functionCount(), "function"))
		if p.err == nil && !p.TypeOf(*p.Start).Equal(Type{}) {
			p.malformed("its start function has parameters or results")
		}
	case elementSection:
		p.Elements = vector(r, maxSegments, "element segments", p.element)
	case dataCountSection:
		p.within(uint64(p.u32()), maxSegments, "data segments")
	case codeSection:
		p.bodies = int(p.count(maxFunctions, "functions"))
		for i := range min(p.bodies, len(p.Functions)) {
			p.Functions[i].Body = p.bytes(p.count(maxFunctionSize, "bytes in a function"))
		}
	case dataSection:
		p.Data = vector(r, maxSegments, "data segments", p.dataSegment)
	}
}

func (p *parser) signature() Type {
	if form := p.byte(); form != 0x60 {
		p.refuseType(form)
	}
	return Type{
		Params:  vector(&p.reader, maxParams, "parameters in a type", p.valueType),
		Results: vector(&p.reader, maxParams, "results in a type", p.valueType),
	}
}

func (p *parser) importEntry() Import {
	module, name := p.name(), p.name()
	switch p.byte() {
	case ExportFunction:
	case tagKind:
		p.unsupported(exceptions)
	default:
		p.fail(fmt.Errorf("the module has an imported memory, table or global (%.80q), and a guest may import only functions: link it as a program of its own", module+"."+name))
	}
	return Import{module, name, p.index(len(p.Types), "type")}
}

func (p *parser) limits(limit uint64, things string) Limits {
	flags := p.byte()
	if flags > 1 {
		p.refuseLimits(flags)
	}
	l := Limits{Min: p.u32()}
	p.within(uint64(l.Min), limit, things)
	if flags == 1 {
		l.Max = new(p.u32())
	}
	return l
}

func (p *parser) referenceType() ValueType {
	t := p.valueType()
	if t != FuncRef && t != ExternRef {
		p.malformed("%s is not a reference type", valueTypeNames[t])
	}
	return t
}

func (p *parser) table() Table {
	if bytes.HasPrefix(p.data, []byte{0x40, 0}) { // a table with an initial value
		p.unsupported(typedFunctions)
	}
	return Table{p.referenceType(), p.limits(maxTableEntries, "table entries")}
}

func (p *parser) export() Export {
	e := Export{Name: p.name(), Kind: byte(p.index(ExportGlobal+1, "export kind"))}
	counts := [...]int{p.functionCount(), len(p.Tables), len(p.Memories), len(p.Globals)}
	e.Index = p.index(counts[e.Kind], [...]string{"function", "table", "memory", "global"}[e.Kind])
	return e
}

func (p *parser) element() Element {
	const notActive, explicit, expressions = 1, 2, 4
	flags := p.index(8, "element segment kind")
	e := Element{Type: FuncRef}
	switch flags &^ expressions {
	case notActive:
		e.Mode = Passive
	case notActive | explicit:
		e.Mode = Declarative
	case explicit:
		e.Table = p.index(len(p.Tables), "table")
	}
	if e.Mode == Active {
		e.Offset = p.offset()
	}
	switch {
	case flags&^expressions == 0:
	case flags&expressions != 0:
		e.Type = p.referenceType()
	default:
		p.index(1, "element kind")
	}
	e.Items = vector(&p.reader, maxTableEntries, "table entries", func() Instr {
		if flags&expressions != 0 {
			return p.constant()
		}
		return Instr{Op: OpRefFunc, Index: p.index(p.functionCount(), "function")}
	})
	p.elementItems += uint64(len(e.Items))
	p.within(p.elementItems, maxTableEntries, "table entries")
	return e
}

func (p *parser) dataSegment() Data {
	var d Data
	switch p.index(3, "data segment kind") {
	case 1:
		d.Mode = Passive
	case 2:
		p.index(1, "memory")
		fallthrough
	default:
		d.Offset = p.offset()
	}
	d.Bytes = p.bytes(p.u32())
	return d
}

// readNames takes what it can from the name section, whose faults do not make a module invalid.
func (p *parser) readNames() {
	const functionNames, longest = 1, 256
	for section := (reader{data: p.names}); len(section.data) > 0; {
		id, r := section.byte(), reader{data: section.bytes(section.u32())}
		if id != functionNames {
			continue
		}
		for n := r.u32(); n > 0 && r.err == nil; n-- {
			i, name := int(r.u32())-len(p.Imports), r.bytes(r.u32())
			if i >= 0 && i < len(p.Functions) {
				p.Functions[i].Name = strings.ToValidUTF8(string(name[:min(len(name), longest)]), "?")
			}
		}
	}
}
