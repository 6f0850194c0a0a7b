package shuffle

import "github.com/mrhost/mrhost/shuffle/pages"

// SorterConfig describes the map side of a shuffle.
type SorterConfig struct {
	Store      Store
	Order      Order
	Partitions int
	// Records that bring no partition go by Hash or, if Total is set, by Cuts from a Sample.
	Hash  Hash
	Total bool
	Cuts  [][]byte
	// Partitioned says that each record is key, partition, value.
	Partitioned bool
	// Fold (Sum, Min or Max) or Combiner, if set, shrinks the values of a key.
	Fold     Fold
	Combiner Combiner
	// Memory bounds the sorter's buffers, apart from a single record that is larger.
	Memory int64
	// Remote becomes Run.Remote.
	Remote bool
}

// The memory past which a sorter gains nothing: a larger arena falls out of the caches
// faster than it saves merging, and a larger table rarely finds more duplicates.
const (
	maxArena = 64 << 20
	maxTable = 384 << 20
)

// Each partition of a remote run costs its reader two requests, so there an arena grows with the partitions.
const (
	remoteSegment  = 2 << 20
	maxRemoteArena = 768 << 20
)

func usefulArena(remote bool, partitions int) int64 {
	if remote {
		return min(max(int64(partitions)*remoteSegment, maxArena), maxRemoteArena)
	}
	return maxArena
}

// UsefulMemory is the most that a sorter will use.
func UsefulMemory(combines, remote bool, partitions int) int64 {
	if combines {
		return usefulArena(remote, partitions) + maxTable
	}
	return usefulArena(remote, partitions)
}

// Sorter turns records into sorted runs. It is not safe for concurrent use.
// After an error only Close may be called, and the runs in the store are the caller's to remove.
type Sorter struct {
	buffer buffer
	table  *table
	stats  SorterStats
}

// SorterStats counts what a Sorter did.
type SorterStats struct {
	Records, Bytes        int64
	CombineIn, CombineOut int64
}

// NewSorter returns an empty sorter, which must be closed.
func NewSorter(config SorterConfig) *Sorter {
	arena := usefulArena(config.Remote, config.Partitions)
	s := &Sorter{buffer: buffer{SorterConfig: &config, size: int(min(config.Memory, arena))}}
	if config.Total {
		s.buffer.counts = make([]int, 1)
	} else {
		s.buffer.counts, s.buffer.inverse = make([]int, config.Partitions), ^uint64(0)/uint64(config.Partitions)+1
	}
	if config.Fold != NoFold || config.Combiner != nil {
		s.buffer.size = int(min(config.Memory/3, arena))
		s.table = newTable(&s.buffer, &s.stats, int(min(config.Memory-int64(s.buffer.size), maxTable)))
	}
	return s
}

// Add takes records laid out as in abi.Batch. It checks them, so they may come straight from a guest.
func (s *Sorter) Add(data []byte) (err error) {
	var count int64
	if s.table != nil {
		count, err = s.table.add(data)
	} else {
		count, err = s.buffer.add(data, s.buffer.Partitioned)
	}
	s.stats.Records += count
	s.stats.Bytes += int64(len(data))
	return err
}

// Finish writes what is still in memory and returns all runs, oldest first.
func (s *Sorter) Finish() ([]Run, SorterStats, error) {
	var err error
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
