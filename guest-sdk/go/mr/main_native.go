//go:build !wasm

package mr

import "os"

// native says that the guest runs in a test, not in the sandbox.
const native = true

// Main runs the task that the host asks for. A module with several jobs gives each a name.
func Main(...Job) {
	_, _ = os.Stderr.WriteString("This program is an mrhost guest: start it with `mrhost run`, or test it with package mrtest.\n")
	os.Exit(2)
}
