package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/mrhost/mrhost/host/internal/sandbox"
)

const compileCommand = "compile-module"

func init() { register(newCompileCommand) }

func newCompileCommand() *cobra.Command {
	return &cobra.Command{
		Use:                compileCommand,
		Short:              "Compile a module into the cache, as a child of another command",
		Hidden:             true,
		DisableFlagParsing: true,
		Run:                func(_ *cobra.Command, args []string) { os.Exit(sandbox.CompileMain(args)) },
	}
}
