// Package shuffle partitions, combines, sorts, spills, merges and groups msgpack records
// within a memory budget. It knows nothing of wasm or of file formats.
//
// A Sorter turns one map task's records into runs. A Merger reads one partition out of
// many runs. Records with equal keys keep the order of their runs and, within a run, the
// order in which they were added.
package shuffle

import (
	"bytes"
	"errors"
	"io"

	"github.com/mrhost/mrhost/abi"
)

// Store keeps runs. An error from it, such as a cancellation, stops the work in hand.
type Store interface {
	// Create starts a run of at most size bytes.
	Create(size int64) (name string, w Writer, err error)
	// Open is told which bytes will be read. For remote runs it is called concurrently.
	Open(name string, start, end int64) (File, error)
	Remove(name string) error
}

// Writer is a run being written. The store cleans up after one that is never committed.
type Writer interface {
	io.Writer
	// Commit makes the run readable, and says how many records it holds.
	Commit(records int64) error
}

// File is an open run.
type File interface {
	io.ReaderAt
	io.Closer
}

// ErrDamaged marks a run whose bytes are not those that were written.
var ErrDamaged = errors.New("shuffle data is damaged")

// KeyError is a fault in the records of one key.
type KeyError struct {
	// Key is in msgpack.
	Key []byte
	Err error
}

// badKey is the error for the key at the front of data.
func badKey(data []byte, err error) error {
	if size := abi.Size(data); size > 0 {
		return &KeyError{bytes.Clone(data[:size]), err}
	}
	return err
}

func (e *KeyError) Error() string { return e.Err.Error() }
func (e *KeyError) Unwrap() error { return e.Err }
