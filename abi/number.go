package abi

import (
	"errors"
	"strconv"
)

// Number is a counter's value: an int until a float is added to it.
type Number struct {
	Int     int64
	Float   float64
	IsFloat bool
}

// Value gives n as a float.
func (n Number) Value() float64 {
	if n.IsFloat {
		return n.Float
	}
	return float64(n.Int)
}

// Plus gives n + other. Ints that overflow become a float.
func (n Number) Plus(other Number) Number {
	sum := n.Int + other.Int
	if n.IsFloat || other.IsFloat || (sum > n.Int) != (other.Int > 0) {
		return Number{Float: n.Value() + other.Value(), IsFloat: true}
	}
	return Number{Int: sum}
}

// AppendNumber appends n.
func AppendNumber(b []byte, n Number) []byte {
	if n.IsFloat {
		return AppendFloat64(b, n.Float)
	}
	return AppendInt(b, n.Int)
}

// String gives n in decimal. A float always shows that it is one.
func (n Number) String() string {
	if !n.IsFloat {
		return strconv.FormatInt(n.Int, 10)
	}
	s := strconv.FormatFloat(n.Float, 'g', -1, 64)
	if _, err := strconv.ParseInt(s, 10, 64); err == nil {
		s += ".0"
	}
	return s
}

// MarshalJSON writes a JSON number, or a string for NaN and the infinities.
func (n Number) MarshalJSON() ([]byte, error) {
	if n.IsFloat && n.Float-n.Float != 0 {
		return []byte(`"` + n.String() + `"`), nil
	}
	return []byte(n.String()), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (n *Number) UnmarshalJSON(b []byte) error {
	if len(b) > 2 && b[0] == '"' {
		b = b[1 : len(b)-1]
	}
	if i, err := strconv.ParseInt(string(b), 10, 64); err == nil {
		*n = Number{Int: i}
		return nil
	}
	f, err := strconv.ParseFloat(string(b), 64)
	if err != nil {
		return errors.New("not a number: " + string(b))
	}
	*n = Number{Float: f, IsFloat: true}
	return nil
}
