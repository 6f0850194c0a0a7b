// Command mrhost runs MapReduce jobs, written as sandboxed WebAssembly, on Hadoop's files.
package main

import (
	"os"

	"github.com/mrhost/mrhost/host/internal/cli"
)

func main() { os.Exit(cli.Main()) }
