//go:build !wasm

package abi

import "embed"

// Source holds this package's files. The Go SDK imports them, so `mrhost init` writes them beside it.
//
//go:embed *.go
var Source embed.FS
