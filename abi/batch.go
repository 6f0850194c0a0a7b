package abi

import "iter"

// BatchSize is the size in bytes at which a batch or a frame counts as full.
// Records are never divided, so a batch ends with the record that reaches it.
const BatchSize = 64 << 10

// Batch is the shape in which records cross every layer: msgpack values laid end to end,
// key, value, key, value. Whoever fills a batch guarantees that its values are whole.
//
// In a batch of groups each record is behind a mark, the first record always has a key,
// and Count counts groups.
type Batch struct {
	Data  []byte
	Count int
	// Offsets says where each record lies in its file. Only format readers fill it.
	Offsets []int64
	// Open says that the last group of a batch of groups goes on in the next batch.
	Open bool
}

// Reset empties b and keeps its buffers.
func (b *Batch) Reset() { *b = Batch{Data: b.Data[:0], Offsets: b.Offsets[:0]} }

// Full reports whether b should be handed on.
func (b *Batch) Full() bool { return len(b.Data) >= BatchSize }

// Add appends a record, given its encoded key and value.
func (b *Batch) Add(key, value []byte) {
	b.Data = append(append(b.Data, key...), value...)
	b.Count++
}

// Records yields each encoded key and value. They alias b.Data.
func (b *Batch) Records() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for d := (Decoder{Data: b.Data}); d.More(); {
			key, value := d.Raw(), d.Raw()
			if d.Err != nil || !yield(key, value) {
				return
			}
		}
	}
}

// Marks start each record of a batch of groups.
const (
	MarkSameKey   = 0 // a value follows
	MarkSameGroup = 1 // a key and a value follow
	MarkNewGroup  = 2 // a key and a value follow
)
