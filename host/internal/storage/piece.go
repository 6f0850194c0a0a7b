package storage

import "context"

// OpenPiece opens a file that will be read in order from start up to end, and now and then elsewhere.
// A remote store is then asked for no more than is read, where Open has it send all the rest of the file.
// Reads of a remote file may see different versions of it, so the caller must check it afterwards.
func OpenPiece(ctx context.Context, store Store, path string, start, end int64) (File, error) {
	if !IsURL(path) {
		return store.Open(ctx, path)
	}
	within, err := OpenRange(ctx, store, path, start, end)
	if err != nil {
		return nil, err
	}
	return &piece{within, start, end, func(start, end int64) (File, error) { return OpenRange(ctx, store, path, start, end) }}, nil
}

type piece struct {
	File
	start, end int64
	open       func(start, end int64) (File, error)
}

func (f *piece) ReadAt(p []byte, offset int64) (n int, err error) {
	if f.start <= offset && offset < f.end {
		inside := p[:min(int64(len(p)), f.end-offset)]
		if n, err = f.File.ReadAt(inside, offset); n < len(inside) {
			return n, err
		}
	}
	if n == len(p) {
		return n, nil
	}
	rest, err := f.open(offset+int64(n), offset+int64(len(p)))
	if err != nil {
		return n, err
	}
	defer rest.Close()
	more, err := rest.ReadAt(p[n:], offset+int64(n))
	return n + more, err
}
