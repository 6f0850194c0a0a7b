//go:build unix

// Package rusage says what this process has used.
package rusage

import (
	"runtime"
	"syscall"
	"time"
)

// Measure gives the CPU time of this process and of its children that have ended, and its own peak memory.
func Measure() (cpu time.Duration, memory int64) {
	var self, children syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &self)
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children)
	if memory = self.Maxrss; runtime.GOOS != "darwin" {
		memory <<= 10
	}
	return time.Duration(self.Utime.Nano() + self.Stime.Nano() + children.Utime.Nano() + children.Stime.Nano()), memory
}
