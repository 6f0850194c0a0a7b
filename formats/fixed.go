package formats

import (
	"fmt"
	"io"

	"github.com/mrhost/mrhost/abi"
)

// fixedReader yields (offset, bytes) for the records that start in its range.
type fixedReader struct {
	*window
	length int
}

func (r *fixedReader) Read(batch *abi.Batch) error {
	batch.Reset()
	for r.err == nil && !batch.Full() {
		switch offset := r.offset(); {
		case offset >= r.owned.End:
			r.err = io.EOF
		case len(r.unread()) < r.length && !r.need(r.length):
			r.end(fmt.Errorf("the last record has %d of its %d bytes; check record_length", len(r.unread()), r.length))
		default:
			batch.Data = abi.AppendBin(abi.AppendInt(batch.Data, offset), r.unread()[:r.length])
			batch.Offsets = append(batch.Offsets, offset)
			r.pos += r.length
		}
	}
	return r.finish(batch)
}
