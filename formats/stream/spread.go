package stream

import (
	"errors"
	"io"
	"io/fs"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats/format"
	"github.com/mrhost/mrhost/formats/internal/ordered"
)

// pieceSize is how much one core parses or prints at a time.
const pieceSize = 512 << 10

// maxAhead is the most bytes of records that a piece keeps. A piece can yield far more than its size,
// as when it owns the start of a large array, and the rest of it is then read when its turn comes.
const maxAhead = 8 * pieceSize

// Spread cuts r into pieces, reads them on as many cores as workers, and yields their records and
// errors in order. It calls open for each piece, from several goroutines.
func Spread(r format.Range, workers int, open func(format.Range) (format.Reader, error)) format.Reader {
	parse := func(p *readPiece) { p.err = p.read(open) }
	return &spreadReader{queue: ordered.New(workers, parse), rest: r, piece: &readPiece{err: io.EOF}}
}

type spreadReader struct {
	queue *ordered.Queue[*readPiece]
	rest  format.Range
	piece *readPiece
	next  int // index into piece.results
}

type readPiece struct {
	format.Range
	results []readResult
	filled  int
	err     error
	// unfinished is the piece's reader, if it stopped at maxAhead.
	unfinished format.Reader
}

// readResult is records, or an empty batch and a bad record.
type readResult struct {
	batch abi.Batch
	err   error
}

func (p *readPiece) read(open func(format.Range) (format.Reader, error)) error {
	r, err := open(p.Range)
	if err != nil {
		return err
	}
	for kept := 0; kept < maxAhead; p.filled++ {
		if p.filled == len(p.results) {
			p.results = append(p.results, readResult{})
		}
		result := &p.results[p.filled]
		result.err = r.Read(&result.batch)
		if result.err != nil && !format.IsBadRecord(result.err) {
			_ = r.Close()
			return result.err
		}
		kept += len(result.batch.Data)
		if bad, ok := errors.AsType[*format.BadRecordError](result.err); ok {
			kept += len(bad.Text)
		}
	}
	p.unfinished = r
	return nil
}

func (p *readPiece) close() {
	if p.unfinished != nil {
		_ = p.unfinished.Close()
		p.unfinished = nil
	}
}

func (r *spreadReader) Read(batch *abi.Batch) error {
	for batch.Reset(); r.next == r.piece.filled; r.piece, r.next = r.queue.Pop(), 0 {
		if r.piece.unfinished != nil {
			r.piece.err = r.piece.unfinished.Read(batch)
			if r.piece.err == nil || format.IsBadRecord(r.piece.err) {
				return r.piece.err
			}
			r.piece.close()
		}
		if !errors.Is(r.piece.err, io.EOF) || r.rest.Start == r.rest.End && r.queue.Len() == 0 {
			return r.piece.err
		}
		for spare := r.piece.results; r.rest.Start < r.rest.End && !r.queue.Full(); spare = nil {
			end := min(r.rest.Start+pieceSize, r.rest.End)
			r.queue.Push(&readPiece{Range: format.Range{Start: r.rest.Start, End: end}, results: spare})
			r.rest.Start = end
		}
	}
	result := &r.piece.results[r.next]
	r.next++
	// Swapping for a bad record too would leave a full-sized buffer in the place of each one.
	if result.err == nil {
		*batch, result.batch = result.batch, format.Recycle(*batch)
	}
	return result.err
}

func (r *spreadReader) Close() error {
	for r.piece.close(); r.queue.Len() > 0; {
		r.queue.Pop().close()
	}
	r.piece, r.next = &readPiece{err: fs.ErrClosed}, 0
	return nil
}
