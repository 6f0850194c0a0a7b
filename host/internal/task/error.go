package task

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/mrhost/mrhost/formats"
	"github.com/mrhost/mrhost/shuffle"
)

// Error is the failure of a task.
type Error struct {
	Task string
	Err  error
}

func (e *Error) Error() string { return "task " + e.Task + " failed: " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// guestError is a guest's failure, and where it was at the time.
type guestError struct {
	// where is such as "map of a.txt at offset 12".
	where string
	cause error
	// skippable says that leaving out the record or group with this ordinal may help.
	skippable bool
	ordinal   int64
}

func (e *guestError) Error() string { return e.where + ": " + e.cause.Error() }
func (e *guestError) Unwrap() error { return e.cause }

// brokenFrame is the error for a guest that does not keep to the ABI.
func brokenFrame(format string, args ...any) error {
	return fmt.Errorf("the guest broke the ABI: %s", fmt.Sprintf(format, args...))
}

// withKey names the key of a shuffle.KeyError.
func withKey(err error) error {
	if keyed, ok := errors.AsType[*shuffle.KeyError](err); ok {
		return fmt.Errorf("key %s: %w", showKey(keyed.Key), keyed.Err)
	}
	return err
}

// explain adds the key or the next step to the errors that have one.
func explain(err error, budget int64) error {
	err = withKey(err)
	failure, _ := errors.AsType[*guestError](err)
	switch {
	case errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("%w; free some, or set scratch to a folder on another disk", err)
	case failure == nil || !failure.skippable:
		return err
	case budget == 0:
		return fmt.Errorf("%w\nFix the guest or the record, or set limits.bad_records to skip such records.", err) //nolint:staticcheck // ends a message of several lines
	default:
		return fmt.Errorf("%w\n%w", err, OverBudget(budget))
	}
}

// OverBudget is the error for one bad record too many.
func OverBudget(budget int64) error {
	return fmt.Errorf("more than %d records were bad, which is all that limits.bad_records allows", budget)
}

// showKey gives a msgpack key as JSON, which is safe to print, and shortens a long one.
func showKey(key []byte) string {
	text, err := formats.AppendJSON(nil, key)
	if err != nil {
		return "(unreadable)"
	}
	return shorten(text, 200)
}

func shorten(text []byte, limit int) string {
	if len(text) <= limit {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:limit]), "") + "..."
}
