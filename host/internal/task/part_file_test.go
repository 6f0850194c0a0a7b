package task

import (
	"hash/crc32"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/mrhost/mrhost/host/internal/storage"
)

// lostFile keeps nothing.
type lostFile struct{ storage.Writer }

func (lostFile) Write(p []byte) (int, error)    { return len(p), nil }
func (lostFile) Reserve(int) func([]byte) error { return func([]byte) error { return nil } }
func (lostFile) Commit() error                  { return nil }

func TestChecksumCoversReservedPieces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := partFile{Writer: lostFile{}}
		var whole []byte
		var fills []func()
		for _, piece := range rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "pieces") {
			piece = slices.Repeat(piece, rapid.IntRange(1, 5000).Draw(t, "copies"))
			if whole = append(whole, piece...); rapid.Bool().Draw(t, "reserved") {
				fill := file.Reserve(len(piece))
				fills = append(fills, func() { _ = fill(piece) })
			} else {
				_, _ = file.Write(piece)
			}
		}
		for _, fill := range slices.Backward(fills) {
			fill()
		}
		want := crc32.Checksum(whole, castagnoli())
		if err := file.Commit(); err != nil || file.Checksum != want || file.Size != int64(len(whole)) {
			t.Fatalf("got %d bytes with checksum %x, want %d with %x: %v", file.Size, file.Checksum, len(whole), want, err)
		}
	})
}
