package formats

import (
	"bytes"
	"encoding/base64"
	"math"

	"github.com/mrhost/mrhost/abi"
)

// jsonReader yields a record for each line that is not blank.
type jsonReader struct {
	lines
	parser jsonParser
}

func (r *jsonReader) Read(batch *abi.Batch) error {
	batch.Reset()
	for r.err == nil && !batch.Full() {
		line, offset, ok := r.next()
		if !ok {
			break
		}
		// Files joined with cat have a mark wherever one of them began.
		item, err := r.parser.parse(bytes.TrimPrefix(line, []byte(byteOrderMark)))
		if err != nil {
			r.fail(offset, err)
		} else if len(item) > 0 {
			addItem(batch, item, offset)
		}
	}
	return r.finish(batch)
}

var specialFloats = map[string]float64{
	"NaN": math.Float64frombits(0x7ff8 << 48), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1),
}

// appendUnescaped appends the value that an object's only member stands for. A member
// that has an escape's name but not its shape is ordinary data, and gives false.
func appendUnescaped(dst, name, payload []byte) (_ []byte, ok bool) {
	switch string(name) {
	case escapeBin:
		return appendFromBase64(dst, payload, abi.AppendBinHead)
	case escapeStr:
		return appendFromBase64(dst, payload, abi.AppendStrHead)
	case escapeFloat:
		f, ok := specialFloats[string(strPayload(payload))]
		return abi.AppendFloat64(dst, f), ok
	case escapeExt:
		fields, isPair := pairFields(payload)
		t, kind, size := abi.Head(fields)
		if !isPair || t != abi.Int || int64(kind) != int64(int8(kind)) {
			return dst, false
		}
		return appendFromBase64(dst, fields[size:], func(b []byte, n int) []byte {
			return append(appendExtHead(b, n), byte(kind))
		})
	case escapeMap:
		t, n, size := abi.Head(payload)
		dst, ok = abi.AppendMapHead(dst, int(n&math.MaxInt32)), t == abi.Array
		for d := (abi.Decoder{Data: payload[size:]}); ok && d.More(); {
			var fields []byte
			fields, ok = pairFields(d.Raw())
			dst = append(dst, fields...)
		}
	}
	return dst, ok
}

func pairFields(value []byte) (fields []byte, ok bool) {
	t, n, size := abi.Head(value)
	return value[size:], t == abi.Array && n == 2
}

func appendFromBase64(dst, value []byte, appendHead func([]byte, int) []byte) (_ []byte, ok bool) {
	text := strPayload(value)
	size := base64.RawStdEncoding.DecodedLen(len(bytes.TrimRight(text, "=")))
	dst = appendHead(dst, size)
	decoded, err := base64.StdEncoding.AppendDecode(dst, text)
	return decoded, text != nil && err == nil && len(decoded) == len(dst)+size
}

// appendExtHead starts an ext of n bytes, up to its type.
func appendExtHead(b []byte, n int) []byte {
	if i := bytes.IndexByte([]byte{1, 2, 4, 8, 16}, byte(n)); i >= 0 && n <= 16 {
		return append(b, 0xd4+byte(i))
	}
	// The three other forms are those of bin, with codes 3 higher.
	start := len(b)
	b = abi.AppendBinHead(b, n)
	b[start] += 3
	return b
}
