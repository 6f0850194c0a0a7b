package formats

import (
	"encoding/base64"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/mrhost/mrhost/abi"
)

const jsonRecordStart = `{"key":`

// What JSON cannot say is an object with one of these as its only member.
const (
	escapeBin   = "$bin"   // "base64"
	escapeStr   = "$str"   // "base64" of a str that is not UTF-8
	escapeFloat = "$float" // "NaN", "Infinity" or "-Infinity"
	escapeExt   = "$ext"   // [type, "base64"]
	escapeMap   = "$map"   // [[key, value], ...]
)

func isEscape(name []byte) bool {
	switch string(name) {
	case escapeBin, escapeStr, escapeFloat, escapeExt, escapeMap:
		return true
	}
	return false
}

// AppendJSON appends one msgpack value as jsonl prints it. Reading that back gives the same value.
func AppendJSON(dst, value []byte) ([]byte, error) {
	dst, _, err := appendJSONValue(dst, value, 0)
	return dst, err
}

func appendJSONRecords(dst, src []byte) (_ []byte, err error) {
	for len(src) > 0 && err == nil {
		if dst, src, err = appendJSONValue(append(dst, jsonRecordStart...), src, 0); err == nil {
			dst, src, err = appendJSONValue(append(dst, `,"value":`...), src, 0)
			dst = append(dst, "}\n"...)
		}
	}
	return dst, err
}

// appendJSONValue prints the first value of src and returns what follows it.
func appendJSONValue(dst, src []byte, depth int) (_, rest []byte, err error) {
	t, n, size := abi.Head(src)
	rest = src[size:]
	if (t == abi.Array || t == abi.Map) && depth == abi.MaxDepth {
		return dst, nil, errNestedTooDeep
	}
	switch t {
	case abi.Nil:
		return append(dst, "null"...), rest, nil
	case abi.Bool:
		return strconv.AppendBool(dst, n == 1), rest, nil
	case abi.Int:
		return strconv.AppendInt(dst, int64(n), 10), rest, nil
	case abi.Uint:
		return strconv.AppendUint(dst, n, 10), rest, nil
	case abi.Float32, abi.Float64:
		return appendJSONFloat(dst, abi.FloatValue(t, n)), rest, nil
	case abi.Str:
		if quoted, ok := appendJSONString(dst, rest[:n]); ok {
			return quoted, rest[n:], nil
		}
		return append(appendBase64(openEscape(dst, escapeStr), rest[:n]), '}'), rest[n:], nil
	case abi.Bin:
		return append(appendBase64(openEscape(dst, escapeBin), rest[:n]), '}'), rest[n:], nil
	case abi.Ext:
		dst = strconv.AppendInt(append(openEscape(dst, escapeExt), '['), int64(int8(rest[0])), 10)
		return append(appendBase64(append(dst, ','), rest[1:n]), "]}"...), rest[n:], nil
	case abi.Array:
		dst, rest, err = appendJSONItems(append(dst, '['), rest, n, ',', depth+1)
		return append(dst, ']'), rest, err
	case abi.Map:
		return appendJSONMap(dst, rest, n, depth+1)
	default:
		return dst, nil, abi.ErrMalformed
	}
}

func appendJSONItems(dst, src []byte, n uint64, between byte, depth int) (_, rest []byte, err error) {
	for i := uint64(0); i < n && err == nil; i++ {
		if i > 0 {
			dst = append(dst, between)
		}
		dst, src, err = appendJSONValue(dst, src, depth)
	}
	return dst, src, err
}

func appendJSONMap(dst, src []byte, pairs uint64, depth int) (_, rest []byte, err error) {
	object := fitsObject(src, pairs)
	if object {
		dst = append(dst, '{')
	} else {
		dst = append(openEscape(dst, escapeMap), '[')
	}
	for i := uint64(0); i < pairs && err == nil; i++ {
		if i > 0 {
			dst = append(dst, ',')
		}
		if object {
			dst, src, err = appendJSONItems(dst, src, 2, ':', depth)
		} else {
			dst, src, err = appendJSONItems(append(dst, '['), src, 2, ',', depth)
			dst = append(dst, ']')
		}
	}
	if !object {
		dst = append(dst, ']')
	}
	return append(dst, '}'), src, err
}

// fitsObject reports whether a map's keys are all JSON strings, and it would not read back as an escape.
func fitsObject(src []byte, pairs uint64) bool {
	d := abi.Decoder{Data: src}
	for i := range pairs {
		if i > 0 {
			d.Raw()
		}
		name := strPayload(d.Raw())
		if name == nil || !utf8.Valid(name) || pairs == 1 && isEscape(name) {
			return false
		}
	}
	return true
}

func openEscape(dst []byte, name string) []byte {
	return append(append(append(dst, `{"`...), name...), `":`...)
}

func appendBase64(dst, data []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), data), '"')
}

// appendJSONFloat always shows a point or an exponent, which is what tells a float from an int.
func appendJSONFloat(dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return append(appendJavaFloat(append(openEscape(dst, escapeFloat), '"'), f, 64), `"}`...)
	case size == 0 || size >= 1e-6 && size < 1e21:
		return appendDecimal(dst, f, 64)
	default:
		return strconv.AppendFloat(dst, f, 'e', -1, 64)
	}
}

// appendJSONString quotes s, unless it is not UTF-8.
func appendJSONString(dst, s []byte) (_ []byte, ok bool) {
	if !utf8.Valid(s) {
		return dst, false
	}
	dst = append(dst, '"')
	for {
		n := plainJSONRun(s)
		if dst = append(dst, s[:n]...); n == len(s) {
			return append(dst, '"'), true
		}
		switch c := s[n]; c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\n':
			dst = append(dst, '\\', 'n')
		case '\r':
			dst = append(dst, '\\', 'r')
		case '\t':
			dst = append(dst, '\\', 't')
		default:
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		}
		s = s[n+1:]
	}
}
