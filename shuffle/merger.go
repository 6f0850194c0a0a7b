package shuffle

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/mrhost/mrhost/abi"
)

// Merger streams one partition in key order. Call just one of Records, Groups and Fold, until it
// returns io.EOF with an empty batch. It is not safe for concurrent use.
type Merger struct {
	store    Store
	segments []segment
	tree     *tree
	decoder  keyDecoder
	// mark says how the tree's current record relates to the one before, whose key is last
	// and whose group is last[:group].
	mark  byte
	last  []byte
	group int
	// groupStart is the count of records when the current group began.
	groupStart int64
	// smallest is the size that a group must exceed to be among the largest.
	smallest int64
	folder   folder
	stats    MergeStats
}

// MergeStats counts what a Merger has done so far.
type MergeStats struct {
	// Bytes is the partition's size in its runs before compression, and Segments the number of runs that hold some of it.
	Bytes    int64
	Segments int
	// ExtraPasses counts the passes before the final merge.
	ExtraPasses     int
	Records, Groups int64
	// Largest has the groups with most records, largest first.
	Largest []GroupSize
}

// GroupSize is a group's name, in msgpack, and its number of records.
type GroupSize struct {
	Group   []byte
	Records int64
}

// LargestGroups is the most that MergeStats lists.
const LargestGroups = 5

// Merge opens one partition of runs, which are given oldest first. It merges some ahead
// of time if memory cannot hold a block of each.
func Merge(config MergeConfig, runs []Run, partition int) (*Merger, error) {
	m := &Merger{store: config.Store, decoder: keyDecoder{Order: config.Order}, mark: abi.MarkNewGroup}
	var err error
	if m.segments, err = findSegments(config.Store, runs, partition); err != nil {
		return nil, err
	}
	m.stats.Bytes, m.stats.Segments = segmentBytes(m.segments), len(m.segments)
	if m.segments, err = config.narrow(m.segments, &m.stats); err != nil {
		return nil, err
	}
	if m.tree, err = openTree(config.Store, m.segments); err != nil {
		m.tree.close()
		return nil, err
	}
	return m, nil
}

// Close releases the runs, and removes those that the merge itself wrote.
func (m *Merger) Close() error {
	m.tree.close()
	return removeTemporary(m.store, m.segments)
}

// Stats gives the counts so far.
func (m *Merger) Stats() MergeStats { return m.stats }

// appendKey appends the current key as msgpack. It must be called for each record that starts a group.
func (m *Merger) appendKey(dst []byte, s *source) []byte {
	dst, m.group = m.decoder.appendKey(dst, s.block[s.key:s.value])
	return dst
}

// step moves past the current record, which is in s.
func (m *Merger) step(s *source) error {
	if m.mark != abi.MarkSameKey {
		m.last = append(m.last[:0], s.block[s.key:s.value]...)
	}
	before := m.tree.winner
	err := m.tree.advance()
	m.stats.Records++

	// The windows often settle it without a look at the keys.
	now := m.tree.winner
	same := len(m.tree.prefix) + now.sharedBytes(before)
	switch {
	case m.tree.done():
		same = 0
	case same >= len(m.tree.prefix)+nodeWindow && now.lo&keyGoesOn == 0:
		same = len(m.last)
	case same >= len(m.tree.prefix)+nodeWindow:
		s = m.tree.current()
		same = commonPrefix(m.last, s.block[s.key:s.value])
	}
	switch {
	case same >= len(m.last):
		m.mark = abi.MarkSameKey
	case same >= m.group:
		m.mark = abi.MarkSameGroup
	default:
		m.mark = abi.MarkNewGroup
		m.stats.Groups++
		if records := m.stats.Records - m.groupStart; records > m.smallest {
			m.rank(records)
		}
		m.groupStart = m.stats.Records
	}
	return err
}

// rank enters the group that just ended among the largest.
func (m *Merger) rank(records int64) {
	largest := append(m.stats.Largest, GroupSize{m.decoder.appendGroup(nil, m.last[:m.group]), records})
	slices.SortStableFunc(largest, func(a, b GroupSize) int { return cmp.Compare(b.Records, a.Records) })
	if len(largest) >= LargestGroups {
		largest = largest[:LargestGroups]
		m.smallest = largest[LargestGroups-1].Records
	}
	m.stats.Largest = largest
}

func endOf(data []byte) error {
	if len(data) == 0 {
		return io.EOF
	}
	return nil
}

// Records fills batch with the next records.
func (m *Merger) Records(batch *abi.Batch) error {
	batch.Reset()
	data := batch.Data
	for ; len(data) < abi.BatchSize && !m.tree.done(); batch.Count++ {
		s := m.tree.current()
		data = append(m.appendKey(data, s), s.block[s.value:s.end]...)
		if err := m.step(s); err != nil {
			return err
		}
	}
	batch.Data = data
	return endOf(data)
}

// Groups fills groups with the next records, each behind its mark.
func (m *Merger) Groups(groups *abi.Batch) error {
	groups.Reset()
	data, before := groups.Data, m.stats.Groups
	for len(data) < abi.BatchSize && !m.tree.done() {
		s, mark := m.tree.current(), m.mark
		if len(data) == 0 {
			mark = max(mark, abi.MarkSameGroup)
		}
		if data = append(data, mark); mark != abi.MarkSameKey {
			data = m.appendKey(data, s)
		}
		if s.end-s.value == 1 {
			data = append(data, s.block[s.value])
		} else {
			data = append(data, s.block[s.value:s.end]...)
		}
		if err := m.step(s); err != nil {
			return err
		}
	}
	groups.Data, groups.Count = data, int(m.stats.Groups-before)
	if groups.Open = m.mark != abi.MarkNewGroup; groups.Open {
		groups.Count++
	}
	return endOf(data)
}

// Fold fills batch with one record for each of the next groups. First gives a group's first
// record; the others give its name, which under GroupBy is only those fields.
func (m *Merger) Fold(fold Fold, batch *abi.Batch) (err error) {
	batch.Reset()
	m.folder.fold = fold
	for ; !batch.Full() && !m.tree.done(); batch.Count++ {
		s, start := m.tree.current(), len(batch.Data)
		batch.Data = m.appendKey(batch.Data, s)
		if fold != First && m.decoder.GroupBy > 0 {
			batch.Data = m.decoder.appendGroup(batch.Data[:start], s.block[s.key:s.key+m.group])
		}
		m.folder.reset()
		for more := true; more && err == nil; more = m.mark != abi.MarkNewGroup {
			s = m.tree.current()
			if err = m.folder.add(s.block[s.value:s.end]); err == nil {
				if err := m.step(s); err != nil {
					return err
				}
			}
		}
		if err == nil {
			batch.Data, err = m.folder.appendResult(batch.Data)
		}
		if err != nil {
			return &KeyError{bytes.Clone(batch.Data[start:]), err}
		}
	}
	return endOf(batch.Data)
}
