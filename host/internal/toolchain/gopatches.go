package toolchain

import (
	"embed"

	"github.com/mrhost/mrhost/internal/quickmatch"
	"github.com/mrhost/mrhost/internal/quicktext"
)

// A patch speeds up one file of Go's standard library. Each of its functions gets the prefix original_, and a function
// of the old name takes its place, which does the commonest cases itself and calls the original for the rest.
type patch struct {
	// file is a path under GOROOT/src.
	file string
	// functions has the first line of each, as it must stand in the file.
	functions []string
	// needs has any other text that the replacements rely on, by its file.
	needs map[string]string
	// replacements is the source of a file that joins the package.
	replacements string
	// helper is the source of a package that the replacements import as helperPath.
	helper     embed.FS
	helperPath string
}

var patches = []patch{regexpPatch, stringsPatch, concatPatch}

const search = "func (re *Regexp) doExecute(r io.RuneReader, b []byte, s string, pos int, ncap int, dstCap []int) []int {"

var regexpPatch = patch{
	file: "regexp/exec.go", functions: []string{search}, needs: map[string]string{"regexp/regexp.go": "\n\tlongest bool"},
	helper: quickmatch.Source, helperPath: "regexp/internal/quickmatch",
	replacements: `package regexp

import (
	"io"
	"regexp/internal/quickmatch"
	"unsafe"
)

` + search + `
	if r == nil && !re.longest {
		text := b
		if b == nil {
			text = unsafe.Slice(unsafe.StringData(s), len(s))
		}
		if bounds, decided := quickmatch.Search(re.String(), text, pos, ncap, dstCap); decided {
			return bounds
		}
	}
	return re.original_doExecute(r, b, s, pos, ncap, dstCap)
}
`}

const (
	fields = "func Fields(s string) []string {"
	split  = "func genSplit(s, sep string, sepSave, n int) []string {"
)

var stringsPatch = patch{
	file: "strings/strings.go", functions: []string{fields, split},
	helper: quicktext.Source, helperPath: "internal/quicktext",
	replacements: `package strings

import "internal/quicktext"

` + fields + `
	if s != "" {
		if fields, ok := quicktext.Fields(s); ok {
			return fields
		}
	}
	return original_Fields(s)
}

` + split + `
	if s != "" && len(sep) == 1 && sepSave == 0 && n < 0 {
		return quicktext.Split(s, sep[0])
	}
	return original_genSplit(s, sep, sepSave, n)
}
`}

const concat = "func concatstrings(buf *tmpBuf, a []string) string {"

// concatPatch joins short strings with wide moves, where Go calls memmove for each. A load never leaves a page that
// its string touches. A result on the heap takes whole words, as nearly all of these sizes would anyway.
var concatPatch = patch{
	file: "runtime/string.go", functions: []string{concat},
	needs: map[string]string{
		"runtime/string.go": "const tmpStringBufSize = 32",
		"runtime/malloc.go": "func mallocgc(size uintptr, typ *_type, needzero bool) unsafe.Pointer {",
	},
	replacements: `package runtime

import "unsafe"

` + concat + `
	var joined [8]uint64
	size := uintptr(0)
	for i := range a {
		from, n := (*[4]uint64)(unsafe.Pointer(unsafe.StringData(a[i]))), uintptr(len(a[i]))
		if n-1 >= 32-size || uintptr(unsafe.Pointer(from))&4095 > 4096-32 {
			return original_concatstrings(buf, a)
		}
		to := (*[4]uint64)(unsafe.Add(unsafe.Pointer(&joined), size))
		w0, w1, w2, w3 := from[0], from[1], from[2], from[3]
		to[3], to[2], to[1], to[0] = w3, w2, w1, w0
		size += n
	}
	result, last := unsafe.Pointer(buf), (size-1)&24
	if buf == nil {
		result = mallocgc(last+8, nil, false)
	}
	// The words past the last one are written to its place first, which spares a branch on the size.
	*(*uint64)(unsafe.Add(result, last)) = joined[3]
	*(*uint64)(unsafe.Add(result, last&16)) = joined[2]
	*(*uint64)(unsafe.Add(result, (last|last>>1)&8)) = joined[1]
	*(*uint64)(result) = joined[0]
	return unsafe.String((*byte)(result), size)
}
`}
