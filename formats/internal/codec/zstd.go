package codec

import (
	"bufio"
	"errors"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// Zstd is Hadoop's ZStandardCodec: ordinary zstd frames.
var Zstd = newAlgorithm(
	func() Encoder {
		return zstdEncoder{must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithWindowSize(1<<20)))}
	},
	func() Decoder { return newZstdDecoder() },
	func() stream { return newZstdDecoder() },
)

// maxZstdWindow is the most that the zstd tool accepts unless told otherwise.
const maxZstdWindow = 128 << 20

type zstdEncoder struct{ encoder *zstd.Encoder }

func (e zstdEncoder) Encode(dst, src []byte) []byte { return e.encoder.EncodeAll(src, dst) }

// zstdDecoder starts no goroutine, so it needs no Close.
type zstdDecoder struct{ *zstd.Decoder }

func newZstdDecoder() zstdDecoder {
	return zstdDecoder{must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false),
		zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecodeAllCapLimit(true)))}
}

func (d zstdDecoder) Reset(src *bufio.Reader) error { return d.Decoder.Reset(src) }

// Decode starts again with more room until the content fits, as Hadoop's frames do not state their size.
func (d zstdDecoder) Decode(dst, src []byte, limit int) ([]byte, error) {
	for room := max(cap(dst)-len(dst), 4*len(src)); ; room *= 4 {
		room = min(room, limit)
		dst = slices.Grow(dst, room)
		plain, err := d.DecodeAll(src, dst[len(dst):len(dst):len(dst)+room])
		switch {
		case !errors.Is(err, zstd.ErrDecoderSizeExceeded) && len(plain) <= room:
			return append(dst, plain...), err // copies only if the library moved the bytes
		case room == limit:
			return dst, ErrTooLarge
		}
	}
}
