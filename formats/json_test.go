package formats

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/mrhost/mrhost/abi"
)

func drawValue(t *rapid.T, depth int) any {
	name := rapid.SampledFrom([]any{"key", "value", escapeBin, escapeMap, escapeExt, escapeFloat, "NaN", "YQ==", "", "\xff", 1, nil})
	data := rapid.SliceOfN(rapid.Byte(), 0, 300)
	switch kind := rapid.IntRange(0, 7+2*min(depth, 1)).Draw(t, "kind"); kind {
	case 0:
		return name.Draw(t, "name")
	case 1:
		return rapid.Int64().Draw(t, "int")
	case 2:
		return rapid.Uint64().Draw(t, "uint")
	case 3:
		return rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{specialFloats["NaN"], math.Inf(1), math.Inf(-1), 1e20})).Draw(t, "float")
	case 4:
		return rapid.String().Draw(t, "str")
	case 5:
		return data.Draw(t, "bin")
	case 6:
		return Ext{rapid.Int8().Draw(t, "type"), data.Draw(t, "ext")}
	case 7:
		return rapid.Bool().Draw(t, "bool")
	case 8:
		items := make([]any, rapid.IntRange(0, 17).Draw(t, "items"))
		for i := range items {
			items[i] = drawValue(t, depth-1)
		}
		return items
	default:
		pairs := make(Pairs, rapid.IntRange(0, 17).Draw(t, "pairs"))
		for i := range pairs {
			pairs[i] = Record{name.Draw(t, "name"), drawValue(t, depth-1)}
		}
		return pairs
	}
}

func expectRoundTrip(t fataler, records []byte) {
	t.Helper()
	for _, format := range []Format{JSONL, Msgpack} {
		_, content := writePart(t, Output{Format: format}, records)
		if format == JSONL && (!json.Valid([]byte(content)) || !utf8.ValidString(content)) {
			t.Fatalf("not JSON: %s", content)
		}
		if got, err := readCut(Input{Format: format}, stringFile("f", content)); err != nil || !bytes.Equal(got.Data, records) {
			t.Fatalf("%q reads as\n%x, %v; want\n%x", content, got.Data, err, records)
		}
	}
}

func TestLosslessFormats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { expectRoundTrip(t, encodeValues(t, drawValue(t, 1), drawValue(t, 3))) })
	expectRoundTrip(t, encodeValues(t, strings.Repeat("é\"", readSize), Ext{1, make([]byte, 70_000)}))
}

