// Package rusage says what this process has used.
package rusage

import (
	"time"

	"golang.org/x/sys/windows"
)

// Measure gives the CPU time of this process, and 0 for its peak memory.
func Measure() (cpu time.Duration, memory int64) {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user)
	for _, t := range []windows.Filetime{kernel, user} {
		cpu += 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return cpu, 0
}
