package config

import (
	"maps"
	"slices"

	"github.com/mrhost/mrhost/host/internal/storage"
)

// checkURLs refuses a URL that no store takes, before a message or a report can repeat a password in it.
func (j Job) checkURLs() error {
	paths := slices.AppendSeq([]string{j.Module, j.Scratch, j.Output.Path}, maps.Values(j.SideFiles))
	for _, in := range j.Input {
		paths = append(paths, in.Paths...)
	}
	for _, path := range paths {
		if err := storage.CheckURL(path); err != nil {
			return Errorf("%w", err)
		}
	}
	for _, step := range j.Steps {
		if err := step.checkURLs(); err != nil {
			return err
		}
	}
	return nil
}
