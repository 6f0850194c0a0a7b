// Command mrhost runs MapReduce jobs, written as sandboxed WebAssembly, on Hadoop's files.
package main

import (
	"os"

	_ "github.com/mrhost/mrhost/host/internal/ballast"
	"github.com/mrhost/mrhost/host/internal/cli"
)

func main() { os.Exit(cli.Main()) }
