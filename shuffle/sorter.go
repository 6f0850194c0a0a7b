package shuffle

import (
	"cmp"
	"errors"
	"math"

	"github.com/mrhost/mrhost/shuffle/pages"
)

// SorterConfig describes the map side of a shuffle. Only Store is required.
type SorterConfig struct {
	Store Store
	Order Order
	// Partitions is the number of partitions; 0 is 1.
	Partitions int
	// Partitioner divides the records among them; nil is HashByType.
	Partitioner Partitioner
	// Fold (Sum, Min or Max) or Combiner, if set, combines some of the values of a key early, which shrinks
	// the runs. The reader of the merge must still combine the rest.
	Fold     Fold
	Combiner Combiner
	// Memory bounds the sorter's buffers in bytes, apart from a single record that is larger; 0 is DefaultMemory.
	Memory int64
	// Remote says that the runs will cross a network, so they are made larger, and compressed where that pays.
	Remote bool
	// ExpectedBytes, if set, is about how much all sorters of the shuffle will be given, and promises that their runs
	// are cheap to open. A small shuffle is then sorted in many small runs, which is faster.
	ExpectedBytes int64
}

// The memory past which a sorter gains nothing: a larger arena loses more in the caches
// than it saves in opening and merging runs, and a larger table rarely finds more duplicates.
const (
	maxArena = 64 << 20
	maxTable = 384 << 20
)

// Each partition of a remote run costs its reader two requests, so there an arena grows with the partitions.
const (
	remoteSegment  = 2 << 20
	maxRemoteArena = 768 << 20
)

func (c SorterConfig) usefulArena() int64 {
	if c.Remote {
		return min(max(int64(c.Partitions)*remoteSegment, maxArena), maxRemoteArena)
	}
	return maxArena
}

// An arena that fits the processor's cache sorts so much faster that a merge of about a hundred runs is worth it.
// Short records fill two or three times their size in arenas, so they make that many times cachedRuns.
const (
	cachedArena   = 8 << 20
	cachedRuns    = 48
	cachedSegment = 256 << 10
	runsOfOneSize = 128
)

func (c SorterConfig) startingArena() int64 {
	if c.ExpectedBytes == 0 || c.Remote {
		return c.usefulArena()
	}
	return max(c.ExpectedBytes/cachedRuns, int64(c.Partitions)*cachedSegment, cachedArena)
}

func (c SorterConfig) combines() bool { return c.Fold != NoFold || c.Combiner != nil }

// UsefulMemory is the most that a sorter of this config would use, however large its Memory.
func (c SorterConfig) UsefulMemory() int64 {
	if c.combines() {
		return c.usefulArena() + maxTable
	}
	return c.usefulArena()
}

func (c SorterConfig) check() error {
	switch {
	case c.Store == nil:
		return errors.New("a sorter needs a Store")
	case c.Partitions < 0 || c.Memory < 0:
		return errors.New("a sorter's Partitions and Memory cannot be negative")
	case c.Fold >= Count:
		return errors.New("a sorter can only fold with Sum, Min or Max: leave Count and First to the merge")
	}
	return nil
}

// Sorter turns records into sorted runs. It is not safe for concurrent use.
// After an error only Close may be called, and the runs in the store are the caller's to remove.
type Sorter struct {
	buffer    buffer
	table     *table
	stats     SorterStats
	badConfig error
}

// SorterStats counts what a Sorter did.
type SorterStats struct {
	// Records and Bytes are what was added.
	Records, Bytes int64
	// CombineIn and CombineOut are the values that went into combining, and those that came out.
	CombineIn, CombineOut int64
}

// NewSorter returns an empty sorter, which must be closed. Add reports a config that is wrong.
func NewSorter(config SorterConfig) *Sorter {
	if err := config.check(); err != nil {
		return &Sorter{badConfig: err}
	}
	config.Partitions, config.Memory = cmp.Or(config.Partitions, 1), cmp.Or(config.Memory, DefaultMemory)
	if config.Partitioner == nil {
		config.Partitioner = HashByType
	}
	arena := config.usefulArena()
	s := &Sorter{buffer: buffer{SorterConfig: &config, partitioning: config.Partitioner.partitioning(), maxSize: int(min(config.Memory, arena))}}
	if s.buffer.total {
		s.buffer.counts = make([]int, 1)
	} else {
		s.buffer.counts, s.buffer.inverse = make([]int, config.Partitions), ^uint64(0)/uint64(config.Partitions)+1
	}
	if hash, ok := config.Partitioner.(Hash); ok && config.Partitions > 1 {
		s.buffer.hashed = hashed{cmp.Or(config.Order.GroupBy, math.MaxInt), hash <= HashBytes, hash == HashByType || hash == HashInteger}
	}
	if config.combines() {
		s.buffer.maxSize = int(min(config.Memory/3, arena))
		s.table = newTable(&s.buffer, &s.stats, int(min(config.Memory-int64(s.buffer.maxSize), maxTable)))
	}
	s.buffer.size = int(min(config.startingArena(), int64(s.buffer.maxSize)))
	return s
}

// Add takes whole records, end to end as in abi.Batch, and keeps no reference to data.
// It checks them, so they may come straight from a guest.
func (s *Sorter) Add(data []byte) (err error) {
	if s.badConfig != nil {
		return s.badConfig
	}
	var count int64
	if s.table != nil {
		count, err = s.table.add(data)
	} else {
		count, err = s.buffer.add(data)
	}
	s.stats.Records += count
	s.stats.Bytes += int64(len(data))
	return err
}

// Finish writes what is still in memory and returns all runs, oldest first.
func (s *Sorter) Finish() ([]Run, SorterStats, error) {
	err := s.badConfig
	if s.table != nil {
		err = s.table.flush()
	}
	if err == nil {
		err = s.buffer.spill()
	}
	return s.buffer.runs, s.stats, err
}

// Close frees the sorter's memory.
func (s *Sorter) Close() {
	if s.table != nil {
		s.table.free()
	}
	pages.Free(s.buffer.arena)
	*s = Sorter{}
}
