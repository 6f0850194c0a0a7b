package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mrhost/mrhost/formats"
)

func init() { register(newCatCommand) }

func newCatCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cat PATH...",
		Short: "Print the records of files, globs or a job's output folder",
		Long: `Print records as key<TAB>value lines, like "hadoop fs -text".

SequenceFiles, MapFiles, msgpack and compressed files are recognised.
Without --json, text and jsonl are printed as they are.`,
		Example: "  mrhost cat out\n  mrhost cat --json 'logs/*.seq' | jq .value",
		Args:    cobra.MinimumNArgs(1),
	}
	source := newRecordSource(cmd, "format")
	asJSON := cmd.Flags().Bool("json", false, `print one lossless {"key": ..., "value": ...} object a line`)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		output := formats.Output{Separator: source.takeOutputSeparator(cmd)}
		if *asJSON {
			output.Format = formats.JSONL
		}
		signal.Ignore(syscall.SIGPIPE)
		return source.run(func() error {
			err := catFiles(cmd.Context(), source, paths, output, cmd.OutOrStdout())
			if errors.Is(err, syscall.EPIPE) {
				return nil
			}
			return err
		})
	}
	return cmd
}

func catFiles(ctx context.Context, source *recordSource, paths []string, output formats.Output, stdout io.Writer) error {
	if len(paths) > 1 {
		// A shell expands out/* to these too, and they hold no records.
		paths = slices.DeleteFunc(paths, func(path string) bool {
			return filepath.Base(path) == "_MANIFEST" || filepath.Base(path) == "_SUCCESS"
		})
	}
	files, err := source.list(ctx, paths...)
	if err != nil {
		return err
	}
	file, isFile := stdout.(*os.File)
	out := &catOutput{w: stdout, terminal: isFile && term.IsTerminal(int(file.Fd()))}
	output.Workers = source.input.Workers
	err = source.each(ctx, files, func(f sourceFile) error {
		if out.midLine {
			if _, err := out.Write([]byte("\n")); err != nil {
				return err
			}
		}
		plain := f.input.Format == formats.Text && f.input.Delimiter == "" || f.input.Format == formats.JSONL && source.input.Format == ""
		if plain && output.Format != formats.JSONL {
			return catPlain(f, out)
		}
		w, err := output.Create(func(string) (io.Writer, error) { return out, nil })
		if err != nil {
			return err
		}
		return cmp.Or(f.batches(ctx, w.Write), w.Close())
	})
	return cmp.Or(err, out.show(len(out.held)))
}

func catPlain(f sourceFile, out io.Writer) error {
	r, err := formats.Decompress(f.File)
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(out, r)
	return err
}

// catOutput notes whether a line is open, so that two files never share one.
// On a terminal it shows control characters as escapes.
type catOutput struct {
	w                 io.Writer
	terminal, midLine bool
	// held is what a terminal has not been shown, because it may end inside a character.
	held []byte
}

func (o *catOutput) Write(p []byte) (int, error) {
	o.midLine = !bytes.HasSuffix(p, []byte("\n"))
	if !o.terminal {
		return o.w.Write(p)
	}
	o.held = append(o.held, p...)
	whole := len(o.held)
	for i := max(whole-utf8.UTFMax, 0); i < whole; i++ {
		if !utf8.FullRune(o.held[i:]) {
			whole = i
		}
	}
	return len(p), o.show(whole)
}

func (o *catOutput) show(n int) (err error) {
	if n > 0 {
		_, err = io.WriteString(o.w, visibleLines(string(o.held[:n])))
		o.held = slices.Delete(o.held, 0, n)
	}
	return err
}
