package optimize

import (
	"slices"
	"strings"

	"github.com/mrhost/mrhost/host/internal/wasm"
)

// Go's compiler gives a function the type (resume i32) -> (unwind i32), and this shape:
//
//	global.get SP  local.set 1
//	block $unwind  loop $dispatch  block ... block
//	    local.get 0  br_table ...
//	end  SEGMENT  end  SEGMENT ...  end
//	unreachable  end  i32.const 1
//
// A segment is a basic block, or the part of one after a call. Every jump sets local 0 and goes round
// the loop. To switch goroutines, all functions return 1; each is later called again with the number
// of the place to resume at, and has kept its state in Go's own stack, in linear memory.
const (
	resumeLocal = 0
	spLocal     = 1
	spGlobal    = 0
	gGlobal     = 2
)

var (
	goFunction = wasm.Type{Params: []wasm.ValueType{wasm.I32}, Results: []wasm.ValueType{wasm.I32}}

	getSP      = wasm.Indexed(wasm.OpLocalGet, spLocal)
	reloadSP   = pattern{wasm.Indexed(wasm.OpGlobalGet, spGlobal), wasm.Indexed(wasm.OpLocalSet, spLocal)}
	stackCheck = pattern{getSP, wasm.Indexed(wasm.OpGlobalGet, gGlobal), wasm.Plain(wasm.OpI32Wrap), anyOf(wasm.OpI32Load)}
	// pushReturn starts every call that Go's own stack records.
	pushReturn = pattern{getSP, wasm.I32Const(8), wasm.Plain(wasm.OpI32Sub),
		wasm.Indexed(wasm.OpLocalTee, spLocal), wasm.Indexed(wasm.OpGlobalSet, spGlobal),
		getSP, anyOf(wasm.OpI64Const), anyOf(wasm.OpI64Store)}
	dispatch = pattern{wasm.Indexed(wasm.OpLocalGet, resumeLocal), anyOf(wasm.OpBrTable), wasm.Plain(wasm.OpEnd)}
	goJump   = pattern{anyOf(wasm.OpI32Const), wasm.Indexed(wasm.OpLocalSet, resumeLocal), anyOf(wasm.OpBr)}
)

// rareFunctions holds the starts of the names of the runtime's slow paths.
var rareFunctions = []string{"runtime.gcWriteBarrier", "runtime.wbMove", "runtime.wbZero", "runtime.morestack", "runtime.growslice"}

type goModule struct {
	*wasm.Module
	// neverReturns marks the compiled Go functions that have no return, such as those that raise
	// a bounds error. Assembly has no stack check, and may come back by other means.
	neverReturns []bool
}

func studyGo(m *wasm.Module) *goModule {
	const largestPanic = 2000 // bytes; larger functions are not worth decoding twice
	g := &goModule{m, make([]bool, len(m.Imports)+len(m.Functions))}
	wasm.InParallel(len(m.Functions), func(i int) {
		f := &m.Functions[i]
		f.Rare = slices.ContainsFunc(rareFunctions, func(prefix string) bool { return strings.HasPrefix(f.Name, prefix) })
		if len(f.Body) > largestPanic {
			return
		}
		b := m.Open(f)
		defer b.Discard()
		if g.follows(b) && stackCheck.occursIn(b.Code) && !(pattern{wasm.Plain(wasm.OpReturn)}).occursIn(b.Code) {
			g.neverReturns[len(m.Imports)+i], f.Rare = true, true
		}
	})
	return g
}

// follows reports whether a function follows Go's calling convention.
func (g *goModule) follows(b *wasm.Body) bool {
	return g.Types[b.Type].Equal(goFunction) && reloadSP.starts(b.Code)
}
