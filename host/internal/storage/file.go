package storage

import "os"

// WriteTo is the Writer of a local file that its caller has created.
func WriteTo(file *os.File, hint Hint) Writer {
	return &localWriter{file: file, durable: !hint.Scratch, final: hint.Final}
}
