package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats"
)

func init() { register(newInspectCommand) }

// inspection is what inspect finds out about one file.
type inspection interface {
	// rows gives a name and a value for each line shown to a person.
	rows() [][2]string
}

func newInspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "inspect FILE...",
		Short:   "Show a data file's header and counts, or a module's jobs, functions and imports",
		Example: "  mrhost inspect out/part-r-00000\n  mrhost inspect --json wordcount.wasm",
		Args:    cobra.MinimumNArgs(1),
	}
	source := newRecordSource(cmd, "format")
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object for each file")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		ctx, gap := cmd.Context(), ""
		return source.run(func() error {
			files, err := source.list(ctx, paths...)
			if err != nil {
				return err
			}
			if len(files) == 0 {
				return fmt.Errorf("%s holds no files; check the path", strings.Join(paths, ", "))
			}
			return source.each(ctx, files, func(f sourceFile) error {
				inspect := inspectRecords
				if source.input.Format == "" && isModule(f.File) {
					inspect = inspectModule
				}
				found, err := inspect(ctx, f)
				if err != nil {
					return err
				}
				if *asJSON {
					return writeJSON(cmd.OutOrStdout(), found)
				}
				err = writeInspection(cmd.OutOrStdout(), gap, found)
				gap = "\n"
				return err
			})
		})
	}
	return cmd
}

func writeInspection(w io.Writer, gap string, found inspection) error {
	out := bytes.NewBufferString(gap)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range found.rows() {
		if row[1] != "" {
			fmt.Fprintf(table, "%s\t%s\n", row[0], cell(row[1]))
		}
	}
	_ = table.Flush() // A Buffer takes every write.
	_, err := out.WriteTo(w)
	return err
}

type recordsInspection struct {
	File    string         `json:"file"`
	Bytes   int64          `json:"bytes"`
	Format  formats.Format `json:"format"`
	Key     formats.Class  `json:"key,omitempty"`
	Value   formats.Class  `json:"value,omitempty"`
	Codec   string         `json:"codec,omitempty"`
	Records int64          `json:"records"`
	*sequenceInspection
}

type sequenceInspection struct {
	Version     int                 `json:"version"`
	Compression formats.Compression `json:"compression"`
	CodecClass  string              `json:"codec_class,omitempty"`
	Metadata    map[string]string   `json:"metadata,omitempty"`
	Blocks      int64               `json:"blocks"`
	Syncs       int64               `json:"syncs"`
}

func inspectRecords(ctx context.Context, f sourceFile) (_ inspection, err error) {
	found := &recordsInspection{File: f.Name, Bytes: f.Size, Format: f.input.Format}
	if found.Key, found.Value, err = f.input.Classes(f.File); err != nil {
		return nil, err
	}
	if found.Format == formats.SequenceFile && f.Size > 0 {
		return found, found.readSequenceFile(f)
	}
	if codec := formats.DetectCodec(f.File); codec != nil {
		found.Codec = codec.Name()
	}
	return found, f.batches(ctx, func(batch *abi.Batch) error {
		found.Records += int64(batch.Count)
		return nil
	})
}

func (r *recordsInspection) readSequenceFile(f sourceFile) error {
	header, err := formats.ReadHeader(f.File)
	if err != nil {
		return err
	}
	counts, err := header.Count(f.File, f.input.MaxRecord)
	r.Records = counts.Records
	r.sequenceInspection = &sequenceInspection{
		Version: header.Version, Compression: header.Compression, Metadata: header.Metadata,
		Blocks: counts.Blocks, Syncs: counts.Syncs,
	}
	if header.Codec != nil {
		r.Codec, r.CodecClass = header.Codec.Name(), header.Codec.Class()
	}
	return err
}

func (r *recordsInspection) rows() [][2]string {
	rows := [][2]string{
		{"file", r.File}, {"bytes", fmt.Sprint(r.Bytes)}, {"format", string(r.Format)},
		{"key", string(r.Key)}, {"value", string(r.Value)}, {"records", fmt.Sprint(r.Records)}, {"codec", r.Codec},
	}
	if r.sequenceInspection == nil {
		return rows
	}
	rows = append(rows, [][2]string{
		{"codec class", r.CodecClass}, {"compression", string(r.Compression)}, {"version", fmt.Sprint(r.Version)},
		{"blocks", fmt.Sprint(r.Blocks)}, {"syncs", fmt.Sprint(r.Syncs)},
	}...)
	for _, name := range slices.Sorted(maps.Keys(r.Metadata)) {
		rows = append(rows, [2]string{"metadata", name + "=" + r.Metadata[name]})
	}
	return rows
}
