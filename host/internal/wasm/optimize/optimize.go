// Package optimize rewrites a module to run and load faster under wazero. Most passes are for the code that
// Go's compiler writes, and leave alone a function that is not exactly of the shape that they expect.
//
// The passes run before the module is metered and before wazero validates it. So a bug in one can give a guest
// a wrong result, but cannot let it escape the sandbox or its limits.
package optimize

import (
	"cmp"
	"slices"

	"github.com/mrhost/mrhost/host/internal/wasm"
)

// maxGrowth bounds how many times longer a pass may make a function.
const maxGrowth = 3

// Rewrite applies every pass to a module that wasm.Parse returned. Change wasm.Version whenever its output changes.
func Rewrite(m *wasm.Module) {
	mergeData(m)
	if len(m.Memories) == 0 {
		return
	}
	var g *goModule
	if m.BuiltByGo {
		replaceByteRoutines(m)
		replaceClassifiers(m)
		g = studyGo(m)
	}
	defined := len(m.Functions)
	bulk := addShortBulk(m)
	wasm.InParallel(defined, func(i int) {
		b := m.Open(&m.Functions[i])
		if g != nil && g.follows(b) {
			g.rewrite(b)
		}
		bulk.rewrite(b)
		addLandings(b)
		b.Close()
	})
}

func (g *goModule) rewrite(b *wasm.Body) {
	g.rebuildControl(b)
	compareAtBranches(b)
	b.Code = simplify(b.Code)
	f, isCompiled := findFrame(b.Code)
	if !isCompiled {
		unwindIfMoved(b)
		return
	}
	keepArguments(b, f)
	f, _ = findFrame(b.Code)
	g.shareBoundsChecks(b, f)
}

// mergeData joins neighbouring data segments. Go's linker leaves out runs of zeros, which makes up to
// 100,000 segments for the engine to decode on every load and to apply on every start. Segments that
// overlap are left alone, since their order matters.
func mergeData(m *wasm.Module) {
	const maxGap = 256
	if m.NamesData {
		return
	}
	var merged []wasm.Data
	var end int64 // memory from here on is still zero
	for _, d := range slices.SortedFunc(slices.Values(m.Data), func(a, b wasm.Data) int { return cmp.Compare(a.Offset, b.Offset) }) {
		gap := int64(d.Offset) - end
		if d.Mode != wasm.Active || gap < 0 {
			return
		}
		if len(merged) == 0 || gap > maxGap {
			merged, gap = append(merged, wasm.Data{Offset: d.Offset}), 0
		}
		last := &merged[len(merged)-1]
		last.Bytes = append(append(last.Bytes, make([]byte, gap)...), d.Bytes...)
		end = int64(d.Offset) + int64(len(d.Bytes))
	}
	m.Data = merged
}
