package shuffle

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// Run describes a file of sorted records:
//
//	run    = blocks of partition 0, blocks of partition 1, ..., index
//	block  = length u32, CRC-32C u32, whole records
//	index  = for each partition: start u64, end u64, CRC-32C u32
//
// Numbers are little-endian. A reader needs only its own entry of the index.
type Run struct {
	Name       string
	Size       int64
	Records    int64
	Partitions int
	// MaxBlock is the size of the largest block, which is the memory that reading the run takes.
	MaxBlock int
	// Prefix is what all its keys start with, in normal form.
	Prefix []byte
}

const (
	blockHead  = 8
	indexEntry = 20
	maxPrefix  = 256
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// blockSize lets a merge in the same memory read 256 runs at once.
func blockSize(memory int64) int { return int(min(max(memory/256, 1<<10), 64<<10)) }

type runWriter struct {
	run   Run
	file  Writer
	limit int
	// pending is what is not yet written; the open block's head is at block.
	pending []byte
	block   int
	start   int64
	index   []byte
}

// newRunWriter starts a run that will hold size bytes of records.
func newRunWriter(store Store, size int64, partitions, block int, prefix []byte) (*runWriter, error) {
	overhead := (size/int64(block)+int64(partitions))*blockHead + int64(partitions)*indexEntry
	name, file, err := store.Create(size + overhead)
	if err != nil {
		return nil, err
	}
	return &runWriter{
		run:  Run{Name: name, Partitions: partitions, Prefix: append([]byte(nil), prefix...)},
		file: file, limit: block,
		pending: make([]byte, blockHead, min(int64(2*block), size)+padding),
	}, nil
}

// add appends a stored record to the current partition.
func (w *runWriter) add(record []byte) error {
	w.pending = append(w.pending, record...)
	w.run.Records++
	if len(w.pending)-w.block < w.limit+blockHead {
		return nil
	}
	return w.endBlock()
}

func (w *runWriter) endBlock() (err error) {
	block := w.pending[w.block:]
	if len(block) == blockHead {
		return nil
	}
	binary.LittleEndian.PutUint32(block, uint32(len(block)-blockHead))
	binary.LittleEndian.PutUint32(block[4:], crc32.Checksum(block[blockHead:], castagnoli))
	w.run.MaxBlock = max(w.run.MaxBlock, len(block))
	w.run.Size += int64(len(block))
	if len(w.pending) >= w.limit {
		_, err = w.file.Write(w.pending)
		w.pending = w.pending[:0]
	}
	w.block = len(w.pending)
	w.pending = append(w.pending, make([]byte, blockHead)...)
	return err
}

func (w *runWriter) endPartition() error {
	err := w.endBlock()
	w.index = binary.LittleEndian.AppendUint64(w.index, uint64(w.start))
	w.index = binary.LittleEndian.AppendUint64(w.index, uint64(w.run.Size))
	w.index = binary.LittleEndian.AppendUint32(w.index, crc32.Checksum(w.index[len(w.index)-16:], castagnoli))
	w.start = w.run.Size
	return err
}

// close ends a run whose every partition was ended, or that failed with err.
func (w *runWriter) close(err error) (Run, error) {
	if err == nil {
		_, err = w.file.Write(append(w.pending[:w.block], w.index...))
		w.run.Size += int64(len(w.index))
	}
	if err == nil {
		err = w.file.Commit(w.run.Records)
	}
	return w.run, err
}

// segment is one partition of one run.
type segment struct {
	Run
	start, end int64
	// temporary marks a run that an earlier pass of this merge wrote.
	temporary bool
}

func (r *Run) damaged(offset int64) error {
	return fmt.Errorf("%w in %s at offset %d: check the disk, then run the job again", ErrDamaged, r.Name, offset)
}

func (r *Run) readAt(file File, buffer []byte, offset int64) error {
	n, err := file.ReadAt(buffer, offset)
	switch {
	case n == len(buffer):
		return nil
	case errors.Is(err, io.EOF):
		return r.damaged(offset + int64(n))
	default:
		return err
	}
}

func (r Run) segment(store Store, partition int) (segment, error) {
	file, err := store.Open(r.Name)
	if err != nil {
		return segment{}, err
	}
	defer file.Close()
	var entry [indexEntry]byte
	offset := r.Size - int64(r.Partitions-partition)*indexEntry
	if err := r.readAt(file, entry[:], offset); err != nil {
		return segment{}, err
	}
	if crc32.Checksum(entry[:16], castagnoli) != binary.LittleEndian.Uint32(entry[16:]) {
		return segment{}, r.damaged(offset)
	}
	return segment{Run: r, start: int64(binary.LittleEndian.Uint64(entry[:])), end: int64(binary.LittleEndian.Uint64(entry[8:]))}, nil
}

// memory is the size of the buffer that reading the segment takes.
func (s *segment) memory() int64 { return min(int64(s.MaxBlock), s.end-s.start) + blockHead + padding }

// blockReader yields a segment's blocks, each checked.
type blockReader struct {
	segment
	file   File
	buffer []byte
	// head is that of the block at start, once it has been read along with the block before.
	head []byte
}

// next returns the records of the next block, followed by padding within their capacity; nil at the end.
func (b *blockReader) next() ([]byte, error) {
	if b.start >= b.end {
		return nil, nil
	}
	if b.head == nil {
		b.buffer = make([]byte, b.memory())
		b.head = b.buffer[:blockHead]
		if err := b.readAt(b.file, b.head, b.start); err != nil {
			return nil, err
		}
	}
	size, sum := int64(binary.LittleEndian.Uint32(b.head)), binary.LittleEndian.Uint32(b.head[4:])
	if size == 0 || size+blockHead > min(int64(b.MaxBlock), b.end-b.start) {
		return nil, b.damaged(b.start)
	}
	// Another block or the index always follows, so the next head can be read too.
	if err := b.readAt(b.file, b.buffer[:size+blockHead], b.start+blockHead); err != nil {
		return nil, err
	}
	if crc32.Checksum(b.buffer[:size], castagnoli) != sum {
		return nil, b.damaged(b.start)
	}
	b.head = b.buffer[size : size+blockHead]
	b.start += size + blockHead
	return b.buffer[:size], nil
}

// Verify reads the whole run and checks every checksum.
func (r Run) Verify(store Store) error {
	whole := segment{Run: r}
	for partition := range r.Partitions {
		s, err := r.segment(store, partition)
		if err != nil {
			return err
		}
		whole.end = s.end
	}
	file, err := store.Open(r.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	for blocks := (blockReader{segment: whole, file: file}); ; {
		if block, err := blocks.next(); block == nil {
			return err
		}
	}
}
