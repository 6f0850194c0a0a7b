package stream

import (
	"cmp"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats/format"
	"github.com/mrhost/mrhost/formats/internal/ordered"
)

// spreadWriter prints records on several cores, and writes them in order. A file that is a format.Reserver
// is written on several cores too.
type spreadWriter struct {
	stream            *writer
	printing, filling *ordered.Queue[*writePiece]
	piece             *writePiece
	// spare has emptied pieces, and copied is where Write puts a batch.
	spare  []*writePiece
	copied abi.Batch
}

type writePiece struct {
	// The first count batches hold size bytes of records. The others are empty buffers.
	batches     []abi.Batch
	count, size int
	printed     []byte
	fill        func([]byte) error
	err         error
}

func newSpreadWriter(stream *writer, workers int) *spreadWriter {
	appendRecords := stream.printer.Append
	printPiece := func(p *writePiece) {
		if p.printed == nil {
			p.printed = make([]byte, 0, pieceSize+2*abi.BatchSize)
		}
		for i := 0; i < p.count && p.err == nil; i++ {
			p.printed, p.err = appendRecords(p.printed, p.batches[i].Data)
		}
	}
	fillPiece := func(p *writePiece) { p.err = p.fill(p.printed) }
	// A disk keeps only a few cores busy.
	const mostFilling = 4
	return &spreadWriter{
		stream: stream, printing: ordered.New(workers, printPiece), filling: ordered.New(min(workers, mostFilling), fillPiece), piece: &writePiece{},
	}
}

func (w *spreadWriter) Write(batch *abi.Batch) error {
	w.copied.Data = append(w.copied.Data[:0], batch.Data...)
	return w.Take(&w.copied)
}

// Take implements format.Taker.
func (w *spreadWriter) Take(batch *abi.Batch) error {
	// The first records go through the stream itself, which prints the head and checks the start.
	if w.stream.err != nil || !w.stream.flushed {
		return w.stream.Write(batch)
	}
	if w.piece.take(batch); w.piece.size < pieceSize {
		return nil
	}
	w.printing.Push(w.piece)
	if w.printing.Full() {
		w.writeOldest()
	}
	if last := len(w.spare) - 1; last >= 0 {
		w.piece, w.spare = w.spare[last], w.spare[:last]
	} else {
		w.piece = &writePiece{}
	}
	return w.stream.err
}

func (p *writePiece) take(batch *abi.Batch) {
	p.size += len(batch.Data)
	// A small batch is copied, since each of many could hold a large buffer.
	if p.count > 0 && len(batch.Data) < abi.BatchSize/2 {
		last := &p.batches[p.count-1]
		last.Data = append(last.Data, batch.Data...)
		return
	}
	if p.count == len(p.batches) {
		p.batches = append(p.batches, abi.Batch{})
	}
	p.batches[p.count], *batch = *batch, format.Recycle(p.batches[p.count])
	p.count++
}

func (w *spreadWriter) writeOldest() {
	p := w.printing.Pop()
	if file, ok := w.stream.file.(format.Reserver); ok && w.stream.err == nil && p.err == nil {
		p.fill = file.Reserve(len(p.printed))
	}
	if p.fill == nil {
		w.stream.err = cmp.Or(w.stream.err, p.err)
		w.stream.put(p.printed)
		w.recycle(p)
	} else if w.filling.Push(p); w.filling.Full() {
		w.recycle(w.filling.Pop())
	}
}

func (w *spreadWriter) recycle(p *writePiece) {
	w.stream.err = cmp.Or(w.stream.err, p.err)
	*p = writePiece{batches: p.batches, printed: p.printed[:0]}
	w.spare = append(w.spare, p)
}

func (w *spreadWriter) Close() error {
	if w.stream.err == nil && w.piece.size > 0 {
		w.printing.Push(w.piece)
	}
	for w.printing.Len() > 0 {
		w.writeOldest()
	}
	for w.filling.Len() > 0 {
		w.recycle(w.filling.Pop())
	}
	return w.stream.Close()
}
