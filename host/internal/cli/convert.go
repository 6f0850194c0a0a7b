package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats"
	"github.com/mrhost/mrhost/host/internal/config"
	"github.com/mrhost/mrhost/host/internal/storage"
)

func init() { register(newConvertCommand) }

// conversion holds convert's flags.
type conversion struct {
	source                             *recordSource
	to, compression, codec, key, value string
	metadata                           []string
	separator                          *string
	overwrite                          bool
}

func newConvertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Copy records from one format to another",
		Long: `Copy the records of IN (a file, a glob or a folder) to the one file OUT.

A line of text becomes (its number from 1, the line). A SequenceFile keeps its classes,
metadata and compression unless flags say otherwise.`,
		Example: "  mrhost convert books.txt books.seq --codec zstd\n  mrhost convert out results.jsonl.gz",
		Args:    cobra.ExactArgs(2),
	}
	c := &conversion{source: newRecordSource(cmd, "from")}
	flags := cmd.Flags()
	flags.StringVar(&c.to, "to", "", "write this `format`: text, jsonl, msgpack, sequencefile or mapfile (default: by OUT's suffix, else IN's)")
	flags.StringVar(&c.compression, "compression", "", "the `mode`: none, record or block")
	flags.StringVar(&c.codec, "codec", "", "the codec's `name`: default (zlib), gzip, lz4, snappy, zstd or bzip2; alone it implies block")
	flags.StringVar(&c.key, "key", "", "the keys' Writable `class` (default: IN's, else by the first key's type)")
	flags.StringVar(&c.value, "value", "", "the values' Writable `class` (default: IN's, else by the first value's type)")
	flags.StringArrayVar(&c.metadata, "metadata", nil, "add `name=value` to a SequenceFile's header (repeatable)")
	flags.BoolVar(&c.overwrite, "overwrite", false, "replace OUT once the new file is whole")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c.separator = c.source.takeOutputSeparator(cmd)
		return c.source.run(func() error { return c.run(cmd.Context(), args[0], args[1], cmd.ErrOrStderr()) })
	}
	return cmd
}

func (c *conversion) run(ctx context.Context, in, out string, stderr io.Writer) error {
	output, err := c.parseOutput()
	if err := cmp.Or(err, storage.CheckURL(out)); err != nil {
		return config.Errorf("%w", err)
	}
	files, err := c.source.list(ctx, in)
	if err != nil {
		return err
	}
	if err := c.complete(ctx, &output, files, out); err != nil {
		return err
	}
	target, err := newTarget(ctx, c.source.store, out, files, c.overwrite)
	if err != nil {
		return err
	}
	defer target.discard(ctx)
	w, err := output.Create(func(suffix string) (io.Writer, error) {
		if output.Format != formats.MapFile {
			suffix = ""
		}
		return target.create(ctx, suffix)
	})
	if err != nil {
		return err
	}
	records, err := c.copyRecords(ctx, files, w, output)
	if err := cmp.Or(err, w.Close()); err != nil {
		return err
	}
	if err := target.commit(ctx); err != nil {
		return err
	}
	_, err = fmt.Fprintf(stderr, "%s: %s, records: %d\n", visible(out), output.Format, records)
	return err
}

func (c *conversion) copyRecords(ctx context.Context, files []storage.Info, w formats.Writer, output formats.Output) (records int64, err error) {
	numbered := output.Format != formats.Text && output.Key != formats.NullClass
	var lines abi.Batch
	err = c.source.each(ctx, files, func(f sourceFile) error {
		return f.batches(ctx, func(batch *abi.Batch) error {
			if f.input.Format != formats.Text && f.input.Format != formats.NLine {
				records += int64(batch.Count)
				return w.Write(batch)
			}
			lines.Data, lines.Count = lines.Data[:0], batch.Count
			for _, line := range batch.Records() {
				if records++; numbered {
					lines.Data = append(abi.AppendInt(lines.Data, records), line...)
				} else {
					lines.Data = append(abi.AppendNil(lines.Data), line...)
				}
			}
			return w.Write(&lines)
		})
	})
	return records, err
}
