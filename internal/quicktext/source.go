package quicktext

import "embed"

// Source holds the files of the copy that Go guests are built with.
//
//go:embed split.go
var Source embed.FS
