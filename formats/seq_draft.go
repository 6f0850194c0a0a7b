package formats

import (
	"encoding/binary"
	"sync"
)

// seqDraft is a block, or a run of records, on its way from batches to the file.
type seqDraft struct {
	count int
	// records is a run as an uncompressed file holds it, without syncs.
	records []byte
	// A block's four buffers.
	keyLengths, keys, valueLengths, values []byte
	// packed is the compressed run or the whole block.
	packed, scratch []byte
}

var seqDrafts = sync.Pool{New: func() any { return new(seqDraft) }}

func (d *seqDraft) large() bool { return len(d.records)+len(d.keys)+len(d.values) > maxAhead }

func (d *seqDraft) release() {
	if d.large() {
		return
	}
	*d = seqDraft{
		records: d.records[:0], keyLengths: d.keyLengths[:0], keys: d.keys[:0],
		valueLengths: d.valueLengths[:0], values: d.values[:0], packed: d.packed[:0], scratch: d.scratch,
	}
	seqDrafts.Put(d)
}

func putRecordHead(head []byte, keyLength, valueLength int) {
	binary.BigEndian.PutUint64(head, uint64(keyLength+valueLength)<<32|uint64(keyLength))
}

// splitRecord takes apart the first record of a draft's run.
func splitRecord(run []byte) (key, value []byte, size int) {
	size = recordHeadSize + int(binary.BigEndian.Uint32(run))
	keyEnd := recordHeadSize + binary.BigEndian.Uint32(run[4:])
	return run[recordHeadSize:keyEnd], run[keyEnd:size], size
}

// compress fills d.packed, if the file has a codec.
func (h *Header) compress(d *seqDraft) {
	if h.Codec == nil {
		return
	}
	encoder := h.Codec.algorithm.Encoders.Get()
	defer h.Codec.algorithm.Encoders.Put(encoder)
	if h.Compression == BlockCompression {
		d.packed = appendVint(append(d.packed, h.marker()...), int64(d.count))
		for _, buffer := range [][]byte{d.keyLengths, d.keys, d.valueLengths, d.values} {
			d.scratch = encoder.Encode(d.scratch[:0], buffer)
			d.packed = append(appendVint(d.packed, int64(len(d.scratch))), d.scratch...)
		}
		return
	}
	for run := d.records; len(run) > 0; {
		key, value, size := splitRecord(run)
		start, valueAt := len(d.packed), recordHeadSize+len(key)
		d.packed = encoder.Encode(append(d.packed, run[:valueAt]...), value)
		putRecordHead(d.packed[start:], len(key), len(d.packed)-start-valueAt)
		run = run[size:]
	}
}
