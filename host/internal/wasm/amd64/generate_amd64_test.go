package amd64_test

import (
	"math/rand/v2"
	"slices"

	"github.com/mrhost/mrhost/host/internal/wasm"
	"github.com/mrhost/mrhost/host/internal/wasm/wasmtest"
)

// generator writes functions that use more values than there are registers. Locals with even numbers are i64s.
type generator struct {
	*rand.Rand
	module *wasm.Module
	body   *wasm.Body
	index  int
}

const generatedLocals = 24

var edges = []int64{0, 1, -1, 8, 127, 128, -129, 65528, 65535, 65536, 1<<31 - 1, -1 << 31, 1 << 31, 1<<32 - 1, 1 << 32, -1 << 63, wasm.RareMark}

func (g *generator) add(code ...wasm.Instr) { g.body.Code = append(g.body.Code, code...) }

func (g *generator) among(first, last wasm.Op) {
	g.add(wasm.Plain(first + wasm.Op(g.IntN(int(last-first+1)))))
}

func (g *generator) local(wide bool) uint32 {
	if wide {
		return 2 * g.Uint32N(generatedLocals/2)
	}
	return 2*g.Uint32N(generatedLocals/2) + 1
}

// address is nearly always within the one page of memory, and often at its very end.
func (g *generator) address(depth int) {
	g.value(false, depth)
	if g.IntN(60) > 0 {
		g.add(wasm.I32Const(0xfff7), wasm.Plain(wasm.OpI32And))
	}
}

func (g *generator) value(wide bool, depth int) {
	pick := func(narrow, broad wasm.Op) wasm.Op {
		if wide {
			return broad
		}
		return narrow
	}
	operands := func(wide bool) { g.value(wide, depth+1); g.value(wide, depth+1) }
	switch choice := g.IntN(14); {
	case choice < 2 && wide:
		g.add(wasm.I64Const(edges[g.IntN(len(edges))]))
	case choice < 2:
		g.add(wasm.I32Const(edges[g.IntN(len(edges))]))
	case choice < 5 || depth > 3:
		g.add(wasm.Indexed(wasm.OpLocalGet, g.local(wide)))
	case choice < 8:
		operands(wide)
		g.among(pick(wasm.OpI32Add, wasm.OpI64Add), pick(wasm.OpI32Add, wasm.OpI64Add)+2)
	case choice == 8: // and to rotr
		operands(wide)
		g.among(pick(wasm.OpI32And, wasm.OpI64And), pick(wasm.OpI32And, wasm.OpI64And)+7)
	case choice == 9:
		g.value(!wide, depth+1)
		g.among(pick(wasm.OpI32Wrap, wasm.OpI64ExtendU-1), pick(wasm.OpI32Wrap, wasm.OpI64ExtendU))
	case choice == 10:
		g.address(depth + 1)
		loads := [][]wasm.Op{{0x28, 0x2c, 0x2d, 0x2e, 0x2f}, {0x29, 0x30, 0x31, 0x32, 0x33, 0x34, 0x35}}[pick(0, 1)]
		g.add(wasm.Instr{Op: loads[g.IntN(len(loads))], Value: g.Int64N(9)})
	case choice == 11:
		operands(wide)
		g.condition(depth + 1)
		g.add(wasm.Plain(wasm.OpSelect))
	case choice == 12: // div_u or rem_u, by something that is not zero
		operands(wide)
		g.add(wasm.Instr{Op: pick(wasm.OpI32Const, wasm.OpI64Const), Value: 1}, wasm.Plain(pick(wasm.OpI32Or, wasm.OpI64Or)),
			wasm.Plain(pick(0x6e, 0x80)+2*wasm.Op(g.IntN(2))))
	default: // f64.convert_i64_s, and a saturating truncation
		g.value(true, depth+1)
		g.add(wasm.Plain(0xb9))
		g.among(pick(0xfc02, 0xfc06), pick(0xfc03, 0xfc07))
	}
}

func (g *generator) condition(depth int) {
	wide := g.IntN(2) == 0
	g.value(wide, depth+1)
	g.value(wide, depth+1)
	if wide {
		g.among(wasm.OpI64Eq, wasm.OpI64GeU)
	} else {
		g.among(wasm.OpI32Eq, wasm.OpI64Eqz-1)
	}
}

