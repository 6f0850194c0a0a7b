package cli

import (
	"github.com/spf13/cobra"

	"github.com/mrhost/mrhost/host/internal/config"
)

func init() { register(newSchemaCommand) }

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of config.yaml, for editors",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return writeJSON(cmd.OutOrStdout(), config.Schema())
		},
	}
}
