package mr

// None is written as nil. Read, it ignores whatever is there, such as a line's offset.
type None struct{}

// Pair is a tuple of two. A struct that is used as a key is a tuple too.
type Pair[A, B any] struct {
	First  A `msgpack:",tuple"`
	Second B
}

// Triple is a tuple of three.
type Triple[A, B, C any] struct {
	First  A `msgpack:",tuple"`
	Second B
	Third  C
}

// PairOf returns the pair (a, b).
func PairOf[A, B any](a A, b B) Pair[A, B] { return Pair[A, B]{a, b} }

// TripleOf returns the triple (a, b, c).
func TripleOf[A, B, C any](a A, b B, c C) Triple[A, B, C] { return Triple[A, B, C]{a, b, c} }

// encoded is one msgpack value, borrowed and passed on as it is.
type encoded []byte

// absent takes no bytes at all. It stands for the key of a combined value.
type absent struct{}

// record is where a key and a value lie while they are encoded or decoded.
type record[K, V any] struct {
	key   K
	value V
}
