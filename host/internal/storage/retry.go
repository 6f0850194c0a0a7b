package storage

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"net"
	"time"
)

// A request is tried for about 10 s in all: long enough for throttling and short enough to tell of a dead server.
const (
	maxTries   = 11
	firstPause = 25 * time.Millisecond
	maxPause   = 4 * time.Second
	// maxSilence is how long a connection may carry nothing before it counts as broken.
	maxSilence = 90 * time.Second
)

// retry calls try until it gives anything but ErrTransient. Its error names op and path.
func retry(ctx context.Context, op, path string, try func() error) error {
	err := ctx.Err()
	for tries, pause := 1, firstPause; err == nil; tries, pause = tries+1, min(2*pause, maxPause) {
		if err = try(); err == nil {
			return nil
		}
		if errors.Is(err, ErrTransient) && tries < maxTries {
			select {
			case <-ctx.Done():
			case <-time.After(pause/2 + rand.N(pause/2)):
				err = nil
			}
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// fault is a remote failure in our own words. It drops the client's error, which may quote keys and servers.
type fault struct {
	text string
	// kind is what errors.Is finds, or nil.
	kind error
}

func (f fault) Error() string { return f.text }
func (f fault) Unwrap() error { return f.kind }

// dial makes connections that fail when they stall, however long a healthy transfer takes.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn}, nil
}

type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(maxSilence))
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(maxSilence))
	return c.Conn.Write(p)
}

// await makes a call that takes no context, and stops waiting for it when ctx ends.
func await[T any](ctx context.Context, call func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
