//go:build unix

package child

import (
	"os"
	"runtime"
	"syscall"
	"time"
)

// ownGroup also keeps a terminal's Ctrl-C from reaching jobs before the server has drained.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// measure gives the CPU time of this process and of its compilers that have ended, and its own peak memory.
func measure() (cpu time.Duration, memory int64) {
	var self, children syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &self)
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children)
	if memory = self.Maxrss; runtime.GOOS != "darwin" {
		memory <<= 10
	}
	return time.Duration(self.Utime.Nano() + self.Stime.Nano() + children.Utime.Nano() + children.Stime.Nano()), memory
}
