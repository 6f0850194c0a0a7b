//go:build unix

package child

import (
	"os"
	"syscall"
)

// ownGroup also keeps a terminal's Ctrl-C from reaching jobs before the server has drained.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
