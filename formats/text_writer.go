package formats

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/mrhost/mrhost/abi"
)

const msgpackNil = 0xc0

var errNestedTooDeep = fmt.Errorf("a value is nested more than %d deep", abi.MaxDepth)

// AppendText appends one msgpack value as text output prints it: a str as it is, a bin in hex,
// numbers as Java prints them, nil as nothing, an array's fields joined by separator, a map as JSON.
func AppendText(dst, value []byte, separator string) ([]byte, error) {
	dst, _, err := textPrinter(separator).appendValue(dst, value, 0)
	return dst, err
}

// textPrinter is the separator between fields.
type textPrinter string

// appendRecords prints a line for each record, leaving out a nil side and its separator.
func (p textPrinter) appendRecords(dst, src []byte) (_ []byte, err error) {
	for len(src) > 0 {
		printed := false
		for range 2 {
			if len(src) < 1 {
				return dst, abi.ErrMalformed
			}
			first := src[0]
			if first == msgpackNil {
				src = src[1:]
				continue
			}
			if printed {
				dst = p.appendSeparator(dst)
			}
			printed = true
			if end := 1 + int(first&0x1f); first&0xe0 == 0xa0 && end <= len(src) {
				dst, src = append(dst, src[1:end]...), src[end:]
			} else if first == 0xd9 && len(src) > 1 && 2+int(src[1]) <= len(src) {
				end = 2 + int(src[1])
				dst, src = append(dst, src[2:end]...), src[end:]
			} else if first < 10 {
				dst, src = append(dst, '0'+first), src[1:]
			} else if dst, src, err = p.appendValue(dst, src, 0); err != nil {
				return dst, err
			}
		}
		if printed {
			dst = append(dst, '\n')
		}
	}
	return dst, nil
}

func (p textPrinter) appendSeparator(dst []byte) []byte {
	if len(p) == 1 {
		return append(dst, p[0])
	}
	return append(dst, p...)
}

// appendValue prints the first value of src and returns what follows it.
func (p textPrinter) appendValue(dst, src []byte, depth int) (_, rest []byte, err error) {
	t, n, size := abi.Head(src)
	rest = src[size:]
	switch t {
	case abi.Nil:
	case abi.Int:
		dst = strconv.AppendInt(dst, int64(n), 10)
	case abi.Float32:
		dst = appendJavaFloat(dst, abi.FloatValue(t, n), 32)
	case abi.Float64:
		dst = appendJavaFloat(dst, abi.FloatValue(t, n), 64)
	case abi.Str:
		dst, rest = append(dst, rest[:n]...), rest[n:]
	case abi.Bin:
		dst, rest = appendHexPairs(dst, rest[:n]), rest[n:]
	case abi.Array:
		if depth == abi.MaxDepth {
			return dst, nil, errNestedTooDeep
		}
		for i := uint64(0); i < n && err == nil; i++ {
			if i > 0 {
				dst = p.appendSeparator(dst)
			}
			dst, rest, err = p.appendValue(dst, rest, depth+1)
		}
	default:
		return appendJSONValue(dst, src, depth)
	}
	return dst, rest, err
}

const hexDigits = "0123456789abcdef"

func appendHexPairs(dst, data []byte) []byte {
	if len(data) == 0 {
		return dst
	}
	for _, b := range data {
		dst = append(dst, hexDigits[b>>4], hexDigits[b&15], ' ')
	}
	return dst[:len(dst)-1]
}

// appendJavaFloat prints as Float.toString and Double.toString do since JDK 19.
func appendJavaFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		return appendDecimal(dst, f, bits)
	}
	var scratch [32]byte
	text := strconv.AppendFloat(scratch[:0], f, 'e', -1, bits)
	if bytes.IndexByte(text, '.') < 0 {
		// Java prints at least two digits, and the nearest two: 4.9E-324, not 5.0E-324.
		text = strconv.AppendFloat(scratch[:0], f, 'e', 1, bits)
	}
	e := bytes.IndexByte(text, 'e')
	dst = append(append(dst, text[:e]...), 'E')
	if text[e+1] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimPrefix(text[e+2:], []byte("0"))...)
}

// appendDecimal prints the shortest digits, with a point and without an exponent.
func appendDecimal(dst []byte, f float64, bits int) []byte {
	dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}
