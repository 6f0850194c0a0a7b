package formats

import (
	"cmp"
	"errors"
	"io"
	"io/fs"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats/internal/ordered"
)

// pieceSize is how much one core parses or prints at a time.
const pieceSize = 512 << 10

// spreadReader parses the pieces of one range on several cores, and yields their records in order.
type spreadReader struct {
	queue *ordered.Queue[*readPiece]
	rest  Range
	piece *readPiece
	next  int // index into piece.batches
}

type readPiece struct {
	Range
	batches []abi.Batch
	filled  int
	err     error
}

func newSpreadReader(in Input, f File, r Range) *spreadReader {
	one := in
	one.Workers = 1
	parse := func(p *readPiece) { p.err = p.read(one, f) }
	return &spreadReader{queue: ordered.New(in.Workers, parse), rest: r, piece: &readPiece{err: io.EOF}}
}

func (p *readPiece) read(in Input, f File) error {
	r, err := in.Open(f, p.Range)
	if err != nil {
		return err
	}
	defer r.Close()
	for ; ; p.filled++ {
		if p.filled == len(p.batches) {
			p.batches = append(p.batches, abi.Batch{})
		}
		if err := r.Read(&p.batches[p.filled]); err != nil {
			return err
		}
	}
}

func (r *spreadReader) Read(batch *abi.Batch) error {
	for batch.Reset(); r.next == r.piece.filled; r.piece, r.next = r.queue.Pop(), 0 {
		if !errors.Is(r.piece.err, io.EOF) || r.rest.Start == r.rest.End && r.queue.Len() == 0 {
			return r.piece.err
		}
		for spare := r.piece.batches; r.rest.Start < r.rest.End && !r.queue.Full(); spare = nil {
			end := min(r.rest.Start+pieceSize, r.rest.End)
			r.queue.Push(&readPiece{Range: Range{r.rest.Start, end}, batches: spare})
			r.rest.Start = end
		}
	}
	*batch, r.piece.batches[r.next] = r.piece.batches[r.next], recycle(*batch)
	r.next++
	return nil
}

func (r *spreadReader) Close() error {
	for r.queue.Len() > 0 {
		r.queue.Pop()
	}
	r.piece, r.next = &readPiece{err: fs.ErrClosed}, 0
	return nil
}

// spreadWriter prints records on several cores, and writes them in order.
type spreadWriter struct {
	stream *streamWriter
	queue  *ordered.Queue[*writePiece]
	piece  *writePiece
}

type writePiece struct {
	records, printed []byte
	err              error
}

func newSpreadWriter(stream *streamWriter, workers int) *spreadWriter {
	appendRecords := stream.appendRecords
	printPiece := func(p *writePiece) { p.printed, p.err = appendRecords(p.printed[:0], p.records) }
	return &spreadWriter{stream: stream, queue: ordered.New(workers, printPiece), piece: &writePiece{}}
}

func (w *spreadWriter) Write(batch *abi.Batch) error {
	if w.stream.err != nil {
		return w.stream.err
	}
	if w.piece.records = append(w.piece.records, batch.Data...); len(w.piece.records) >= pieceSize {
		w.queue.Push(w.piece)
		if w.piece = (&writePiece{}); w.queue.Full() {
			w.piece = w.writeOldest()
		}
	}
	return w.stream.err
}

// writeOldest returns the piece that it wrote, emptied.
func (w *spreadWriter) writeOldest() *writePiece {
	p := w.queue.Pop()
	w.stream.err = cmp.Or(w.stream.err, p.err)
	w.stream.put(p.printed)
	p.records = p.records[:0]
	return p
}

func (w *spreadWriter) Close() error {
	if w.stream.err == nil {
		w.queue.Push(w.piece)
	}
	for w.queue.Len() > 0 {
		w.writeOldest()
	}
	return w.stream.Close()
}
