package storage

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"
)

func createFinal(t *testing.T) (*localWriter, string) {
	path := filepath.Join(t.TempDir(), "part")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	w := WriteTo(file, Hint{Final: true, Memory: directMemory}).(*localWriter)
	t.Cleanup(w.Discard)
	return w, path
}

func TestFinalFileHoldsItsPiecesInOrder(t *testing.T) {
	data := make([]byte, directFrom+5*chunkSize+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for seed, size := range []int{0, directFrom - 1, directFrom, directFrom + 1, directFrom + chunkSize, len(data) - 4097, len(data)} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		w, path := createFinal(t)
		var fills errgroup.Group
		for rest := data[:size]; len(rest) > 0; {
			piece := rest[:min(len(rest), random.IntN(1<<random.IntN(24)))]
			rest = rest[len(piece):]
			if w.direct != nil && random.IntN(3) > 0 {
				fill := w.Reserve(len(piece))
				fills.Go(func() error { return fill(piece) })
			} else if n, err := w.Write(piece); n != len(piece) || err != nil {
				t.Fatalf("wrote %d of %d bytes: %v", n, len(piece), err)
			}
		}
		if want := size >= directFrom && allowsDirect(w.file); want != (w.direct != nil) {
			t.Errorf("a file of %d bytes went past the cache: %v", size, !want)
		}
		if err := errors.Join(fills.Wait(), w.Commit()); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, data[:size]) {
			t.Errorf("a file of %d bytes has %d other ones: %v", size, len(got), err)
		}
	}
}

func TestFailedChunkFailsTheCommit(t *testing.T) {
	w, path := createFinal(t)
	if _, err := w.Write(make([]byte, directFrom)); err != nil {
		t.Fatal(err)
	}
	if w.direct == nil {
		t.Skip("the temporary folder's file system has no direct writes")
	}
	readOnly, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer readOnly.Close()
	w.direct.file = readOnly
	// The chunk is written in the background, so this write cannot know.
	if _, err := w.Write(make([]byte, chunkSize)); err != nil {
		t.Fatal(err)
	}
	if err := w.Commit(); err == nil {
		t.Error("the file was committed without its last chunk")
	}
	w.Discard()
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the discarded file is left: %v", err)
	}
}
