package toolchain

import (
	"embed"

	"github.com/mrhost/mrhost/internal/quickmatch"
	"github.com/mrhost/mrhost/internal/quicktext"
	"github.com/mrhost/mrhost/internal/quicktime"
)

// patchedGo is the release of Go whose internals the patches are written for.
const patchedGo = "go1.26"

// patchFiles has files that join packages of Go's standard library to speed them up, each in a folder named after its
// package. Where such a file calls original_F, it defines an F that does the commonest cases itself, and Go's own F gets that name.
//
//go:embed _patches
var patchFiles embed.FS

// patched has the files that hold the functions which the patches replace.
var patched = []string{"regexp/exec.go", "runtime/malloc.go", "runtime/mcache.go", "runtime/mgc.go", "runtime/string.go", "strings/strings.go", "time/format.go"}

// helpers are the packages that the patches import.
var helpers = map[string]embed.FS{
	"internal/quickmatch": quickmatch.Source,
	"internal/quicktext":  quicktext.Source,
	"internal/quicktime":  quicktime.Source,
}