func (g *generator) statements(labels []uint32) {
	for range 2 + g.IntN(7) {
		wide, label := g.IntN(2) == 0, g.body.NewLabel()
		switch choice := g.IntN(12); {
		case choice == 0 && len(labels) < 3:
			g.add(wasm.Opening(wasm.OpBlock, label))
			g.statements(append(slices.Clip(labels), label))
			g.add(wasm.Plain(wasm.OpEnd))
		case choice == 1 && len(labels) > 0 && len(labels) < 3:
			counter := g.body.NewLocal(wasm.I32)
			g.add(wasm.Opening(wasm.OpLoop, label))
			g.statements(append(slices.Clip(labels), labels[0]))
			g.add(wasm.Indexed(wasm.OpLocalGet, counter), wasm.I32Const(1), wasm.Plain(wasm.OpI32Add), wasm.Indexed(wasm.OpLocalTee, counter),
				wasm.I32Const(3), wasm.Plain(wasm.OpI32LtU), wasm.Indexed(wasm.OpBrIf, label), wasm.Plain(wasm.OpEnd))
		case choice == 2 && len(labels) > 0:
			g.condition(1)
			g.add(wasm.Indexed(wasm.OpBrIf, labels[g.IntN(len(labels))]))
		case choice == 3:
			g.add(wasm.Opening(wasm.OpBlock, label))
			g.value(false, 2)
			g.add(wasm.I32Const(3), wasm.Plain(wasm.OpI32And), wasm.Listing(wasm.OpBrTable, append(slices.Clone(labels), label)), wasm.Plain(wasm.OpEnd))
		case choice == 4 && g.index+1 < len(g.module.Functions):
			g.call(g.index + 1 + g.IntN(len(g.module.Functions)-g.index-1))
		case choice < 8:
			g.address(1)
			g.value(wide, 1)
			stores := []wasm.Op{0x36, 0x3a, 0x3b}
			if wide {
				stores = []wasm.Op{0x37, 0x3c, 0x3d, 0x3e}
			}
			g.add(wasm.Instr{Op: stores[g.IntN(len(stores))], Value: g.Int64N(9)})
		default:
			g.value(wide, 0)
			g.add(wasm.Indexed(wasm.OpLocalSet, g.local(wide)))
		}
	}
}

func (g *generator) call(callee int) {
	signature := g.module.Functions[callee].Type
	for _, parameter := range g.module.Types[signature].Params {
		g.value(parameter == wasm.I64, 2)
	}
	if g.IntN(2) == 0 {
		g.add(wasm.Indexed(wasm.OpCall, uint32(callee)))
	} else {
		g.add(wasm.I32Const(int64(callee)), wasm.Indexed(wasm.OpCallIndirect, signature))
	}
	for _, result := range slices.Backward(g.module.Types[signature].Results) {
		g.add(wasm.Indexed(wasm.OpLocalSet, g.local(result == wasm.I64)))
	}
}

// randomProgram returns a module whose function _start has four parameters.
func randomProgram(r *rand.Rand) *wasm.Module {
	const functions = 5
	types := slices.Repeat([]wasm.ValueType{wasm.I64, wasm.I32}, generatedLocals/2)
	g := generator{Rand: r, module: &wasmtest.New(make([]string, functions)...).Table(functions).Module}
	table := wasm.Element{Type: wasm.FuncRef}
	for i := range g.module.Functions {
		f, parameters := &g.module.Functions[i], r.IntN(12)
		if i == 0 {
			parameters = 4
		}
		f.Type, f.Rare = g.module.AddType(wasm.Type{Params: types[:parameters], Results: types[:r.IntN(12)]}), r.IntN(4) == 0
		for _, t := range types[parameters:] {
			f.Locals = append(f.Locals, wasm.Locals{Count: 1, Type: t})
		}
		table.Items = append(table.Items, wasm.Indexed(wasm.OpRefFunc, uint32(i)))
	}
	g.module.Elements = []wasm.Element{table}
	for g.index = range g.module.Functions {
		g.body = g.module.Open(&g.module.Functions[g.index])
		g.body.Code = nil
		for local := range uint32(generatedLocals) {
			g.value(local%2 == 0, 2)
			g.add(wasm.Indexed(wasm.OpLocalSet, local))
		}
		g.statements(nil)
		for _, result := range g.module.Types[g.body.Type].Results {
			g.value(result == wasm.I64, 1)
		}
		g.add(wasm.Plain(wasm.OpEnd))
		g.body.Close()
	}
	return g.module
}
