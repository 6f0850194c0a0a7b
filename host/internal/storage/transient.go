package storage

import (
	"errors"
	"syscall"
)

// ErrTransient marks a failure of a store that may pass by itself.
var ErrTransient = errors.New("passing storage fault")

// Transient reports whether the work that met err is worth trying again.
func Transient(err error) bool {
	for _, passing := range []error{ErrTransient, syscall.EIO, syscall.EAGAIN, syscall.ESTALE, syscall.ETIMEDOUT, syscall.ECONNRESET} {
		if errors.Is(err, passing) {
			return true
		}
	}
	return false
}