func TestJSONSpelling(t *testing.T) {
	for want, value := range map[string]any{
		`{"$bin":"AP8="}`:              []byte{0, 0xff},
		`{"$str":"/w=="}`:              "\xff",
		`{"$float":"-Infinity"}`:       math.Inf(-1),
		`{"$ext":[-1,"AQ=="]}`:         Ext{-1, []byte{1}},
		`{"$map":[[1,"a"]]}`:           map[int]string{1: "a"},
		`{"$map":[["$bin","AP8="]]}`:   map[string]string{"$bin": "AP8="},
		`[1,1.0,-0.0,1e+21,1e-07,1.5]`: []any{1, 1.0, math.Copysign(0, -1), 1e21, 1e-7, float32(1.5)},
		`"<é\u0001\n\"\\"`:             "<é\x01\n\"\\",
	} {
		if got, err := AppendJSON(nil, encodeValues(t, value)); err != nil || string(got) != want {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
}

func TestForeignJSON(t *testing.T) {
	for line, want := range map[string]any{
		`{"key":1}`:                    Pairs{{"key", 1}},
		`{"key":1,"key":2}`:            Pairs{{"key", 1}, {"key", 2}},
		`{"key":1,"value":2,"a":3}`:    Pairs{{"key", 1}, {"value", 2}, {"a", 3}},
		`{"$bin":"not base64"}`:        Pairs{{"$bin", "not base64"}},
		`{"$map":{"in":1}}`:            Pairs{{"$map", Pairs{{"in", 1}}}},
		`"\ud83d\ude00\/\ud800\u0041"`: "😀/\xed\xa0\x80A",
		"\"\xff\"":                     "\xff",
		` [ -Infinity , 1E2,-0 ] `:     []any{math.Inf(-1), 100.0, 0},
		`100000000000000000000`:        1e20,
	} {
		got, err := readCut(Input{Format: JSONL}, stringFile("f", line))
		if err != nil || !bytes.Equal(got.Data, encodeValues(t, 0, want)) {
			t.Errorf("%s: got %s, %v", line, showRecords(got), err)
		}
	}
	for line, problem := range map[string]string{
		`{`: "column 2: expected a name", `[1,]`: "column 4: expected a value", `{"a" 1}`: "a colon", `[1 2]`: "a comma or ]",
		`1 2`: "the end of the line", `01`: "the end of the line", `"a`: "closing quote", `"\x"`: "an escape", `"\u12"`: "hex digits",
		`nul`: "a value", `1e999`: "does not fit", `123456789012345678901234567890`: "does not fit",
	} {
		_, err := readCut(Input{Format: JSONL}, stringFile("f", "1\n"+line))
		expectFault(t, err, 2, problem)
	}
}

func TestNestingIsCapped(t *testing.T) {
	for _, level := range []string{"\x91", "\x81\x01"} {
		deepest := strings.Repeat(level, abi.MaxDepth) + "\xd4\x01\x02"
		expectRoundTrip(t, []byte("\x01"+deepest))
		_, textErr := AppendText(nil, []byte(level+deepest), "")
		_, jsonErr := AppendJSON(nil, []byte(level+deepest))
		if textErr == nil || jsonErr == nil {
			t.Errorf("got %v and %v", textErr, jsonErr)
		}
	}
	for _, depth := range []int{abi.MaxDepth + 1, 1 << 20} {
		_, err := readCut(Input{Format: JSONL}, stringFile("f", strings.Repeat("[", depth)+strings.Repeat("]", depth)))
		expectFault(t, err, 0, "nested more than 256 deep")
	}
}

func TestMsgpackInput(t *testing.T) {
	in := Input{Format: Msgpack}
	expectAtEveryCut(t, in, stringFile("f", "\x01\x82\xa5value\x02\xa3key\x03\xa1a"), `(0,1)(3,2)(14,"a")`)
	_, err := readCut(in, stringFile("f", "\x01\x92\x01\xc1"))
	expectFault(t, err, 3, "not msgpack")
	_, err = readCut(in, stringFile("f", "\x01\x92\x01\xa5abc"))
	expectFault(t, err, 1, "ends inside")
}

// FuzzJSON holds the parser to encoding/json, and to the printer.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,"\ud83d\ude00\n",null]}`, `{"$map":[[{"$bin":"AA=="},{"$ext":[1,""]}]]}`, `{"$float":"NaN"}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		value, err := new(jsonParser).parse(line)
		valid := json.Valid(line) && !bytes.ContainsAny(line, "\r\n")
		if err != nil || len(value) == 0 {
			if valid && (err == nil || strings.Contains(err.Error(), "invalid")) {
				t.Fatalf("refused valid JSON: %v", err)
			}
			return
		}
		if !valid && !bytes.ContainsAny(line, "NI") {
			t.Fatal("took invalid JSON")
		}
		printed, err := AppendJSON(nil, value)
		if err != nil {
			return // a record around the deepest value
		}
		expectRoundTrip(t, append([]byte{1}, value...))
		var want, got any
		if json.Unmarshal(line, &want) == nil && !strings.Contains(fmt.Sprint(want, string(printed)), "$") {
			if err := json.Unmarshal(printed, &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("printed as %s, %v", printed, err)
			}
		}
	})
}

func FuzzMsgpack(f *testing.F) {
	f.Add("\x82\xa3key\x01\xa5value\x92\xca\x00\x00\x00\x01\xc4\x01a\x81\x01\xd4\x01\x02")
	f.Add("\xdd\x00\x00\x00\x02\x01")
	f.Fuzz(func(t *testing.T, content string) {
		got, err := readCut(Input{Format: Msgpack, MaxRecord: 1 << 20}, stringFile("f", content))
		if err != nil {
			expectFault(t, err, -1, "")
		}
		count := 0
		for _, value := range got.Records() {
			count++
			printed, jsonErr := AppendJSON(nil, value)
			if _, textErr := AppendText(nil, value, ","); (textErr == nil) != (jsonErr == nil) || jsonErr == nil && !json.Valid(printed) {
				t.Fatalf("%x prints as %s, %v, %v", value, printed, jsonErr, textErr)
			}
		}
		if count != got.Count {
			t.Fatalf("%d of %d records are whole", count, got.Count)
		}
	})
}
