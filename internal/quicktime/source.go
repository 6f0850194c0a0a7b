package quicktime

import "embed"

// Source holds the files of the copy that Go guests are built with.
//
//go:embed layout.go
var Source embed.FS
