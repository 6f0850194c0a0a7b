package shuffle

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

// headedStore has writers that put a header before their bytes, in a buffer whose methods they inherit.
type headedStore struct{ MemoryStore }

type headedWriter struct {
	*bytes.Buffer
	run Writer
}

func (s *headedStore) Create(size int64) (string, Writer, error) {
	name, run, err := s.MemoryStore.Create(size)
	return name, headedWriter{bytes.NewBuffer(make([]byte, 0, size+1)), run}, err
}

func (w headedWriter) Write(p []byte) (int, error) {
	if w.Len() == 0 {
		w.WriteByte('#')
	}
	return w.Buffer.Write(p)
}

func (w headedWriter) Commit(records int64) error {
	if _, err := w.run.Write(w.Bytes()[1:]); err != nil {
		return err
	}
	return w.run.Commit(records)
}

func TestStoresGiveTheSameRecordsWhetherTheyLendMemoryOrNot(t *testing.T) {
	var data []byte
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 50_000 {
		data = encode(encode(data, fmt.Sprint(random.Int64())), fmt.Sprintf("%*d", random.IntN(1<<random.IntN(10)), i))
	}
	sorted := func(store Store) []byte {
		runs, err := sortData(SorterConfig{Store: store}, data)
		if err != nil {
			t.Fatal(err)
		}
		records, _, err := readAll(MergeConfig{Store: store}, runs, 0, NoFold)
		if err != nil {
			t.Fatal(err)
		}
		return records
	}
	want := sorted(newStore())
	for _, store := range []Store{new(MemoryStore), new(headedStore)} {
		if got := sorted(store); len(got) != len(data) || !bytes.Equal(got, want) {
			t.Errorf("%T gives other records: %d bytes for %d", store, len(got), len(data))
		}
	}
}
