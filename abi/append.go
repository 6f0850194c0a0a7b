package abi

import (
	"encoding/binary"
	"math"
)

// Text is a string or its bytes.
type Text interface{ ~string | ~[]byte }

// AppendNil appends nil. Like every Append function, it writes the shortest encoding.
func AppendNil(b []byte) []byte { return append(b, 0xc0) }

// AppendBool appends v.
func AppendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 0xc3)
	}
	return append(b, 0xc2)
}

// AppendUint appends v.
func AppendUint(b []byte, v uint64) []byte {
	switch {
	case v < 0x80:
		return append(b, byte(v))
	case v <= math.MaxUint8:
		return append(b, 0xcc, byte(v))
	case v <= math.MaxUint16:
		return append(b, 0xcd, byte(v>>8), byte(v))
	case v <= math.MaxUint32:
		return append(b, 0xce, byte(v>>24), byte(v>>16), byte(v>>8), byte(v))
	default:
		return binary.BigEndian.AppendUint64(append(b, 0xcf), v)
	}
}

// AppendInt appends v.
func AppendInt(b []byte, v int64) []byte {
	switch {
	case v >= 0:
		return AppendUint(b, uint64(v))
	case v >= -32:
		return append(b, byte(v))
	case v >= math.MinInt8:
		return append(b, 0xd0, byte(v))
	case v >= math.MinInt16:
		return append(b, 0xd1, byte(v>>8), byte(v))
	case v >= math.MinInt32:
		return binary.BigEndian.AppendUint32(append(b, 0xd2), uint32(v))
	default:
		return binary.BigEndian.AppendUint64(append(b, 0xd3), uint64(v))
	}
}

// AppendFloat32 appends v.
func AppendFloat32(b []byte, v float32) []byte {
	return binary.BigEndian.AppendUint32(append(b, 0xca), math.Float32bits(v))
}

// AppendFloat64 appends v.
func AppendFloat64(b []byte, v float64) []byte {
	return binary.BigEndian.AppendUint64(append(b, 0xcb), math.Float64bits(v))
}

// AppendStr appends s as a str. It need not be UTF-8.
func AppendStr[T Text](b []byte, s T) []byte { return append(AppendStrHead(b, len(s)), s...) }

// AppendBin appends s as a bin.
func AppendBin[T Text](b []byte, s T) []byte { return append(AppendBinHead(b, len(s)), s...) }

// AppendStrHead starts a str of n bytes.
func AppendStrHead(b []byte, n int) []byte {
	switch {
	case n < 32:
		return append(b, 0xa0|byte(n))
	case n <= math.MaxUint8:
		return append(b, 0xd9, byte(n))
	default:
		return appendLength(b, 0xda, n)
	}
}

// AppendBinHead starts a bin of n bytes.
func AppendBinHead(b []byte, n int) []byte {
	if n <= math.MaxUint8 {
		return append(b, 0xc4, byte(n))
	}
	return appendLength(b, 0xc5, n)
}

// AppendArrayHead starts an array of n items.
func AppendArrayHead(b []byte, n int) []byte {
	if n < 16 {
		return append(b, 0x90|byte(n))
	}
	return appendLength(b, 0xdc, n)
}

// AppendMapHead starts a map of n pairs.
func AppendMapHead(b []byte, n int) []byte {
	if n < 16 {
		return append(b, 0x80|byte(n))
	}
	return appendLength(b, 0xde, n)
}

// appendLength writes the 16-bit form that starts with code, or the 32-bit form that follows it.
func appendLength(b []byte, code byte, n int) []byte {
	if n <= math.MaxUint16 {
		return append(b, code, byte(n>>8), byte(n))
	}
	return append(b, code+1, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
}
