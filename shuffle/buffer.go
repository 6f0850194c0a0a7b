package shuffle

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"sort"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/shuffle/pages"
)

// buffer gathers records in an arena, and sorts them into a run whenever it is full.
// The arena holds each stored record behind its partition, a u32. The room that
// remains above the records holds their entries, twice, while they are sorted.
type buffer struct {
	*SorterConfig
	partitioning
	// size is that of the arena, which doubles up to maxSize if the runs become many.
	size, maxSize int
	arena         []byte
	used          int
	// counts has the records of each bucket: the partitions, or one bucket under cuts.
	counts []int
	count  int
	// inverse is 2^64 divided by the number of partitions, rounded up.
	inverse uint64
	hashed  hashed
	// prefix is what all keys in the arena start with.
	prefix []byte
	radix  radix
	runs   []Run
	// touched keeps the compiler from dropping loads that only warm the cache.
	touched byte
}

// hashed tells the assembly how many fields of a key decide its partition, and which types the hash takes.
type hashed struct {
	fields     int
	strs, ints bool
}

const partitionSize = 4

// add takes the records in data, and returns how many there were.
func (b *buffer) add(data []byte) (count int64, err error) {
	for ; len(data) > 0; count++ {
		// The assembly leaves at least the last record.
		if before := b.count; useAssembly && before > 0 && len(b.prefix) <= padding && len(b.Order.Descending) == 0 {
			data = data[storeCommon(b, data):]
			count += int64(b.count - before)
		}
		if data, err = b.addFirst(data); err != nil {
			return count, err
		}
	}
	return count, nil
}

// addFirst takes the first record of data and returns the rest.
func (b *buffer) addFirst(data []byte) ([]byte, error) {
	// The key is built where it will lie if its record is short; append moves it out if it is too long.
	limit := len(b.arena) - 2*entrySize*(b.count+1) - 2*padding
	keyAt := b.used + partitionSize + shortHead
	var key []byte
	if keyAt < limit {
		key = b.arena[keyAt:keyAt:limit]
	}
	room := cap(key)
	key, at, err := b.Order.normalize(key, data)
	if err != nil {
		return nil, badKey(data, err)
	}

	var partition int
	switch {
	case b.given:
		var size int
		if partition, size, err = b.givenPartition(data[at:]); err != nil {
			return nil, badKey(data, err)
		}
		at += size
	case len(b.counts) > 1:
		code, err := b.hash.code(data, b.Order.GroupBy)
		if err != nil {
			return nil, badKey(data, err)
		}
		// The remainder by the number of partitions, without a division.
		remainder, _ := bits.Mul64(b.inverse*uint64(code&math.MaxInt32), uint64(len(b.counts)))
		partition = int(remainder)
	}

	size := valueSize(data[at:])
	if size == 0 {
		return nil, abi.ErrMalformed
	}
	if need := len(key) + size + longHead; cap(key) != room || need > room {
		if err := b.makeRoom(need); err != nil {
			return nil, err
		}
		return b.addFirst(data)
	}

	record := b.arena[b.used:limit]
	binary.LittleEndian.PutUint32(record, uint32(partition))
	if len(key) < longMark && size <= math.MaxUint8 {
		record[partitionSize], record[partitionSize+1] = byte(len(key)), byte(size)
	} else {
		keyAt += longHead - shortHead
		copy(b.arena[keyAt:], key)
		key = b.arena[keyAt : keyAt+len(key)]
		record[partitionSize] = longMark
		binary.LittleEndian.PutUint64(record[partitionSize+1:], uint64(len(key))|uint64(size)<<32)
	}
	b.used = keyAt + len(key) + size
	if size == 1 {
		b.arena[b.used-1] = data[at]
	} else {
		copy(b.arena[b.used-size:b.used], data[at:])
	}
	if b.count == 0 {
		b.prefix = key[:min(len(key), maxPrefix)]
	} else if !bytes.HasPrefix(key, b.prefix) {
		b.prefix = b.prefix[:commonPrefix(b.prefix, key)]
	}
	b.counts[partition]++
	b.count++
	return data[at+size:], nil
}

