package stream

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats/format"
)

// reservingFile reserves two pieces in three, and fails those that end past limit.
type reservingFile struct {
	pieces      [][]byte
	size, limit int
}

var errFull = errors.New("the disk is full")

func (f *reservingFile) Write(p []byte) (int, error) {
	f.pieces, f.size = append(f.pieces, bytes.Clone(p)), f.size+len(p)
	return len(p), nil
}

func (f *reservingFile) Reserve(size int) func([]byte) error {
	if len(f.pieces)%3 == 0 {
		return nil
	}
	piece, fits := make([]byte, size), f.size+size <= f.limit
	f.pieces, f.size = append(f.pieces, piece), f.size+size
	return func(p []byte) error {
		if copy(piece, p); !fits {
			return errFull
		}
		return nil
	}
}

func TestSpreadWriterKeepsOrderAndErrors(t *testing.T) {
	data := make([]byte, 30*pieceSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	printer := Printer{Append: func(dst, records []byte) ([]byte, error) { return append(dst, records...), nil }, Concurrent: true}
	for seed, limit := range []int{len(data), len(data), len(data) / 2, len(data) - 3*pieceSize} {
		random, file := rand.New(rand.NewPCG(uint64(seed), 0)), &reservingFile{limit: limit}
		w, err := Create(format.Output{Workers: 3}, func(string) (io.Writer, error) { return file, nil }, printer)
		var batch abi.Batch
		for rest := data; len(rest) > 0 && err == nil; {
			size := min(len(rest), random.IntN(1<<random.IntN(19)))
			batch.Data, rest = append(batch.Data[:0], rest[:size]...), rest[size:]
			if random.IntN(2) == 0 {
				err = w.Write(&batch)
			} else {
				err = w.(format.Taker).Take(&batch)
			}
			clear(batch.Data[:cap(batch.Data)])
		}
		switch err = cmp.Or(err, w.Close()); {
		case limit < len(data):
			if !errors.Is(err, errFull) {
				t.Errorf("a file that is full at %d bytes gave %v", limit, err)
			}
		case err != nil || !bytes.Equal(bytes.Join(file.pieces, nil), data):
			t.Errorf("seed %d: the file has other bytes: %v", seed, err)
		}
	}
}
