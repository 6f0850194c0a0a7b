package config

import (
	"errors"
	"fmt"
)

// Error is a fault in a job's config or in how a command was called.
type Error struct {
	// Source is the config file or the flag that holds the fault, and Line its line. Either may be unknown.
	Source string
	Line   int
	// Key is the dotted path of the key at fault, such as "steps.0.reducers", or "".
	Key string
	Err error
}

func (e *Error) Error() string {
	message := e.Err.Error()
	if e.Key != "" {
		message = e.Key + ": " + message
	}
	switch {
	case e.Source == "":
		return message
	case e.Line == 0:
		return e.Source + ": " + message
	}
	return fmt.Sprintf("%s:%d: %s", e.Source, e.Line, message)
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an *Error. It formats as fmt.Errorf does.
func Errorf(format string, args ...any) error {
	return &Error{Err: fmt.Errorf(format, args...)}
}

// IsError reports whether err is or wraps an *Error.
func IsError(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}
