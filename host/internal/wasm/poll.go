package wasm

import (
	"fmt"
	"slices"
	"strings"
)

// What AddPolls adds for the host. Soon after the host sets the global SampleExport, the module calls the
// refill import from one of two helpers.
const (
	SampleExport = "mrhost:sample-wanted"
	// SampleHelper is called by the function that was running. It is also exported, which marks the module as polled.
	SampleHelper = HelperPrefix + "sample"
	// SampleCallerHelper is called by a function that the running one has just called.
	SampleCallerHelper = HelperPrefix + "sample-caller"
)

// AddPolls makes a metered module look at a flag wherever control can leave a function's own code: at each entry,
// at each exit, and before each refill. So the first poll after any moment belongs to the function that ran
// at that moment, however little fuel it uses for its time. The polls cost no fuel.
func (m *Module) AddPolls() {
	flag := uint32(len(m.Globals))
	m.Globals = append(m.Globals, Global{Type: I32, Mutable: true, Init: I32Const(0)})
	m.Exports = append(m.Exports, Export{SampleExport, ExportGlobal, flag})

	defined := len(m.Functions)
	refill := slices.IndexFunc(m.Functions, func(f Function) bool { return f.Name == HelperPrefix+RefillImport })
	fuel := m.Exports[slices.IndexFunc(m.Exports, func(e Export) bool { return e.Name == FuelExport })].Index
	// An early refill does not change how much fuel has been used.
	text := fmt.Sprintf("global.get %d  call %d  global.set %[1]d", fuel, len(m.Imports)-1)
	sample := m.AddHelper(strings.TrimPrefix(SampleHelper, HelperPrefix), Type{}, nil, text)
	sampleCaller := m.AddHelper(strings.TrimPrefix(SampleCallerHelper, HelperPrefix), Type{}, nil, text)
	m.Exports = append(m.Exports, Export{SampleHelper, ExportFunction, sample})

	for i := range defined {
		f := &m.Functions[i]
		if i != refill && strings.HasPrefix(f.Name, HelperPrefix) {
			continue
		}
		b := m.Open(f)
		if i == refill {
			b.Code = append(poll(b, flag, sample), b.Code...)
		} else {
			b.Code = slices.Concat(poll(b, flag, sampleCaller), m.asBlock(b), poll(b, flag, sample), []Instr{Plain(OpEnd)})
		}
		b.Close()
	}
}

// poll is in a loop, which keeps wazero from reusing an earlier read of the flag.
func poll(b *Body, flag, helper uint32) []Instr {
	return []Instr{
		Opening(OpLoop, b.NewLabel()), Indexed(OpGlobalGet, flag),
		Opening(OpIf, b.NewLabel()), Indexed(OpCall, helper), Plain(OpEnd), Plain(OpEnd),
	}
}

// asBlock gives a function's code as a block, which it leaves wherever it would have returned.
func (m *Module) asBlock(b *Body) []Instr {
	block := Instr{Op: OpBlock, Index: b.NewLabel(), Value: int64(m.AddType(Type{Results: m.Types[b.Type].Results}))}
	for i := range b.Code {
		in := &b.Code[i]
		if in.Op == OpReturn {
			*in = Indexed(OpBr, 0)
		}
		*in = in.Relabeled(func(label uint32) uint32 {
			if label == 0 {
				return block.Index
			}
			return label
		})
	}
	return append([]Instr{block}, b.Code...)
}
