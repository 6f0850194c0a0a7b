package formats

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/formats/internal/ordered"
)

// Hadoop's defaults.
const (
	syncInterval = 102_400
	seqBlockSize = 1_000_000
)

// seqWriter serialises records into drafts, has workers compress those, and writes them in order.
type seqWriter struct {
	out        io.Writer
	header     Header
	marker     []byte // nil until the header is written
	key, value writableKind
	queue      *ordered.Queue[*seqDraft]
	draft      *seqDraft
	// offset is the file's length so far, and synced its length just after the last sync.
	offset, synced int64
	// index is set for the data file of a MapFile.
	index *mapIndex
	err   error
}

func newSequenceWriter(o Output, w io.Writer) (Writer, error) { return newSeqWriter(o, w), nil }

func newSeqWriter(o Output, out io.Writer) *seqWriter {
	h := Header{Key: o.Key, Value: o.Value, Compression: o.Compression, Codec: o.Codec, Metadata: o.Metadata}
	if h.Codec == nil {
		o.Workers = 1
	}
	// The hash is random so that a file can hold other SequenceFiles as values and still be split.
	_, _ = rand.Read(h.Sync[:])
	w := &seqWriter{out: out, header: h, draft: seqDrafts.Get().(*seqDraft)}
	w.queue = ordered.New(o.Workers, w.header.compress)
	return w
}

// start settles the classes, given the first record, and writes the header.
func (w *seqWriter) start(record []byte) (err error) {
	h := &w.header
	if h.Key, err = settleClass(h.Key, "key", record); err != nil {
		return err
	}
	if h.Value, err = settleClass(h.Value, "value", record[abi.Size(record):]); err != nil {
		return err
	}
	w.key, w.value, w.marker = classKinds[h.Key], classKinds[h.Value], h.marker()
	if w.index != nil {
		if err := w.index.start(h.Key); err != nil {
			return err
		}
	}
	w.put(h.append(nil))
	return w.err
}

func settleClass(class Class, side string, first []byte) (Class, error) {
	t, _, _ := abi.Head(first)
	if class = cmp.Or(class, ClassFor(t.String())); class == "" {
		return "", fmt.Errorf("the %s %s has no Writable class; set output.%s to Msgpack, or output.format to jsonl",
			side, describeValue(first), side)
	}
	return class, nil
}

// describeValue shows the msgpack value at the front of b, briefly, with its type.
func describeValue(b []byte) string {
	t, _, _ := abi.Head(b)
	size := abi.Size(b)
	if size <= 4<<10 {
		if shown, err := AppendJSON(nil, b[:size]); err == nil {
			if brief := fmt.Sprintf("%.60s", shown); len(brief) < len(shown) {
				shown = []byte(brief + "...")
			}
			return fmt.Sprintf("%s (%s)", shown, t)
		}
	}
	return fmt.Sprintf("of %d bytes (%s)", size, t)
}

func misfitError(class Class, side string, value []byte) error {
	return fmt.Errorf("the %s %s does not fit %s; set output.%s to a class that holds it",
		side, describeValue(value), class.SimpleName(), side)
}

func (w *seqWriter) Write(batch *abi.Batch) error {
	if w.err == nil && w.marker == nil && len(batch.Data) > 0 {
		w.err = w.start(batch.Data)
	}
	for records := batch.Data; w.err == nil && len(records) > 0; {
		var full bool
		if records, full, w.err = w.fill(records); full {
			w.submit()
		}
	}
	return w.err
}

// fill adds records to the draft until it is full, and returns the rest.
func (w *seqWriter) fill(records []byte) (rest []byte, full bool, err error) {
	d := w.draft
	blocked := w.header.Compression == BlockCompression
	keys, values := &d.records, &d.records
	if blocked {
		keys, values = &d.keys, &d.values
	}
	for len(records) > 0 && !full {
		var size int
		if !blocked {
			d.records = binary.BigEndian.AppendUint64(d.records, 0)
		}
		keyAt := len(*keys)
		if *keys, size = w.key.appendWritable(*keys, records, 0); size == 0 {
			return nil, false, misfitError(w.header.Key, "key", records)
		}
		if w.index != nil {
			if err := w.index.checkOrder((*keys)[keyAt:]); err != nil {
				return nil, false, err
			}
		}
		keyLength, valueAt := len(*keys)-keyAt, len(*values)
		records = records[size:]
		if *values, size = w.value.appendWritable(*values, records, 0); size == 0 {
			return nil, false, misfitError(w.header.Value, "value", records)
		}
		valueLength := len(*values) - valueAt
		records = records[size:]
		if keyLength+valueLength > math.MaxInt32/2 {
			return nil, false, errors.New("a record of more than 1 GiB does not fit a SequenceFile; emit it in parts")
		}
		d.count++
		if blocked {
			d.keyLengths = appendVint(d.keyLengths, int64(keyLength))
			d.valueLengths = appendVint(d.valueLengths, int64(valueLength))
			full = max(len(d.keys)+len(d.values), d.count) >= seqBlockSize
		} else {
			putRecordHead(d.records[keyAt-recordHeadSize:], keyLength, valueLength)
			full = len(d.records) >= seqChunkSize
		}
	}
	return records, full, nil
}

func (w *seqWriter) submit() {
	large := w.draft.large()
	w.queue.Push(w.draft)
	for w.queue.Full() || large && w.queue.Len() > 0 {
		w.emit(w.queue.Pop())
	}
	w.draft = seqDrafts.Get().(*seqDraft)
}

// emit writes a compressed draft with its syncs.
func (w *seqWriter) emit(d *seqDraft) {
	defer d.release()
	if w.header.Compression == BlockCompression {
		if w.index != nil {
			w.index.addBlock(d, w.offset)
		}
		w.put(d.packed)
		return
	}
	run := d.records
	if w.header.Codec != nil {
		run = d.packed
	}
	at := 0
	for at < len(run) {
		key, _, size := splitRecord(run[at:])
		offset := w.offset + int64(at)
		if w.index != nil {
			w.index.add(key, offset)
		}
		if offset >= w.synced+syncInterval {
			w.put(run[:at])
			w.put(w.marker)
			run, at, w.synced = run[at:], 0, w.offset
		}
		at += size
	}
	w.put(run)
}

func (w *seqWriter) put(b []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(b)
	}
	w.offset += int64(len(b))
}

func (w *seqWriter) Close() error {
	if w.draft == nil {
		return nil
	}
	if w.err == nil && w.marker == nil {
		w.err = w.start(abi.AppendNil(abi.AppendNil(nil)))
	}
	if w.err == nil && w.draft.count > 0 {
		w.submit()
	}
	for w.queue.Len() > 0 {
		w.emit(w.queue.Pop())
	}
	err := w.err
	if w.index != nil && w.index.file != nil {
		err = cmp.Or(err, w.index.file.Close())
	}
	w.draft.release()
	w.draft, w.err = nil, fs.ErrClosed
	return err
}