// firstArena spares a tiny job the cost of huge pages.
const firstArena = 128 << 10

// makeRoom gets ready for a record of need bytes. One that exceeds the budget gets an arena to itself.
func (b *buffer) makeRoom(need int) error {
	size := b.size
	switch {
	case len(b.arena) == 0:
		size = min(size, firstArena)
	case len(b.arena) >= b.size:
		if err := b.spill(); err != nil {
			return err
		}
		size = b.size
	}
	if b.count == 0 {
		size = max(size, need+4*entrySize+4*padding)
	}
	if size == len(b.arena) {
		return nil
	}
	arena, err := pages.Alloc(size)
	if err != nil {
		return err
	}
	copy(arena, b.arena[:b.used])
	b.prefix = append(make([]byte, 0, len(b.prefix)+padding), b.prefix...)
	pages.Free(b.arena)
	b.arena = arena
	return nil
}

// sorted returns the entries of all records, by bucket and then by key.
func (b *buffer) sorted() []entry {
	entries := pages.As[entry](b.arena[(b.used+padding)&^(entrySize-1):], 2*b.count)
	entries, spare := entries[:b.count], entries[b.count:]
	next := make([]int, len(b.counts))
	for i := 1; i < len(next); i++ {
		next[i] = next[i-1] + b.counts[i-1]
	}
	arena, depth := b.arena, len(b.prefix)
	for at := 0; at < b.used; {
		if useAssembly {
			at = enterShort(arena[:b.used], at, depth, entries, next)
		}
		place := &next[binary.LittleEndian.Uint32(arena[at:])]
		key, value, end := recordAt(arena, at+partitionSize)
		entries[*place] = newEntry(arena[key+depth:value], at+partitionSize)
		*place++
		at = end
	}
	b.radix.arena, b.radix.spare = arena, spare
	for i, end := range next {
		b.radix.sort(entries[end-b.counts[i]:end], depth, 0)
	}
	return entries
}

// spill writes the records as a run and empties the buffer.
func (b *buffer) spill() error {
	if b.count == 0 {
		return nil
	}
	entries := b.sorted()
	w, err := newRunWriter(b.Store, int64(b.used-partitionSize*b.count), b.Partitions, min(blockSize(b.Memory), max(b.size/512, 4<<10)), b.prefix)
	if err != nil {
		return err
	}
	w.run.Remote = b.Remote
	for partition := 0; partition < b.Partitions && err == nil; partition++ {
		n := len(entries)
		switch {
		case !b.total:
			n = b.counts[partition]
		case partition < len(b.cuts):
			n = sort.Search(n, func(i int) bool { return bytes.Compare(b.radix.key(&entries[i]), b.cuts[partition]) >= 0 })
		}
		err = b.writePartition(w, entries[:n])
		entries = entries[n:]
	}
	run, err := w.close(err)
	b.runs = append(b.runs, run)
	b.used, b.count, b.prefix = 0, 0, nil
	if len(b.runs)%runsOfOneSize == 0 {
		b.size = min(2*b.size, b.maxSize)
	}
	clear(b.counts)
	return err
}

func (b *buffer) writePartition(w *runWriter, entries []entry) error {
	const ahead = 64
	// The entries before warm have been touched.
	for i, warm := 0, 0; i < len(entries); i++ {
		if useAssembly {
			i += w.addShort(b.arena, entries[i:])
		} else if i == warm {
			warm = min(i+ahead, len(entries))
			b.touch(entries[i:warm])
		}
		at := entries[i].position()
		_, _, end := recordAt(b.arena, at)
		if err := w.add(b.arena[at:end]); err != nil {
			return err
		}
	}
	return w.endPartition()
}

// touch loads the records of entries. The loads depend on nothing, so their cache misses overlap.
func (b *buffer) touch(entries []entry) {
	var touched byte
	for i := range entries {
		at := entries[i].position()
		touched += b.arena[at] + b.arena[at+padding-1]
	}
	b.touched += touched
}
