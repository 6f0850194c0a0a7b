package optimize

import (
	"fmt"
	"strings"

	"github.com/mrhost/mrhost/host/internal/wasm"
)

// wazero sends every memory.copy and memory.fill to Go's memmove, at the price of a call that saves
// all vector registers; a fill makes several such calls. Most are short, and are quicker as a few moves.

const (
	maxConstantCopy = 64
	maxConstantFill = 256
	// maxWrapper is the length of a function that does little but copy or fill, as Go's memmove does.
	maxWrapper = 48
)

var (
	bulkType     = wasm.Type{Params: []wasm.ValueType{wasm.I32, wasm.I32, wasm.I32}}
	constantCopy = pattern{anyOf(wasm.OpI32Const), wasm.Plain(wasm.OpMemoryCopy)}
	constantFill = pattern{wasm.I32Const(0), anyOf(wasm.OpI32Const), wasm.Plain(wasm.OpMemoryFill)}
)

type shortBulk struct {
	helpers map[wasm.Op]uint32
	bodies  map[wasm.Op]*wasm.Body
}

// addShortBulk adds a function for each operation that takes its operands (to, from or value, length).
// They differ from the instructions only in not trapping on a wild address when the length is zero.
func addShortBulk(m *wasm.Module) shortBulk {
	s := shortBulk{map[wasm.Op]uint32{}, map[wasm.Op]*wasm.Body{}}
	for _, op := range []wasm.Op{wasm.OpMemoryCopy, wasm.OpMemoryFill} {
		name := map[wasm.Op]string{wasm.OpMemoryCopy: "memory.copy", wasm.OpMemoryFill: "memory.fill"}[op]
		const operands = " local.get 0  local.get 1  local.get 2 "
		long := m.AddHelper("long "+name, bulkType, nil, operands+name)
		text := fmt.Sprintf(`
			local.get 2  i32.const 16  i32.le_u  if
				local.get 2  i32.const 8  i32.ge_u  if  %s  br 2  end
				local.get 2  i32.const 4  i32.ge_u  if  %s  br 2  end
				local.get 2  i32.const 2  i32.ge_u  if  %s  br 2  end
				local.get 2  if  %s  br 2  end
				br 1
			end
			local.get 2  i32.const 32  i32.le_u  if  %s  br 1  end
			local.get 2  i32.const 64  i32.le_u  if  %s  br 1  end
			local.get 2  i32.const 128  i32.le_u  if  %s  br 1  end
			%s  call %d`,
			bothEnds(op, 8), bothEnds(op, 4), bothEnds(op, 2), bothEnds(op, 1),
			bothEnds(op, 16), bothEnds(op, 32), bothEnds(op, 64), operands, long)
		s.helpers[op] = m.AddHelper("short "+name, bulkType, []wasm.Locals{{Count: 2, Type: wasm.I32}}, text)
		s.bodies[op] = m.Open(&m.Functions[len(m.Functions)-1])
	}
	return s
}

// bothEnds copies or fills the first and the last size bytes, which may overlap. It loads everything
// before it stores. An end that wraps around has a start that is out of bounds, and so traps too.
func bothEnds(op wasm.Op, size int) string {
	width := min(size, 16)
	load, store, value := "v128.load", "v128.store", "local.get 1  i8x16.splat"
	if width < 16 {
		suffix := map[int][2]string{1: {"8_u", "8"}, 2: {"16_u", "16"}, 4: {"32_u", "32"}}[width]
		load, store = "i64.load"+suffix[0], "i64.store"+suffix[1]
		value = "local.get 1  i32.const 255  i32.and  i64.extend_i32_u  i64.const 0x0101010101010101  i64.mul"
	}
	var text strings.Builder
	const lastPart = "local.get %d  local.get 2  i32.add  i32.const %d  i32.sub  local.set %d "
	fmt.Fprintf(&text, lastPart+lastPart, 0, size, 3, 1, size, 4)
	var stores string
	for _, to := range []int{3, 0} {
		for offset := 0; offset < size; offset += width {
			if op == wasm.OpMemoryCopy {
				value = fmt.Sprintf("local.get %d  %s %d", to+1, load, size-width-offset)
			}
			fmt.Fprintf(&text, "local.get %d  %s ", to, value)
			stores = fmt.Sprintf("%s %d ", store, size-width-offset) + stores
		}
	}
	return text.String() + stores
}

