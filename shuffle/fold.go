package shuffle

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/mrhost/mrhost/abi"
)

// Fold is a built-in way to make one value of many.
type Fold uint8

// The folds. Min and Max use the order of keys. Count and First cannot combine.
const (
	NoFold Fold = iota
	Sum
	Min
	Max
	Count
	First
)

// numbers folds two ints, or the bits of two float64s. It fails if a sum of ints overflows.
func (f Fold) numbers(kind abi.Type, a, b uint64) (folded uint64, ok bool) {
	less := int64(b) < int64(a)
	switch {
	case f == Sum && kind == abi.Int:
		return a + b, (int64(a+b) < int64(a)) == (int64(b) < 0)
	case f == Sum:
		return math.Float64bits(math.Float64frombits(a) + math.Float64frombits(b)), true
	case kind != abi.Int:
		less = orderedBits(math.Float64frombits(b)) < orderedBits(math.Float64frombits(a))
	}
	if less == (f == Min) {
		return b, true
	}
	return a, true
}

// appendNumber appends an int, or the bits of a float64 as a float of the given kind.
func appendNumber(dst []byte, kind abi.Type, n uint64) []byte {
	switch kind {
	case abi.Int:
		return abi.AppendInt(dst, int64(n))
	case abi.Float32:
		return abi.AppendFloat32(dst, float32(math.Float64frombits(n)))
	default:
		return abi.AppendFloat64(dst, math.Float64frombits(n))
	}
}

func notSummable(t abi.Type) error {
	return fmt.Errorf("sum needs numbers, but a value has type %s: parse it in a map, or use another reduce", t)
}

var errOverflow = errors.New("the sum does not fit a 64-bit integer: emit floats, or reduce in the guest")

// folder folds the values of one group for good.
type folder struct {
	fold  Fold
	count int64
	// Ints add up in 128 bits, so that only the total can overflow, however they were combined.
	high, low uint64
	floats    float64
	// widest is the widest type among the numbers.
	widest abi.Type
	// best is the value chosen so far, and bestOrder its normal form.
	best, bestOrder, order []byte
}

func (f *folder) reset() { f.count, f.high, f.low, f.floats, f.widest = 0, 0, 0, 0, abi.Int }

func (f *folder) add(value []byte) (err error) {
	f.count++
	switch f.fold {
	case Sum:
		return f.addNumber(value)
	case Min, Max:
		if f.order, _, err = new(Order).normalize(f.order[:0], value); err != nil {
			return fmt.Errorf("min and max cannot compare these values: %w", err)
		}
		if c := bytes.Compare(f.order, f.bestOrder); f.count == 1 || c < 0 && f.fold == Min || c > 0 && f.fold == Max {
			f.best = append(f.best[:0], value...)
			f.order, f.bestOrder = f.bestOrder, f.order
		}
	case First:
		if f.count == 1 {
			f.best = append(f.best[:0], value...)
		}
	}
	return nil
}

func (f *folder) addNumber(value []byte) error {
	var carry uint64
	switch t, n, _ := abi.Head(value); t {
	case abi.Int:
		f.low, carry = bits.Add64(f.low, n, 0)
		f.high += uint64(int64(n)>>63) + carry
	case abi.Uint:
		f.low, carry = bits.Add64(f.low, n, 0)
		f.high += carry
	case abi.Float32, abi.Float64:
		f.floats += abi.FloatValue(t, n)
		f.widest = max(f.widest, t)
	default:
		return notSummable(t)
	}
	return nil
}

func (f *folder) appendResult(dst []byte) ([]byte, error) {
	switch fits := f.high == uint64(int64(f.low)>>63); {
	case f.fold == Count:
		return abi.AppendInt(dst, f.count), nil
	case f.fold != Sum:
		return append(dst, f.best...), nil
	case f.widest != abi.Int:
		ints := float64(int64(f.low))
		if !fits {
			ints = float64(int64(f.high))*(1<<64) + float64(f.low)
		}
		return appendNumber(dst, f.widest, math.Float64bits(f.floats+ints)), nil
	case fits:
		return abi.AppendInt(dst, int64(f.low)), nil
	default:
		return dst, errOverflow
	}
}
