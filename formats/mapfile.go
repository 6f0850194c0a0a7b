package formats

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/mrhost/mrhost/abi"
)

// indexInterval is the least number of records from one entry of a MapFile's index to the next.
const indexInterval = 128

// mapIndex writes a MapFile's index: a SequenceFile of (key, offset in the data file).
type mapIndex struct {
	out  io.Writer
	file *seqWriter // nil until the key's class is settled
	key  writableKind
	// previous is the last key checked, serialised.
	previous []byte
	checked  bool
	// unindexed counts the records from the last entry on, and indexed is that entry's offset.
	unindexed int
	indexed   int64
	entry     abi.Batch
}

func newMapFileWriter(o Output, data, index io.Writer) (Writer, error) {
	w := newSeqWriter(o, data)
	w.index = &mapIndex{out: index, unindexed: indexInterval}
	return w, nil
}

func (m *mapIndex) start(key Class) error {
	m.key = classKinds[key]
	if m.key == opaqueWritable || m.key == mapWritable || m.key == msgpackWritable {
		return fmt.Errorf("a MapFile is searched in its key's order, and that of %s is not known; "+
			"set output.key to a class such as Text, or output.format to sequencefile", key)
	}
	m.file = newSeqWriter(Output{Key: key, Value: LongClass, Compression: BlockCompression, Codec: defaultCodec}, m.out)
	return nil
}

func (m *mapIndex) checkOrder(key []byte) error {
	if m.checked && m.key.compare(m.previous, key) > 0 {
		before, _ := m.key.appendMsgpack(nil, m.previous)
		after, _ := m.key.appendMsgpack(nil, key)
		return fmt.Errorf("a MapFile's keys must not decrease, but %s follows %s; "+
			"emit them in order, or set output.format to sequencefile", describeValue(after), describeValue(before))
	}
	m.previous, m.checked = append(m.previous[:0], key...), true
	return nil
}

// add notes a record, and the data file's length just before it was appended.
func (m *mapIndex) add(key []byte, offset int64) {
	if m.unindexed >= indexInterval && offset > m.indexed {
		m.entry.Data, _ = m.key.appendMsgpack(m.entry.Data[:0], key)
		m.entry.Data, m.entry.Count = abi.AppendInt(m.entry.Data, offset), 1
		m.unindexed, m.indexed = 0, offset
		_ = m.file.Write(&m.entry) // Close reports it
	}
	m.unindexed++
}

func (m *mapIndex) addBlock(d *seqDraft, offset int64) {
	for lengths, keys := d.keyLengths, d.keys; len(lengths) > 0; {
		length, size := readVint(lengths)
		m.add(keys[:length], offset)
		lengths, keys = lengths[size:], keys[length:]
	}
}

// compare orders two serialised Writables as their class does.
func (k writableKind) compare(a, b []byte) int {
	switch k {
	case textWritable, bytesWritable, utf8Writable:
		a, _ = k.payload(a)
		b, _ = k.payload(b)
	case vintWritable, vlongWritable:
		x, _ := readVint(a)
		y, _ := readVint(b)
		return cmp.Compare(x, y)
	case byteWritable, shortWritable, intWritable, longWritable:
		return cmp.Compare(signedBigEndian(a), signedBigEndian(b))
	case floatWritable, doubleWritable:
		return cmp.Compare(floatRank(a), floatRank(b))
	}
	return bytes.Compare(a, b)
}

// floatRank orders IEEE 754 bits with -0 before 0, and Java's NaN last.
func floatRank(b []byte) int64 {
	bits := signedBigEndian(b)
	if bits < 0 {
		return bits ^ math.MaxInt64
	}
	return bits
}
