//go:build !unix

package main

import "os"

// peakBytes is 0 where the system does not report it.
func peakBytes(*os.ProcessState) int64 { return 0 }

func syncDisks() {}
