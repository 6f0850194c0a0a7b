package formats

import (
	"io"
	"slices"

	"github.com/mrhost/mrhost/abi"
)

// wholeReader yields one record: the file's name, and its bytes as stored.
type wholeReader struct {
	file      File
	maxRecord int64
	err       error
}

func (r *wholeReader) Read(batch *abi.Batch) error {
	batch.Reset()
	if r.err == nil && r.file.Size > r.maxRecord {
		r.err = &Error{File: r.file.Name, Err: recordAboveLimit(r.maxRecord)}
	}
	if r.err != nil {
		return r.err
	}
	size := int(r.file.Size)
	head := abi.AppendBinHead(abi.AppendStr(batch.Data, r.file.Name), size)
	data := slices.Grow(head, size)[:len(head)+size]
	if n, err := io.ReadFull(&sizedReader{file: r.file}, data[len(head):]); err != nil {
		r.err = &Error{File: r.file.Name, Offset: int64(n), Err: err}
		return r.err
	}
	batch.Data, batch.Count, batch.Offsets = data, 1, append(batch.Offsets, 0)
	r.err = io.EOF
	return nil
}

func (r *wholeReader) Close() error { return nil }
