package child

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// ownGroup keeps a console's Ctrl-C from reaching jobs before the server has drained.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(leader *os.Process) { _ = leader.Kill() }

// measure gives the CPU time of this process.
func measure() (cpu time.Duration, memory int64) {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user)
	for _, t := range []windows.Filetime{kernel, user} {
		cpu += 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return cpu, 0
}
