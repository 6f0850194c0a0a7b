package formats

import (
	"errors"
	"slices"
	"sync"

	"github.com/mrhost/mrhost/formats/internal/codec"
)

// seqChunk is a block, or a run of records, on its way from the file to a batch.
type seqChunk struct {
	offset int64
	raw    []byte // as in the file
	plain  []byte // what was decompressed

	// A block has blockRecords records in the four buffers, which are ranges of raw.
	blockRecords int
	buffers      [4][2]int

	// spans locate each record in keys and values, which lie in raw or plain.
	spans        []recordSpan
	keys, values []byte
	// packed counts the last spans, whose values are still compressed.
	packed int
	// err follows the records.
	err error
}

type recordSpan struct{ key, keyEnd, value, valueEnd uint32 }

const (
	recordSpanSize = 16
	// maxPlainRun is where decompressing a run of records pauses, however well they compress.
	maxPlainRun = 4 << 20
)

var seqChunks = sync.Pool{New: func() any { return new(seqChunk) }}

// decompress readies a scanned chunk. It may run beside scan, and so reads no field that scan changes.
func (s *seqScanner) decompress(c *seqChunk) {
	c.keys, c.values = c.raw, c.raw
	switch s.header.Compression {
	case RecordCompression:
		c.packed = len(c.spans)
		s.decompressValues(c)
	case BlockCompression:
		if err := s.decompressBlock(c); err != nil {
			c.spans, c.err = c.spans[:0], s.fault(c.offset, err)
		}
	}
}

// decompressValues replaces the plain values with those of the next packed records.
func (s *seqScanner) decompressValues(c *seqChunk) {
	decoders := &s.header.Codec.algorithm.Decoders
	decoder := decoders.Get()
	defer decoders.Put(decoder)
	for c.plain = c.plain[:0]; c.packed > 0 && len(c.plain) < maxPlainRun; c.packed-- {
		i := len(c.spans) - c.packed
		span, start := &c.spans[i], len(c.plain)
		var err error
		if room := s.maxRecord - int(span.keyEnd-span.key); room < 0 {
			err = codec.ErrTooLarge
		} else {
			c.plain, err = decoder.Decode(c.plain, c.raw[span.value:span.valueEnd], room)
		}
		if err != nil {
			c.err = s.fault(c.offset+int64(span.key)-recordHeadSize, s.codecFault(err, s.tooLarge("a record")))
			c.spans, c.packed = c.spans[:i], 0
			break
		}
		span.value, span.valueEnd = uint32(start), uint32(len(c.plain))
	}
	c.values = c.plain
}

func (s *seqScanner) codecFault(err, tooLarge error) error {
	if errors.Is(err, codec.ErrTooLarge) {
		return tooLarge
	}
	return seqDamage("%s codec: %w", s.header.Codec.name, err)
}

var errBlockLengths = seqDamage("a block's lengths do not match its content")

// decompressBlock starts with the lengths, so that it never decompresses more than they promise.
func (s *seqScanner) decompressBlock(c *seqChunk) (err error) {
	if c.blockRecords == 0 {
		return nil
	}
	if c.blockRecords > (s.maxRecord+blockSlack)/recordSpanSize {
		return s.tooLarge("a block")
	}
	decoders := &s.header.Codec.algorithm.Decoders
	decoder := decoders.Get()
	defer decoders.Put(decoder)
	// expand appends two buffers, each of at most the size given, and returns where the second starts.
	expand := func(first, firstSize, secondSize int) (second int, err error) {
		for i, size := range [2]int{firstSize, secondSize} {
			second = len(c.plain)
			buffer := c.buffers[first+2*i]
			if c.plain, err = decoder.Decode(c.plain, c.raw[buffer[0]:buffer[1]], size); err != nil {
				return 0, s.codecFault(err, errBlockLengths)
			}
		}
		return second, nil
	}

	const maxLengthSize = 5
	split, err := expand(0, maxLengthSize*c.blockRecords, maxLengthSize*c.blockRecords)
	if err != nil {
		return err
	}
	keySize, valueSize, err := s.locate(c, c.plain[:split], c.plain[split:])
	if err != nil {
		return err
	}
	c.plain = c.plain[:0]
	if split, err = expand(1, keySize, valueSize); err != nil {
		return err
	}
	if split != keySize || len(c.plain) != keySize+valueSize {
		return errBlockLengths
	}
	c.keys, c.values = c.plain[:split], c.plain[split:]
	return nil
}

// locate fills a block's spans from its lengths, and returns the size of its keys and of its values.
func (s *seqScanner) locate(c *seqChunk, keyLengths, valueLengths []byte) (keys, values int, err error) {
	if c.blockRecords > min(len(keyLengths), len(valueLengths)) {
		return 0, 0, errBlockLengths
	}
	c.spans = slices.Grow(c.spans, c.blockRecords)[:c.blockRecords]
	for i := range c.spans {
		key, keyVint := readVint(keyLengths)
		value, valueVint := readVint(valueLengths)
		keyLengths, valueLengths = keyLengths[keyVint:], valueLengths[valueVint:]
		switch {
		case keyVint == 0 || valueVint == 0 || key < 0 || value < 0:
			return 0, 0, errBlockLengths
		case uint64(key)+uint64(value) > uint64(s.maxRecord):
			return 0, 0, s.tooLarge("a record")
		}
		keyEnd, valueEnd := keys+int(key), values+int(value)
		if keyEnd+valueEnd > s.maxRecord+blockSlack {
			return 0, 0, s.tooLarge("a block")
		}
		c.spans[i] = recordSpan{uint32(keys), uint32(keyEnd), uint32(values), uint32(valueEnd)}
		keys, values = keyEnd, valueEnd
	}
	if len(keyLengths)+len(valueLengths) > 0 {
		return 0, 0, errBlockLengths
	}
	return keys, values, nil
}
