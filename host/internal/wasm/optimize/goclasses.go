package optimize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrhost/mrhost/host/internal/wasm"
)

// Go's compiler writes no vector instructions, so the host puts them in place of the functions with which the Go SDK
// and package quicktext find bytes of a class. Each takes a text of at least one byte, a place in it, and perhaps a separator.
// For each class it returns a bit for each of the 64 bytes from that place, and one for the text's end.

// The classes turn the bytes in local 5 into a vector whose high bits mark the members.
var (
	// Adding 0x72 makes the bytes from \t to \r, and no others, greater than 0x7a.
	whiteSpace = fmt.Sprintf("local.get 5  %s  i8x16.eq  local.get 5  %s  i8x16.add  %s  i8x16.gt_s  v128.or", everyByte(' '), everyByte(0x72), everyByte(0x7a))
	separator  = "local.get 5  local.get 1  i32.load8_u 32  i8x16.splat  i8x16.eq"
	notASCII   = "local.get 5"
)

// classifier gives the offset from SP of a function's first result, and the class of each result.
type classifier struct {
	results int
	classes []string
}

// classifiers holds the functions by the names that Go's linker gives them.
var classifiers = map[string]classifier{
	"github.com_mrhost_mrhost_guest_sdk_go_mr.fieldEnds": {32, []string{whiteSpace}},
	"internal_quicktext.classify":                        {40, []string{whiteSpace, separator, notASCII}},
}

func everyByte(b uint32) string {
	return "v128.const " + strings.Repeat(fmt.Sprint(b*0x01010101, " "), 4)
}

// classifierLocals follow the parameter: 1 is SP, 2 the address, 3 the bytes from the place on, 4 a mask and 5 a vector.
var classifierLocals = []wasm.Locals{{Count: 2, Type: wasm.I32}, {Count: 2, Type: wasm.I64}, {Count: 1, Type: wasm.V128}}

// body loads the text's last 64 bytes if fewer are left, and shifts out those before the place.
// They may start before the text, and they exist because Go keeps no data in the first pages.
func (c classifier) body() []byte {
	const isLast = " local.get 3  i64.const 64  i64.lt_s "
	var text strings.Builder
	text.WriteString(`
		global.get 0  local.tee 1  i64.load 16  local.get 1  i64.load 24  i64.sub  local.set 3
		local.get 1  i64.load 8
		local.get 1  i64.load 16  i64.const 64  i64.sub  local.get 1  i64.load 24` + isLast + `select
		i64.add  i32.wrap_i64  local.set 2 `)
	for i, class := range c.classes {
		for offset := 48; offset >= 0; offset -= 16 {
			fmt.Fprintf(&text, "local.get 2  v128.load %[1]d  local.set 5  %[2]s  i8x16.bitmask  i64.extend_i32_u  i64.const %[1]d  i64.shl ", offset, class)
		}
		fmt.Fprintf(&text, `i64.or  i64.or  i64.or  local.set 4  local.get 1
			local.get 4  i64.const 1  i64.or  i64.const 1  i64.rotr  i64.const 63  local.get 3  i64.sub  i64.shr_u
			local.get 4 %s select  i64.store %d `, isLast, c.results+8*i)
	}
	return wasm.Assemble(text.String() + "local.get 1  i32.const 8  i32.add  global.set 0  i32.const 0")
}

func replaceClassifiers(m *wasm.Module) {
	for i := range m.Functions {
		f := &m.Functions[i]
		if c, ok := classifiers[f.Name]; ok && m.Types[f.Type].Equal(goFunction) {
			f.Locals, f.Body = slices.Clone(classifierLocals), c.body()
		}
	}
}
