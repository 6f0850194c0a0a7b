package codec

import (
	"bufio"

	"github.com/dsnet/compress/bzip2"
)

// Bzip2 is Hadoop's BZip2Codec: ordinary bzip2 streams.
var Bzip2 = newAlgorithm(
	func() Encoder {
		return &bzip2Encoder{writer: must(bzip2.NewWriter(nil, &bzip2.WriterConfig{Level: bzip2.BestCompression}))}
	},
	nil,
	func() stream { return bzip2Stream{must(bzip2.NewReader(nil, nil))} },
)

type bzip2Encoder struct {
	writer *bzip2.Writer
	out    appender
}

func (e *bzip2Encoder) Encode(dst, src []byte) []byte {
	e.out.bytes = dst
	_ = e.writer.Reset(&e.out)
	_, _ = e.writer.Write(src)
	_ = e.writer.Close()
	return e.out.take()
}

type bzip2Stream struct{ *bzip2.Reader }

func (s bzip2Stream) Reset(src *bufio.Reader) error { return s.Reader.Reset(src) }
