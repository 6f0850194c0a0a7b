package shuffle

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/klauspost/compress/s2"
)

// Run describes a file of sorted records:
//
//	run    = blocks of partition 0, blocks of partition 1, ..., index
//	block  = length u32, CRC-32C u32, whole records; or, if length has its top bit set, those in S2
//	index  = for each partition: start u64, end u64, size before compression u64, CRC-32C u32
//
// Numbers are little-endian, and count from the start of the run. A reader needs only its own entry of the index.
type Run struct {
	Name string
	// Offset is where the run starts, in a file that holds several.
	Offset int64
	Size   int64
	// Remote says that the run crosses a network, so it is compressed where that pays, and opened along with others.
	Remote     bool
	Records    int64
	Partitions int
	// MaxBlock is the size of the largest block before compression, which is the memory that reading the run takes.
	MaxBlock int
	// Prefix is what all its keys start with, in normal form.
	Prefix []byte
}

const (
	blockHead  = 8
	compressed = 1 << 31
	indexEntry = 28
	maxPrefix  = 256
	// smallestWrite gathers small blocks for the store.
	smallestWrite = 32 << 10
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
	// start is where the current partition starts, and plain its size before compression.
	start, plain  int64
	index, packed []byte
	// leftPlain counts the blocks that will be written before compression is tried again.
	leftPlain int
}

// newRunWriter starts a run that will hold size bytes of records.
func newRunWriter(store Store, size int64, partitions, block int, prefix []byte) (*runWriter, error) {
	overhead := (size/int64(block)+int64(partitions))*blockHead + int64(partitions)*indexEntry
	name, file, err := store.Create(size + overhead)
	if err != nil {
		return nil, err
	}
	w := &runWriter{run: Run{Name: name, Partitions: partitions, Prefix: append([]byte(nil), prefix...)}, file: file, limit: block}
	if w.emptyPending(); w.pending == nil {
		w.pending = make([]byte, 0, min(int64(block+max(block, smallestWrite)), size)+2*blockHead+padding)
	}
	w.openBlock()
	return w, nil
}

// emptyPending also moves pending to the end of a file that lends its memory.
func (w *runWriter) emptyPending() {
	w.pending = w.pending[:0]
	if file, ok := w.file.(Lender); ok && file.LendBuffer() != nil {
		w.pending = file.LendBuffer()
	}
}

func (w *runWriter) openBlock() {
	w.block = len(w.pending)
	w.pending = append(w.pending, make([]byte, blockHead)...)
}

// add appends a stored record to the current partition.
func (w *runWriter) add(record []byte) error {
	if len(record) > hugeRecord && !w.run.Remote {
		return w.addHuge(record)
	}
	w.pending = append(w.pending, record...)
	w.run.Records++
	if len(w.pending)-w.block < w.limit+blockHead {
		return nil
	}
	return w.endBlock()
}

// hugeRecord is the size past which a copy of a record would take much of a task's memory.
const hugeRecord = 1 << 20

// addHuge writes a record from where it lies, as the end of the open block.
func (w *runWriter) addHuge(record []byte) error {
	block := w.pending[w.block:]
	size := len(block) + len(record)
	binary.LittleEndian.PutUint32(block, uint32(size-blockHead))
	binary.LittleEndian.PutUint32(block[4:], crc32.Update(crc32.Checksum(block[blockHead:], castagnoli), castagnoli, record))
	w.run.Records++
	w.run.MaxBlock, w.plain, w.run.Size = max(w.run.MaxBlock, size), w.plain+int64(size), w.run.Size+int64(size)
	if _, err := w.file.Write(w.pending); err != nil {
		return err
	}
	_, err := w.file.Write(record)
	w.emptyPending()
	w.openBlock()
	return err
}

// addShort lets the assembly append the records of entries that it can, and counts them. It leaves at least the last.
func (w *runWriter) addShort(arena []byte, entries []entry) int {
	length, count := gatherShort(w.pending, min(w.block+w.limit, cap(w.pending)-padding), arena, entries)
	w.pending = w.pending[:length]
	w.run.Records += int64(count)
	return count
}

func (w *runWriter) endBlock() (err error) {
	block := w.pending[w.block:]
	if len(block) == blockHead {
		return nil
	}
	w.run.MaxBlock, w.plain = max(w.run.MaxBlock, len(block)), w.plain+int64(len(block))
	length := uint32(len(block) - blockHead)
	if w.leftPlain > 0 {
		w.leftPlain--
	} else if w.run.Remote {
		// A block that shrinks by less than an eighth is not worth decoding, and the next few are likely the same.
		w.packed = s2.Encode(w.packed[:cap(w.packed)], block[blockHead:]) //nolint:staticcheck // its successor would be one more library
		if len(w.packed) < int(length-length/8) {
			w.pending = append(w.pending[:w.block+blockHead], w.packed...)
			block, length = w.pending[w.block:], uint32(len(w.packed))|compressed
		} else if len(block) >= w.limit {
			w.leftPlain = 7
		}
	}
	binary.LittleEndian.PutUint32(block, length)
	binary.LittleEndian.PutUint32(block[4:], crc32.Checksum(block[blockHead:], castagnoli))
	w.run.Size += int64(len(block))
	if len(w.pending) >= max(w.limit, smallestWrite) {
		_, err = w.file.Write(w.pending)
		w.emptyPending()
	}
	w.openBlock()
	return err
}

func (w *runWriter) endPartition() error {
	err := w.endBlock()
	w.index = binary.LittleEndian.AppendUint64(w.index, uint64(w.start))
	w.index = binary.LittleEndian.AppendUint64(w.index, uint64(w.run.Size))
	w.index = binary.LittleEndian.AppendUint64(w.index, uint64(w.plain))
	w.index = binary.LittleEndian.AppendUint32(w.index, crc32.Checksum(w.index[len(w.index)-24:], castagnoli))
	w.start, w.plain = w.run.Size, 0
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
