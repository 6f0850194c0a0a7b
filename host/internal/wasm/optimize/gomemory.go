package optimize

import (
	"github.com/mrhost/mrhost/host/internal/wasm"
)

// wazero checks the bounds of each access unless the same value was already checked with an offset as
// large. Go defeats that: it converts a pointer anew for each use, and reaches offsets in any order.
// So pointers are converted once, and a probe (a load whose result is dropped, of which only the check
// is compiled) tries the largest offset first.
//
// Local 1 is made to hold SP-8 of the open frame, where calls put their return address, so that one probe covers
// that too. It is set once, as the function is entered, so that wazero remembers the probe across calls.

const (
	returnSlot = 8
	// maxFoldedOffset keeps sums of offsets far from overflow.
	maxFoldedOffset = 1 << 24
)

var (
	framePlus = pattern{getSP, anyOf(wasm.OpI32Const), wasm.Plain(wasm.OpI32Add)}
	pointer   = pattern{anyOf(wasm.OpLocalGet), wasm.Plain(wasm.OpI32Wrap)}
)

func (g *goModule) shareBoundsChecks(b *wasm.Body, f frame) {
	code := b.Code
	addresses, frameEnd, staticEnd := findAddresses(code, int64(g.Memories[0].Min)*wasm.PageSize)
	out := b.NewCode(len(code) + len(code)/4)
	probe := func(base wasm.Instr, end int64) {
		out = append(out, base, wasm.Instr{Op: wasm.OpI32Load8U, Value: end - 1}, wasm.Plain(wasm.OpDrop))
	}
	converted := map[uint32]uint32{} // the local that holds each pointer as an i32
	out = append(out, f.enter()...)
	// Before the stack has grown, a large frame could start below address 0.
	frameProbed, staticProbed := frameEnd > 0 && f.size < wasm.PageSize/16, false
	if frameProbed {
		probe(getSP, frameEnd)
	}
	for i := len(reloadSP); i < len(code); i++ {
		in, a := code[i], addresses[i]
		switch rest := code[i:]; {
		case i == f.opensAt:
			out = append(out, getSP, wasm.I32Const(returnSlot), wasm.Plain(wasm.OpI32Add), setGlobalSP)
			i += len(openFrame) - 1
		case growsStack(rest):
			below := []wasm.Instr{getSP, wasm.I32Const(f.size), wasm.Plain(wasm.OpI32Add)}
			out = append(append(append(append(out, below...), setGlobalSP), below...), rest[6], rest[7])
			i += len(pushReturn) - 1
		case pushReturn.starts(rest):
			out = append(out, getSP, setGlobalSP, getSP, rest[6], rest[7])
			i += len(pushReturn) - 1
		case reloadSP.starts(rest):
			i++
		case i < f.opensAt && in.Op == wasm.OpLocalGet && in.Index == spLocal:
			out = append(out, in, wasm.I32Const(returnSlot+f.size), wasm.Plain(wasm.OpI32Add))
		case closeFrame.starts(rest):
			size := int64(returnSlot)
			for ; closeFrame.starts(code[i:]); i += len(closeFrame) {
				size += code[i+1].Value
			}
			out = append(out, getSP, wasm.I32Const(size), wasm.Plain(wasm.OpI32Add), setGlobalSP)
			i--
		case a.length > 0 && in.Op == wasm.OpI32Const:
			zero := wasm.Indexed(wasm.OpLocalGet, b.ScratchLocal(wasm.I32, -1))
			if !staticProbed {
				out = append(out, wasm.I32Const(0), wasm.Indexed(wasm.OpLocalSet, zero.Index))
				probe(zero, staticEnd)
			}
			out, staticProbed = append(out, zero), true
		case a.length > 0 && in.Index == spLocal:
			if !frameProbed {
				probe(getSP, frameEnd)
			}
			out, frameProbed = append(out, getSP), true
			i += a.length - 1
		case a.length > 0:
			local, ok := converted[in.Index]
			if !ok {
				local = b.ScratchLocal(wasm.I32, -2-int(in.Index))
				converted[in.Index] = local
				out = append(out, in, wasm.Plain(wasm.OpI32Wrap), wasm.Indexed(wasm.OpLocalSet, local))
			}
			// No probe is needed if the first use reaches furthest itself.
			if a.probe > code[a.user].Value+accessSizes[code[a.user].Op-wasm.OpI32Load] {
				probe(wasm.Indexed(wasm.OpLocalGet, local), a.probe)
			}
			out = append(out, wasm.Indexed(wasm.OpLocalGet, local))
			i += a.length - 1
		case in.Op == wasm.OpLocalGet && in.Index == spLocal:
			out = append(out, in, wasm.I32Const(returnSlot), wasm.Plain(wasm.OpI32Add))
		default:
			switch in.Op {
			case wasm.OpLocalSet, wasm.OpLocalTee:
				delete(converted, in.Index)
			case wasm.OpLoop, wasm.OpElse, wasm.OpEnd:
				clear(converted)
				frameProbed, staticProbed = false, false
				if in.Op == wasm.OpEnd && i < len(code)-1 {
					// After a join, wazero gives only the first read of a local the value it had before.
					out, in = append(out, in, getSP), wasm.Indexed(wasm.OpLocalSet, spLocal)
				}
			}
			out = append(out, in)
		}
	}
	b.Code = out
}
