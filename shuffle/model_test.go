package shuffle

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mrhost/mrhost/abi"
)

// The model holds keys and values as nil, bool, int64, uint64, float64, string, []byte and []any.
type record struct{ key, value any }

func encode(b []byte, v any) []byte {
	switch v := v.(type) {
	case bool:
		return abi.AppendBool(b, v)
	case int64:
		return abi.AppendInt(b, v)
	case uint64:
		return abi.AppendUint(b, v)
	case float64:
		return abi.AppendFloat64(b, v)
	case string:
		return abi.AppendStr(b, v)
	case []byte:
		return abi.AppendBin(b, v)
	case []any:
		b = abi.AppendArrayHead(b, len(v))
		for _, field := range v {
			b = encode(b, field)
		}
		return b
	}
	return abi.AppendNil(b)
}

// encodeWide uses a longer form than it needs to.
func encodeWide(b []byte, v any) []byte {
	switch v := v.(type) {
	case int64:
		return append(append(b, 0xd3), big.NewInt(0).SetUint64(uint64(v)).FillBytes(make([]byte, 8))...)
	case string:
		return append(append(b, 0xda, byte(len(v)>>8), byte(len(v))), v...)
	}
	return encode(b, v)
}

func rank(v any) int {
	switch v.(type) {
	case nil:
		return 0
	case bool:
		return 1
	case string:
		return 3
	case []byte:
		return 4
	case []any:
		return 5
	}
	return 2
}

// exact places a number: by value, -0 just below 0, NaN last, and then ints before floats.
func exact(v any) (nan int, value *big.Float, float int) {
	switch v := v.(type) {
	case int64:
		return 0, new(big.Float).SetInt64(v), 0
	case uint64:
		return 0, new(big.Float).SetUint64(v), 0
	}
	switch f := v.(float64); {
	case f != f:
		return 1, new(big.Float), 1
	case f == 0 && math.Signbit(f):
		return 0, new(big.Float), -1
	default:
		return 0, big.NewFloat(f), 1
	}
}

func compareField(a, b any) int {
	if rank(a) != rank(b) || a == nil {
		return cmp.Compare(rank(a), rank(b))
	}
	switch a := a.(type) {
	case bool:
		return strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
	case string:
		return strings.Compare(a, b.(string))
	case []byte:
		return bytes.Compare(a, b.([]byte))
	}
	nanA, x, floatA := exact(a)
	nanB, y, floatB := exact(b)
	return cmp.Or(cmp.Compare(nanA, nanB), x.Cmp(y), cmp.Compare(floatA, floatB))
}

func compareKeys(a, b any, descending []int) int {
	x, tupleA := a.([]any)
	y, tupleB := b.([]any)
	if !tupleA && !tupleB {
		x, y = []any{a}, []any{b}
	} else if tupleA != tupleB {
		if slices.Contains(descending, 1) {
			return cmp.Compare(rank(b), rank(a))
		}
		return cmp.Compare(rank(a), rank(b))
	}
	for i := range min(len(x), len(y)) {
		if c := compareField(x[i], y[i]); c != 0 && slices.Contains(descending, i+1) {
			return -c
		} else if c != 0 {
			return c
		}
	}
	return cmp.Compare(len(x), len(y))
}

func groupOf(key any, groupBy int) any {
	if tuple, ok := key.([]any); ok && groupBy > 0 && len(tuple) > groupBy {
		return tuple[:groupBy]
	}
	return key
}

var edgeNumbers = []any{
	int64(0), int64(1), int64(-1), int64(255), int64(256), int64(-256), int64(-257), int64(math.MaxInt64), int64(math.MinInt64),
	int64(1<<53 + 1), uint64(1 << 63), uint64(math.MaxUint64), 0.0, math.Copysign(0, -1), 1.0, -1.0, 0.5, -0.5, 255.5, float64(1 << 53),
	float64(1 << 63), float64(1 << 64), float64(-1 << 63), -1e300, 1e300, math.Inf(1), math.Inf(-1), math.NaN(), 5e-324, -5e-324,
}

func randomText(r *rand.Rand) string {
	text := []byte(strings.Repeat("p", []int{0, 0, 0, 7, 11, 15, 30, 60, 300}[r.IntN(9)]))
	for range r.IntN(5) {
		text = append(text, "\x00\x01\x02ab\xfe\xff"[r.IntN(7)])
	}
	return string(text)
}

func randomField(r *rand.Rand) any {
	switch r.IntN(12) {
	case 0:
		return []any{nil, true, false}[r.IntN(3)]
	case 1, 2:
		return edgeNumbers[r.IntN(len(edgeNumbers))]
	case 3:
		return r.Int64() >> r.IntN(64) * int64(1-2*r.IntN(2))
	case 4:
		return r.NormFloat64() * 300
	case 5:
		return []byte(randomText(r))
	}
	return randomText(r)
}

func randomKey(r *rand.Rand) any {
	if r.IntN(2) == 0 {
		return randomField(r)
	}
	tuple := make([]any, []int{0, 1, 2, 2, 2, 3, 17}[r.IntN(7)])
	for i := range tuple {
		if tuple[i] = randomField(r); i == 0 && r.IntN(2) == 0 {
			tuple[i] = "hot"
		}
	}
	return tuple
}

// memoryStore holds runs, and checks that each keeps to its size.
type memoryStore struct {
	files   map[string][]byte
	created int
}

type memoryWriter struct {
	bytes.Buffer
	commit func([]byte) error
}

func (w *memoryWriter) Commit(int64) error { return w.commit(w.Bytes()) }

func newStore() *memoryStore { return &memoryStore{files: map[string][]byte{}} }

func (s *memoryStore) Create(size int64) (string, Writer, error) {
	s.created++
	name := fmt.Sprint("run", s.created)
	return name, &memoryWriter{commit: func(data []byte) error {
		if s.files[name] = data; int64(len(data)) > size {
			return fmt.Errorf("%d bytes in a run of at most %d", len(data), size)
		}
		return nil
	}}, nil
}

func (s *memoryStore) Open(name string, _, end int64) (File, error) {
	data, ok := s.files[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	data = data[:min(int64(len(data)), end)]
	return struct {
		io.ReaderAt
		io.Closer
	}{bytes.NewReader(data), io.NopCloser(nil)}, nil
}

func (s *memoryStore) Remove(name string) error {
	delete(s.files, name)
	return nil
}

func sortData(config SorterConfig, data []byte) ([]Run, error) {
	sorter := NewSorter(config)
	defer sorter.Close()
	if err := sorter.Add(data); err != nil {
		return nil, err
	}
	runs, _, err := sorter.Finish()
	return runs, err
}

// readAll gives one partition, as read fills batches.
func readAll(config MergeConfig, runs []Run, partition int, read func(*Merger, *abi.Batch) error) (data []byte, _ MergeStats, _ error) {
	merger, err := Merge(config, runs, partition)
	if err != nil {
		return nil, MergeStats{}, err
	}
	defer merger.Close()
	for batch := new(abi.Batch); ; data = append(data, batch.Data...) {
		if err := read(merger, batch); errors.Is(err, io.EOF) {
			return data, merger.Stats(), nil
		} else if err != nil {
			return nil, MergeStats{}, err
		}
	}
}

func must[T any](t testing.TB) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
