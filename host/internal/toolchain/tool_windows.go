package toolchain

import (
	"os/exec"
	"strconv"
)

// cancelWithChildren makes cancelling cmd end the compilers and linkers that it started too.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}
