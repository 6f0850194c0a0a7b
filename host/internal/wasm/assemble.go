package wasm

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// mnemonics lists runs of consecutive opcodes by the first of each.
var mnemonics = map[Op]string{
	OpUnreachable: "unreachable nop block loop if else",
	OpEnd:         "end br br_if br_table return call call_indirect return_call",
	OpDrop:        "drop select",
	OpLocalGet:    "local.get local.set local.tee global.get global.set table.get table.set",
	OpI32Load: `i32.load i64.load f32.load f64.load i32.load8_s i32.load8_u i32.load16_s i32.load16_u
		i64.load8_s i64.load8_u i64.load16_s i64.load16_u i64.load32_s i64.load32_u
		i32.store i64.store f32.store f64.store i32.store8 i32.store16 i64.store8 i64.store16 i64.store32
		memory.size memory.grow i32.const i64.const f32.const f64.const
		i32.eqz i32.eq i32.ne i32.lt_s i32.lt_u i32.gt_s i32.gt_u i32.le_s i32.le_u i32.ge_s i32.ge_u
		i64.eqz i64.eq i64.ne i64.lt_s i64.lt_u i64.gt_s i64.gt_u i64.le_s i64.le_u i64.ge_s i64.ge_u`,
	0x67: `i32.clz i32.ctz i32.popcnt i32.add i32.sub i32.mul i32.div_s i32.div_u i32.rem_s i32.rem_u
		i32.and i32.or i32.xor i32.shl i32.shr_s i32.shr_u i32.rotl i32.rotr
		i64.clz i64.ctz i64.popcnt i64.add i64.sub i64.mul i64.div_s i64.div_u i64.rem_s i64.rem_u
		i64.and i64.or i64.xor i64.shl i64.shr_s i64.shr_u i64.rotl i64.rotr`,
	OpI32Wrap:    "i32.wrap_i64",
	OpI64ExtendU: "i64.extend_i32_u",
	OpRefNull:    "ref.null ref.is_null ref.func",
	OpMemoryInit: "memory.init data.drop memory.copy memory.fill table.init elem.drop table.copy table.grow table.size table.fill",
	OpV128Load:   "v128.load",
	OpV128Store:  "v128.store v128.const i8x16.shuffle i8x16.swizzle i8x16.splat",
	0xfd23:       "i8x16.eq i8x16.ne i8x16.lt_s i8x16.lt_u i8x16.gt_s",
	0xfd50:       "v128.or",
	0xfd64:       "i8x16.bitmask",
	0xfd6e:       "i8x16.add",
}

var opcodes = sync.OnceValue(func() map[string]Op {
	byName := map[string]Op{}
	for first, names := range mnemonics {
		for i, name := range strings.Fields(names) {
			byName[name] = first + Op(i)
		}
	}
	return byName
})

// Assemble turns flat WebAssembly text into a function's instructions, adding the final end.
// Immediates are numbers, and zero if left out; a load or store takes its offset; a block may be
// given a $name for branches to use. It is for text that is part of the program, and panics on a typo.
func Assemble(text string) []byte {
	var code []byte
	var scope []string
	for words := strings.Fields(text); len(words) > 0; {
		op, ok := opcodes()[words[0]]
		if !ok {
			panic("wasm: unknown instruction " + words[0])
		}
		var name string
		var numbers []int64
		for words = words[1:]; len(words) > 0; words = words[1:] {
			if n, err := strconv.ParseInt(words[0], 0, 64); err == nil {
				numbers = append(numbers, n)
			} else if words[0][0] != '$' {
				break
			} else if name = words[0]; !op.OpensBlock() {
				numbers = append(numbers, int64(slices.Index(scope, name)))
			}
		}
		if op.OpensBlock() {
			scope = slices.Insert(scope, 0, name)
		} else if op == OpEnd {
			scope = scope[1:]
		}
		code = appendInstr(code, withImmediates(op, numbers))
	}
	return append(code, byte(OpEnd))
}

func withImmediates(op Op, numbers []int64) Instr {
	padded := append(numbers, 0, 0)
	switch shapes[op] {
	case shapeBlock:
		return Instr{Op: op, Value: append(numbers, EmptyBlockType)[0]}
	case shapeInteger, shapeFloat, shapeMemory:
		return Instr{Op: op, Value: padded[0]}
	case shapeLabels, shapeVector:
		var list []uint32
		for _, n := range numbers {
			list = append(list, uint32(n))
		}
		return Listing(op, list)
	default:
		return Instr{Op: op, Index: uint32(padded[0]), Value: padded[1]}
	}
}
