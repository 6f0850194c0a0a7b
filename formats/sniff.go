package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// sniffSize is how much of a file's start says what it holds.
const sniffSize = 4 << 10

// Signatures are the first bytes of a file, with ? for any byte.
var (
	codecSignatures = []struct{ start, suffix string }{
		{"\x1f\x8b\x08", ".gz"}, {"\x28\xb5\x2f\xfd", ".zst"},
		{"BZh?1AY&SY", ".bz2"}, {"BZh?\x17\x72\x45\x38\x50\x90", ".bz2"},
		{"\x04\x22\x4d\x18", ".lz4"}, {"\xff\x06\x00\x00sNaPpY", ".snappy"}, {"\x78\x9c", ".deflate"},
	}
	foreignSignatures = []struct{ start, problem string }{
		{"\xff\xfe\x00\x00", "UTF-32 text; save it as UTF-8"},
		{"\x00\x00\xfe\xff", "UTF-32 text; save it as UTF-8"},
		{"?\x00?\x00?\x00?\x00", "UTF-16 text without a byte order mark; save it as UTF-8"},
		{"\x00?\x00?\x00?\x00?", "UTF-16 text without a byte order mark; save it as UTF-8"},
		{"\x00???\x00???", "binary data, perhaps Hadoop's Snappy or LZ4 blocks; if so, end its name with .snappy or .lz4"},
		{"\x78\x01", "zlib data; end its name with .deflate"},
		{"\x78\xda", "zlib data; end its name with .deflate"},
		{"\xfd7zXZ\x00", "xz data; decompress it first"},
		{"\x89LZO\x00", "LZO data; decompress it first"},
		{"PK\x03\x04", "a zip archive; unpack it first"},
		{"PAR1\x15", "Parquet; export it as text or jsonl first"},
		{"Obj\x01", "Avro; export it as text or jsonl first"},
		{msgpackRecordStart, "msgpack records; use format msgpack"},
	}
)

func hasSignature(start []byte, signature string) bool {
	if len(start) < len(signature) {
		return false
	}
	for i := range len(signature) {
		if signature[i] != start[i] && signature[i] != '?' {
			return false
		}
	}
	return true
}

// unwrap adds the decoders that the file's name and first bytes call for, and refuses
// a file that plainly holds another format. Every range of a file gets the same verdict.
func (w *window) unwrap(in Input) error {
	codec := CodecForName(w.name)
	if codec == nil && in.Format != Fixed {
		w.read(sniffSize)
		codec = codecForContent(w.buf)
	}
	if err := w.decompress(codec); err != nil || w.err != nil {
		return err
	}
	switch {
	case in.Format == Fixed:
		return nil
	case IsSequenceFile(w.buf):
		return fmt.Errorf("this is a SequenceFile, not %s; use format sequencefile", in.Format)
	case codecForContent(w.buf) != nil:
		return errors.New("the file is compressed twice; decompress it once first")
	case in.Format == Msgpack && looksLikeText(w.buf):
		return errors.New("this is text, not msgpack; use format text or jsonl")
	case in.Format == Msgpack:
		return nil
	}
	if err := in.refuseForeign(w.buf); err != nil {
		return err
	}
	if hasSignature(w.buf, "\xff\xfe") || hasSignature(w.buf, "\xfe\xff") {
		if err := w.decode(decodeUTF16); err != nil || w.err != nil {
			return err
		}
	}
	return in.refuseOtherLineEnding(w.buf)
}

func (w *window) decompress(codec *Codec) error {
	if codec == nil {
		return nil
	}
	return w.decode(codec.NewReader)
}

func decodeUTF16(r io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(r)), nil
}

func codecForContent(start []byte) *Codec {
	for _, s := range codecSignatures {
		if hasSignature(start, s.start) {
			return CodecForName(s.suffix)
		}
	}
	return nil
}

func (in Input) refuseForeign(start []byte) error {
	if strings.Contains(in.Delimiter+in.Separator, "\x00") || looksLikeText(start) {
		return nil
	}
	for _, s := range foreignSignatures {
		if hasSignature(start, s.start) {
			return fmt.Errorf("this is not %s input but %s", in.Format, s.problem)
		}
	}
	return nil
}

// refuseOtherLineEnding keeps a delimiter such as "\n\n" from making one record of a Windows file.
func (in Input) refuseOtherLineEnding(start []byte) error {
	windows := strings.ReplaceAll(in.Delimiter, "\n", "\r\n")
	if !bytes.Contains(start, []byte(in.Delimiter)) && bytes.Contains(start, []byte(windows)) {
		return fmt.Errorf("lines end in CRLF, which delimiter %q does not match; use %q", in.Delimiter, windows)
	}
	return nil
}

// looksLikeText reports whether start is UTF-8 without control bytes, and too much of it for chance.
func looksLikeText(start []byte) bool {
	start = start[:min(len(start), 128)]
	for i, r := range string(start) {
		if r == '\ufffd' && i < 124 || r < ' ' && r != '\t' && r != '\n' && r != '\r' {
			return false
		}
	}
	return len(start) == 128 || len(start) > 2 && bytes.ContainsRune(start, '\n')
}

// Detect guesses f's format from its name and first bytes: SequenceFile, Msgpack, JSONL or Text.
// A file that cannot be read counts as Text, and opening it reports why.
func Detect(f File) Format {
	w := newWindow(f, Range{0, f.Size})
	defer w.Close()
	if w.read(sniffSize); IsSequenceFile(w.buf) {
		return SequenceFile
	}
	if format := FormatForName(f.Name); format == Msgpack || format == JSONL {
		return format
	}
	_ = w.decompress(cmp.Or(CodecForName(f.Name), codecForContent(w.buf)))
	switch {
	case hasSignature(w.buf, msgpackRecordStart):
		return Msgpack
	case hasSignature(w.buf, jsonRecordStart):
		return JSONL
	}
	return Text
}

var formatSuffixes = map[string]Format{
	".jsonl": JSONL, ".ndjson": JSONL, ".msgpack": Msgpack, ".mpk": Msgpack, ".txt": Text, ".tsv": Text,
	".seq": SequenceFile, ".sequencefile": SequenceFile, ".map": MapFile, ".mapfile": MapFile,
}

// FormatForName gives the format that a name's suffix suggests, looking behind any codec's suffix,
// or "" if it suggests none.
func FormatForName(name string) Format {
	if CodecForName(name) != nil {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return formatSuffixes[strings.ToLower(path.Ext(name))]
}
