package mr

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/mrhost/mrhost/abi"
)

// Rows mix the forms that a block takes with those that it leaves, in every field.
func TestFlatRowsReadAsTheyWereWritten(t *testing.T) {
	type row struct {
		Name  Text
		Count int64
		Share float64
		Note  string
		Last  int
	}
	random := rand.New(rand.NewPCG(1, 2))
	number := func() int64 { return int64(random.Uint64() >> random.IntN(64)) }
	text := func() string { return strings.Repeat("x", 1<<random.IntN(10)-1) }
	var want []row
	var data []byte
	for range 2000 {
		r := row{Text(text() + "n"), number(), random.NormFloat64(), text(), int(number())}
		data = abi.AppendInt(abi.AppendStr(abi.AppendArrayHead(abi.AppendInt(data, int64(len(want))), 5), r.Name), r.Count)
		if random.IntN(4) == 0 {
			r.Share = math.Round(r.Share) + 7
			data = abi.AppendInt(data, int64(r.Share))
		} else {
			data = abi.AppendFloat64(data, r.Share)
		}
		if random.IntN(4) == 0 {
			r.Note, data = "", abi.AppendNil(data)
		} else {
			data = abi.AppendStr(data, r.Note)
		}
		data, want = abi.AppendInt(data, int64(r.Last)), append(want, r)
	}

	linkComposite()
	defer func(before input) { in = before }(in)
	setInput(data, func(err error) { t.Fatal(err) })
	got, inBlocks := readRecords[int64, row](t)
	if len(got) != len(want) || inBlocks < len(want)/5 {
		t.Fatalf("%d rows were read, %d of them in blocks", len(got), inBlocks)
	}
	for i, r := range want {
		if got[i].key != int64(i) || !reflect.DeepEqual(got[i].value, r) {
			t.Fatalf("row %d is %+v, want %+v", i, got[i], r)
		}
	}
}

// Lines have a loop of their own while their offsets have 32 bits and their texts a common form.
func TestFlatLinesReadAsTheyWereWritten(t *testing.T) {
	checkLines(t, func(offset int64, line string) record[int64, string] { return record[int64, string]{offset, line} })
	checkLines(t, func(offset int64, line string) record[int, Text] { return record[int, Text]{int(offset), Text(line)} })
	checkLines(t, func(_ int64, line string) record[None, string] { return record[None, string]{value: line} })
	checkLines(t, func(_ int64, line string) record[None, Text] { return record[None, Text]{value: Text(line)} })
}

func checkLines[K, V any](t *testing.T, recordOf func(offset int64, line string) record[K, V]) {
	random := rand.New(rand.NewPCG(1, 2))
	var want []record[K, V]
	var data []byte
	for i := range 3000 {
		offset, line := int64(i*i)<<random.IntN(12), strings.Repeat("x", 1+random.IntN(1<<random.IntN(10)))
		data, want = abi.AppendStr(abi.AppendInt(data, offset), line), append(want, recordOf(offset, line))
	}
	defer func(before input) { in = before }(in)
	setInput(data, func(err error) { t.Fatal(err) })
	if got, inBlocks := readRecords[K, V](t); !reflect.DeepEqual(got, want) || inBlocks < len(want)/2 {
		t.Errorf("%T: %d lines were read, %d of them in blocks, and some may differ", want, len(got), inBlocks)
	}
}

func setInput(data []byte, fail func(error)) {
	in = input{decoder: decoder{data: append(data, make([]byte, slack)...)[:len(data)], borrowBelow: borrowAll, fail: fail}}
}

// readRecords reads the frame in hand as a mapper does.
func readRecords[K, V any](t *testing.T) (records []record[K, V], inBlocks int) {
	keys, values := newReader[K](keyOf[K]()), newReader[V](valueOf[V]())
	values.expectRows()
	blocks := newBlockReader[K, V](keys.plan, values.rows)
	for in.at < len(in.data) {
		if blocks.kinds == 0 {
			t.Fatal("the records are not flat")
		}
		block := blocks.read()
		if records, inBlocks = append(records, block...), inBlocks+len(block); len(block) == 0 {
			records = append(records, record[K, V]{keys.read(), values.read()})
		}
	}
	return records, inBlocks
}

func TestFlatTimesReadAsPackageTimeReadsThem(t *testing.T) {
	type row struct {
		At time.Time
		N  int
	}
	random := rand.New(rand.NewPCG(1, 2))
	linkComposite()
	defer func(before input) { in = before }(in)
	at, known := time.Date(2026, 2, 27, 0, 0, 0, 0, time.UTC), 0
	for i := range 5000 {
		at = at.Add(time.Duration(random.IntN(2400)) * time.Second)
		text := at.Add(time.Duration(random.IntN(10)/9)*time.Millisecond).AppendFormat(nil, time.RFC3339Nano)
		if random.IntN(4) == 0 {
			text[8+random.IntN(len(text)-8)] = "024569:/;Z\xb0"[random.IntN(11)]
		}
		data := abi.AppendInt(abi.AppendStr(abi.AppendArrayHead(abi.AppendNil(nil), 2), text), int64(i))
		refused := false
		setInput(data, func(error) { refused = true })
		want := row{N: i}
		err := want.At.UnmarshalText(text)
		got, inBlocks := readRecords[None, row](t)
		if known += inBlocks; err == nil && (refused || got[0].value != want) || err != nil && inBlocks > 0 {
			t.Fatalf("%q was read as %v; package time says %v, %v", text, got[0].value.At, want.At, err)
		}
	}
	if known < 2500 {
		t.Errorf("only %d times were read as of a known day", known)
	}
}
