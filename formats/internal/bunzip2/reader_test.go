package bunzip2

import (
	"bufio"
	"bytes"
	standard "compress/bzip2"
	"io"
	"testing"

	"github.com/dsnet/compress/bzip2"
)

func decompress(packed []byte) ([]byte, error) {
	var r Reader
	if err := r.Reset(bufio.NewReader(bytes.NewReader(packed))); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(&r, 1<<20))
}

func compress(t testing.TB, plain []byte) []byte {
	var packed bytes.Buffer
	w, err := bzip2.NewWriter(&packed, &bzip2.WriterConfig{Level: bzip2.BestSpeed})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = w.Write(plain)
	_ = w.Close()
	return packed.Bytes()
}

// FuzzReader takes its bytes as content to compress, and as a stream that may be damaged.
func FuzzReader(f *testing.F) {
	for _, plain := range [][]byte{nil, []byte("banana"), []byte("aaaa"), make([]byte, 1000), bytes.Repeat([]byte("aaaab"), 30_000)} {
		f.Add(plain)
		f.Add(compress(f, plain))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := decompress(compress(t, data)); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("got %q and %v", got, err)
		}
		got, err := decompress(data)
		want, wantErr := io.ReadAll(io.LimitReader(standard.NewReader(bytes.NewReader(data)), 1<<20))
		if err == nil && wantErr == nil && !bytes.Equal(got, want) {
			t.Fatalf("got %q, and the standard library %q", got, want)
		}
	})
}

func TestNoFlippedBitChangesTheContent(t *testing.T) {
	plain := []byte("the quick brown fox jumps over the lazy dog, zzzzzzzzzz")
	packed := compress(t, plain)
	for bit := range 8 * len(packed) {
		damaged := bytes.Clone(packed)
		damaged[bit/8] ^= 1 << (bit % 8)
		if got, err := decompress(damaged); err == nil && !bytes.Equal(got, plain) {
			t.Errorf("bit %d gives %q", bit, got)
		}
	}
}