func (s shortBulk) rewrite(b *wasm.Body) {
	out := b.NewCode(len(b.Code))
	for _, in := range b.Code {
		out = append(out, in)
		if in.Op != wasm.OpMemoryCopy && in.Op != wasm.OpMemoryFill {
			continue
		}
		n := len(out)
		switch {
		case n > maxGrowth*len(b.Code)+maxConstantFill:
			out[n-1] = wasm.Indexed(wasm.OpCall, s.helpers[in.Op])
		case constantCopy.ends(out) && out[n-2].Value >= 8 && out[n-2].Value <= maxConstantCopy:
			out = appendCopy(b, out[:n-len(constantCopy)], out[n-2].Value)
		case constantFill.ends(out) && out[n-2].Value >= 16 && out[n-2].Value <= maxConstantFill:
			out = appendZeroes(b, out[:n-len(constantFill)], out[n-2].Value)
		case max(len(b.Code), n) <= maxWrapper:
			out = appendInline(b, out[:n-1], s.bodies[in.Op])
		default:
			out[n-1] = wasm.Indexed(wasm.OpCall, s.helpers[in.Op])
		}
	}
	b.Code = out
}

// pieces returns the offsets of pieces that cover a length, the highest first, as its check covers the rest.
func pieces(length, width int64) (offsets []int64) {
	for offset := length - width; offset > 0; offset -= width {
		offsets = append(offsets, offset)
	}
	return append(offsets, 0)
}

// appendCopy moves words, not vectors: a wide load of what narrow stores just wrote would stall.
func appendCopy(b *wasm.Body, out []wasm.Instr, length int64) []wasm.Instr {
	to, from := b.ScratchLocal(wasm.I32, 0), b.ScratchLocal(wasm.I32, 1)
	out = append(out, wasm.Indexed(wasm.OpLocalSet, from), wasm.Indexed(wasm.OpLocalSet, to))
	offsets := pieces(length, 8)
	for i, offset := range offsets {
		out = append(out, wasm.Indexed(wasm.OpLocalGet, from),
			wasm.Instr{Op: wasm.OpI64Load, Value: offset}, wasm.Indexed(wasm.OpLocalSet, b.ScratchLocal(wasm.I64, i)))
	}
	for i, offset := range offsets {
		out = append(out, wasm.Indexed(wasm.OpLocalGet, to),
			wasm.Indexed(wasm.OpLocalGet, b.ScratchLocal(wasm.I64, i)), wasm.Instr{Op: wasm.OpI64Store, Value: offset})
	}
	return out
}

func appendZeroes(b *wasm.Body, out []wasm.Instr, length int64) []wasm.Instr {
	to, zero := b.ScratchLocal(wasm.I32, 0), b.ScratchLocal(wasm.V128, 0)
	out = append(out, wasm.Indexed(wasm.OpLocalSet, to),
		wasm.Listing(wasm.OpV128Const, make([]uint32, 4)), wasm.Indexed(wasm.OpLocalSet, zero))
	for _, offset := range pieces(length, 16) {
		out = append(out, wasm.Indexed(wasm.OpLocalGet, to), wasm.Indexed(wasm.OpLocalGet, zero),
			wasm.Instr{Op: wasm.OpV128Store, Value: offset})
	}
	return out
}

// appendInline puts a helper of three operands, whose locals are all i32, in place of a call to it.
func appendInline(b *wasm.Body, out []wasm.Instr, helper *wasm.Body) []wasm.Instr {
	labels := b.Labels
	b.Labels += helper.Labels
	for i := 2; i >= 0; i-- {
		out = append(out, wasm.Indexed(wasm.OpLocalSet, b.ScratchLocal(wasm.I32, i)))
	}
	out = append(out, wasm.Opening(wasm.OpBlock, labels))
	for _, in := range helper.Code {
		switch {
		case in.Op >= wasm.OpLocalGet && in.Op <= wasm.OpLocalTee:
			in.Index = b.ScratchLocal(wasm.I32, int(in.Index))
		case in.Op.OpensBlock(), in.Op == wasm.OpBr, in.Op == wasm.OpBrIf:
			in.Index += labels
		}
		out = append(out, in)
	}
	return out
}
