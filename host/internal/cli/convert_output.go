package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/mrhost/mrhost/formats"
	"github.com/mrhost/mrhost/host/internal/config"
	"github.com/mrhost/mrhost/host/internal/storage"
)

func (c *conversion) parseOutput() (o formats.Output, err error) {
	o = formats.Output{
		Format: formats.Format(strings.ToLower(c.to)), Compression: formats.Compression(strings.ToLower(c.compression)),
		Separator: c.separator, Workers: c.source.input.Workers,
	}
	if o.Format == formats.KeyValue {
		o.Format = formats.Text
	}
	err = o.Validate()
	if c.codec != "" && err == nil {
		o.Codec, err = formats.ParseCodec(c.codec)
	}
	if c.key != "" && err == nil {
		o.Key, err = formats.ParseClass(c.key)
	}
	if c.value != "" && err == nil {
		o.Value, err = formats.ParseClass(c.value)
	}
	o.Metadata = map[string]string{}
	for _, pair := range c.metadata {
		name, value, ok := strings.Cut(pair, "=")
		if o.Metadata[name] = value; !ok {
			err = fmt.Errorf("--metadata %q is not name=value", pair)
		}
	}
	return o, err
}

// complete fills what the flags leave open, from the output's name and from the input.
func (c *conversion) complete(ctx context.Context, o *formats.Output, files []storage.Info, name string) error {
	var first *sourceFile
	var header formats.Header
	err := c.source.each(ctx, files, func(f sourceFile) (err error) {
		if first == nil && f.Size > 0 {
			if first = &f; f.input.Format == formats.SequenceFile {
				header, err = formats.ReadHeader(f.File)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	suffixCodec := formats.CodecForName(name)
	hadoopFlags := c.key != "" || c.value != "" || len(c.metadata) > 0
	switch o.Format = cmp.Or(o.Format, formats.FormatForName(name)); {
	case o.Format != "":
	case o.Separator != nil && !hadoopFlags:
		o.Format = formats.Text
	case hadoopFlags, suffixCodec == nil && (header.Size > 0 || c.codec != "" || c.compression != ""):
		if suffix := strings.ToLower(path.Ext(name)); suffix == ".csv" || suffix == ".json" {
			return config.Errorf("%s would be a SequenceFile, which its name hides; pass --to text, jsonl or sequencefile", name)
		}
		o.Format = formats.SequenceFile
	case first != nil && (first.input.Format == formats.JSONL || first.input.Format == formats.Msgpack):
		o.Format = first.input.Format
	default:
		o.Format = formats.Text
	}
	o.Codec = cmp.Or(o.Codec, suffixCodec)
	switch {
	case o.Separator != nil && o.Format != formats.Text:
		return config.Errorf("--separator is for keyvalue input or text output; remove it, or pass --to text")
	case o.Format == formats.SequenceFile || o.Format == formats.MapFile:
		if o.Compression == "" && o.Codec == nil {
			o.Compression, o.Codec = header.Compression, header.Codec
		}
		added := o.Metadata
		o.Metadata = maps.Collect(maps.All(header.Metadata))
		maps.Copy(o.Metadata, added)
		return c.keepClasses(ctx, o, files)
	case hadoopFlags:
		return config.Errorf("%s has no classes or metadata; pass --to sequencefile", o.Format)
	}
	return checkCodecSuffix(*o, name)
}

// keepClasses gives the output the classes of the input, where no flag names another.
func (c *conversion) keepClasses(ctx context.Context, o *formats.Output, files []storage.Info) error {
	return c.source.each(ctx, files, func(f sourceFile) error {
		if f.Size == 0 && len(files) > 1 {
			return nil
		}
		key, value, err := f.input.Classes(f.File)
		o.Key, o.Value = cmp.Or(o.Key, key), cmp.Or(o.Value, value)
		if c.key == "" && key != "" && key != o.Key || c.value == "" && value != "" && value != o.Value {
			return fmt.Errorf("%s holds (%s, %s), unlike the files before it; pass --key and --value, or convert it apart",
				f.Name, key.SimpleName(), value.SimpleName())
		}
		return err
	})
}

// checkCodecSuffix refuses a name that would mislead Hadoop, which goes by the suffix alone.
func checkCodecSuffix(o formats.Output, name string) error {
	named := formats.CodecForName(name)
	switch {
	case o.Compression == formats.NoCompression && named != nil:
		return config.Errorf("%s would not be compressed; drop its suffix or --compression none", name)
	case o.Compression == formats.NoCompression, o.Compression == "" && o.Codec == nil:
		return nil
	case o.Codec == nil:
		return config.Errorf("compressed %s is known by its suffix; end %s with one such as .gz", o.Format, name)
	case named == nil || named.Suffix() != o.Codec.Suffix():
		return config.Errorf("compressed %s is known by its suffix; end %s with %s", o.Format, name, o.Codec.Suffix())
	}
	return nil
}
