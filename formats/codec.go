package formats

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/mrhost/mrhost/formats/internal/codec"
)

// Compression says what a SequenceFile compresses.
type Compression string

// The compression modes.
const (
	NoCompression     Compression = "none"
	RecordCompression Compression = "record" // each value by itself
	BlockCompression  Compression = "block"  // about a megabyte of keys and values at a time
)

// Codec is one of Hadoop's compression codecs. It is safe for concurrent use.
type Codec struct {
	name, class, suffix string
	algorithm           *codec.Algorithm
}

const codecPackage = "org.apache.hadoop.io.compress."

var defaultCodec = &Codec{"default", "DefaultCodec", ".deflate", codec.Zlib}

var codecs = []*Codec{
	defaultCodec,
	{"deflate", "DeflateCodec", ".deflate", codec.Zlib},
	{"gzip", "GzipCodec", ".gz", codec.Gzip},
	{"lz4", "Lz4Codec", ".lz4", codec.LZ4},
	{"snappy", "SnappyCodec", ".snappy", codec.Snappy},
	{"zstd", "ZStandardCodec", ".zst", codec.Zstd},
	{"bzip2", "BZip2Codec", ".bz2", codec.Bzip2},
}

var codecAliases = map[string]string{"zlib": "default", "gz": "gzip", "zst": "zstd", "bz2": "bzip2"}

// ParseCodec finds a codec by its name, its suffix or its Hadoop class, in any letter case.
func ParseCodec(name string) (*Codec, error) {
	wanted := cmp.Or(codecAliases[strings.ToLower(name)], name)
	var names []string
	for _, c := range codecs {
		for _, spelling := range []string{c.name, c.class, c.Class()} {
			if strings.EqualFold(wanted, spelling) {
				return c, nil
			}
		}
		names = append(names, c.name)
	}
	return nil, fmt.Errorf("unknown codec %q; the codecs are %s", name, strings.Join(names, ", "))
}

// CodecForName gives the codec that a file's suffix names, in any letter case, or nil.
func CodecForName(fileName string) *Codec {
	for _, c := range codecs {
		if at := len(fileName) - len(c.suffix); at >= 0 && strings.EqualFold(fileName[at:], c.suffix) {
			return c
		}
	}
	return nil
}

// Name gives the name that a config uses, such as "gzip".
func (c *Codec) Name() string { return c.name }

// Suffix gives the ending of a compressed text file's name, such as ".gz".
func (c *Codec) Suffix() string { return c.suffix }

// Class gives the full name of Hadoop's class.
func (c *Codec) Class() string { return codecPackage + c.class }

// NewReader decompresses any number of streams laid end to end, in bounded memory. It takes
// Hadoop's framing, and the frames of the lz4 and snappy tools. A stream that is cut short is
// an error. Close leaves r open.
func (c *Codec) NewReader(r io.Reader) (io.ReadCloser, error) { return c.algorithm.NewReader(r) }

// NewWriter compresses with Hadoop's framing, on as many cores as workers. The bytes do not
// depend on workers. Close ends the stream and leaves w open.
func (c *Codec) NewWriter(w io.Writer, workers int) (io.WriteCloser, error) {
	return c.algorithm.NewWriter(w, workers), nil
}
