package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mrhost/mrhost/host/internal/config"
	"github.com/mrhost/mrhost/host/internal/scaffold"
)

func init() { register(newInitCommand) }

func newInitCommand() *cobra.Command {
	var language string
	languages := strings.Join(scaffold.Languages, ", ")
	cmd := &cobra.Command{
		Use:     "init DIR",
		Short:   "Write a working word count, with its test, data, config and SDK",
		Example: "  mrhost init words --lang rust\n  mrhost run words/config.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, language := args[0], strings.ToLower(language)
			if !slices.Contains(scaffold.Languages, language) {
				return config.Errorf("--lang is %q, but must be one of %s", language, languages)
			}
			err := scaffold.Write(dir, language)
			if errors.Is(err, fs.ErrExist) {
				return config.Errorf("%w, and init overwrites nothing: choose a new folder", err)
			}
			if err != nil {
				return err
			}
			next := fmt.Sprintf("Wrote a word count in %s. Next:\n  mrhost run %s\n  mrhost cat %s",
				dir, filepath.Join(dir, "config.yaml"), filepath.Join(dir, "out"))
			cmd.PrintErrln(visibleLines(next))
			return nil
		},
	}
	cmd.Flags().StringVar(&language, "lang", "go", "the guest's language: "+languages)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions(scaffold.Languages, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}
