package child

import (
	"os"
	"syscall"
)

// ownGroup keeps a console's Ctrl-C from reaching jobs before the server has drained.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(leader *os.Process) { _ = leader.Kill() }
