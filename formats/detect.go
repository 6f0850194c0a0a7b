package formats

import (
	"bytes"
	"io"
	"path"
	"strings"
)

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
	_ = w.decompress()
	switch {
	case hasSignature(w.buf, msgpackRecordStart):
		return Msgpack
	case startsWithJSONRecord(w.buf):
		return JSONL
	}
	return Text
}

func startsWithJSONRecord(start []byte) bool {
	line, _, whole := bytes.Cut(bytes.TrimPrefix(start, []byte(byteOrderMark)), []byte("\n"))
	if !hasSignature(line, jsonRecordStart) {
		return false
	}
	_, err := new(jsonParser).parse(bytes.TrimSpace(line))
	return err == nil || !whole && len(start) == sniffSize
}

// DetectCodec gives the codec that f's name or else its first bytes call for, or nil.
// A SequenceFile's codec is in its [Header].
func DetectCodec(f File) *Codec {
	w := newWindow(f, Range{0, f.Size})
	defer w.Close()
	return w.codec()
}

// Decompress gives f's plain bytes, through the codec that [DetectCodec] finds, if any.
func Decompress(f File) (io.ReadCloser, error) {
	w := newWindow(f, Range{0, f.Size})
	if err := w.decompress(); err != nil {
		_ = w.Close()
		return nil, &Error{File: f.Name, Err: err}
	}
	return plainReader{w}, nil
}

type plainReader struct{ *window }

func (r plainReader) Read(p []byte) (int, error) {
	if !r.need(1) {
		r.end(nil)
		return 0, r.err
	}
	n := copy(p, r.unread())
	r.pos += n
	return n, nil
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
