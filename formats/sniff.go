package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// sniffSize is how much of a file's start says what it holds.
const sniffSize = 4 << 10

// Signatures are the first bytes of a file, with ? for any byte and + for any but zero.
var (
	codecSignatures = []struct{ start, suffix string }{
		{"\x1f\x8b\x08", ".gz"}, {"\x28\xb5\x2f\xfd", ".zst"},
		{"BZh?1AY&SY", ".bz2"}, {"BZh?\x17\x72\x45\x38\x50\x90", ".bz2"},
		{"\x04\x22\x4d\x18", ".lz4"}, {"\xff\x06\x00\x00sNaPpY", ".snappy"}, {"\x78\x9c", ".deflate"},
	}
	foreignSignatures = []struct{ start, problem string }{
		{"\xff\xfe\x00\x00", "UTF-32 text; save it as UTF-8"},
		{"\x00\x00\xfe\xff", "UTF-32 text; save it as UTF-8"},
		{"+\x00+\x00+\x00+\x00", "UTF-16 text without a byte order mark; save it as UTF-8"},
		{"\x00+\x00+\x00+\x00+", "UTF-16 text without a byte order mark; save it as UTF-8"},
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
		if want := signature[i]; want != start[i] && want != '?' && (want != '+' || start[i] == 0) {
			return false
		}
	}
	return true
}

// unwrap adds the decoders that the file's name and first bytes call for, and refuses
// a file that plainly holds another format. Every range of a file gets the same verdict.
func (w *window) unwrap(in Input) error {
	if in.Format == Fixed && CodecForName(w.name) == nil {
		w.read(sniffSize) // Fixed records may start with any codec's few bytes by chance.
	} else if err := w.decompress(); err != nil || w.err != nil {
		return err
	}
	switch {
	case IsSequenceFile(w.buf):
		return fmt.Errorf("this is a SequenceFile, not %s; use format sequencefile", in.Format)
	case in.Format == Fixed:
		return nil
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
	if hasUTF16Mark(w.buf) {
		if err := w.decode(decodeUTF16); err != nil || w.err != nil {
			return err
		}
	}
	return in.refuseOtherLineEnding(w.buf)
}

func (w *window) codec() *Codec {
	w.read(sniffSize - len(w.buf))
	return cmp.Or(CodecForName(w.name), codecForContent(w.buf))
}

// decompress leaves the first plain bytes in the window.
func (w *window) decompress() error {
	if codec := w.codec(); codec != nil && len(w.buf) > 0 {
		return w.decode(codec.NewReader)
	}
	return nil
}

func hasUTF16Mark(start []byte) bool {
	return hasSignature(start, "\xff\xfe") || hasSignature(start, "\xfe\xff")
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
