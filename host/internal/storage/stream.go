package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
)

// ErrChanged is the failure to read a remote file that was replaced after it was opened.
var ErrChanged = errors.New("it changed while it was being read; try again once it is complete")

const (
	// maxIdleStreams lets a few readers take turns on one file.
	maxIdleStreams = 4
	// maxSkip is the gap that is quicker to read through than to ask again.
	maxSkip = 512 << 10
)

// stream is a response that is read piece by piece.
type stream struct {
	io.ReadCloser
	// at is the offset of the next byte, and end is where the response or the file ends.
	at, end int64
	version string
}

// remoteFile answers ReadAt from streams that it keeps open, so a reader that moves forward costs one request.
type remoteFile struct {
	ctx  context.Context
	path string
	// end is where reading stops.
	end int64
	// fetch starts a stream. At or past the file's end it gives an empty one.
	fetch func(start, end int64) (*stream, error)
	// explain turns an error from a stream into a fault.
	explain func(error) error

	mu sync.Mutex
	// version is that of the first answer. All later ones must match it.
	version string
	idle    []*stream
	closed  bool
}

func (f *remoteFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, &fs.PathError{Op: "read", Path: f.path, Err: fs.ErrInvalid}
	}
	wanted := p[:max(min(int64(len(p)), f.end-offset), 0)]
	for ended := false; n < len(wanted) && !ended && err == nil; {
		err = retry(f.ctx, "read", f.path, func() error {
			got, err := f.readOnce(wanted[n:], offset+int64(n))
			// A stream that broke after giving something earns a fresh set of tries.
			if n, ended = n+got, err == nil; got > 0 && errors.Is(err, ErrTransient) {
				return nil
			}
			return err
		})
	}
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// readOnce fills p unless it fails or the file ends.
func (f *remoteFile) readOnce(p []byte, offset int64) (n int, err error) {
	s := f.take(offset)
	if s == nil {
		if s, err = f.start(offset); err != nil {
			return 0, err
		}
	}
	if s.at < offset {
		_, err = io.CopyN(io.Discard, s, offset-s.at)
	}
	if err == nil {
		n, err = io.ReadFull(s, p[:max(min(int64(len(p)), s.end-offset), 0)])
	}
	if err != nil {
		_ = s.Close()
		return n, f.explain(err)
	}
	s.at = offset + int64(n)
	f.keep(s)
	return n, nil
}

func (f *remoteFile) start(offset int64) (*stream, error) {
	s, err := f.fetch(offset, f.end)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.version == "" {
		f.version = s.version
	}
	if s.version != f.version {
		_ = s.Close()
		return nil, ErrChanged
	}
	return s, nil
}

// take gives the idle stream that is nearest before offset, if one is near enough.
func (f *remoteFile) take(offset int64) *stream {
	f.mu.Lock()
	defer f.mu.Unlock()
	best := -1
	for i, s := range f.idle {
		if s.at <= offset && offset-s.at <= maxSkip && offset <= s.end && (best < 0 || s.at > f.idle[best].at) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	s := f.idle[best]
	f.idle = slices.Delete(f.idle, best, best+1)
	return s
}

func (f *remoteFile) keep(s *stream) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.idle = append(f.idle, s); f.closed || len(f.idle) > maxIdleStreams {
		_ = f.idle[0].Close()
		f.idle = slices.Delete(f.idle, 0, 1)
	}
}

func (f *remoteFile) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.idle {
		_ = s.Close()
	}
	f.idle, f.closed = nil, true
	return nil
}

// openWhole opens a file as it is now, given an unread remoteFile for it.
func openWhole(store Store, f *remoteFile) (File, error) {
	info, err := store.Stat(f.ctx, f.path)
	if err != nil {
		return nil, err
	}
	if info.IsDir {
		return nil, &fs.PathError{Op: "open", Path: f.path, Err: errors.New("it is a folder")}
	}
	f.end, f.version = info.Size, info.Version
	return f, nil
}
