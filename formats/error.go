package formats

import "fmt"

// Error is a fault in an input's bytes.
type Error struct {
	File   string
	Offset int64
	Err    error
}

func (e *Error) Error() string { return fmt.Sprintf("%s: offset %d: %v", e.File, e.Offset, e.Err) }

func (e *Error) Unwrap() error { return e.Err }
