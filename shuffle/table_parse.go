package shuffle

import (
	"hash/maphash"
	"math"

	"github.com/mrhost/mrhost/abi"
)

// progress is how far one batch of records has come.
type progress struct {
	// at is the next record's place in the data, and parsed is the number of records before it.
	at, parsed int
	// If sums is set, the assembly has tried to add the first summed probes to their slots.
	// Those that it could not add are now the first left ones.
	sums         bool
	summed, left int //nolint:unused // the assembly reads them
}

// parse reads as many records as probes can hold from the front of data. It returns the probes that are not yet in the table.
func (t *table) parse(data []byte, probes []probe) ([]probe, progress, error) {
	t.keys = t.keys[:0]
	p := progress{sums: useAssembly && t.buffer.Fold == Sum && t.buffer.Combiner == nil}
	for {
		if useAssembly {
			parseAndSum(t, data, probes, &p)
		} else {
			var count int
			count, p.at = t.parseShort(data, p.at, probes[p.parsed:])
			p.parsed += count
		}
		if p.parsed == len(probes) || p.at == len(data) {
			break
		}
		next := &probes[p.parsed]
		size, err := t.parseKey(next, data[p.at:])
		if err != nil {
			return nil, p, err
		}
		p.at += size
		if size = valueSize(data[p.at:]); size == 0 {
			return nil, p, abi.ErrMalformed
		}
		next.hash, next.value, next.size = t.home(&next.key), uint32(p.at), uint32(size)
		p.at += size
		p.parsed++
	}
	if p.sums {
		return probes[:p.left], p, nil
	}
	return probes[:p.parsed], p, nil
}

// numberSizes gives the size of the msgpack number that starts with each byte, or 0.
var numberSizes = func() (sizes [256]uint8) {
	for first := range sizes {
		if t, _, size := abi.Head([]byte{byte(first), 8: 0}); t.IsNumber() {
			sizes[first] = uint8(size)
		}
	}
	return sizes
}()

// longestShort is the size of the longest record that parseShort takes.
const longestShort = 16 + 9

// parseShort takes records for as long as their value is a number, and their key is a str or one of numberKeys
// that fits a slot along with its partition.
func (t *table) parseShort(data []byte, at int, probes []probe) (count, end int) {
	for i := range probes {
		if at+longestShort > len(data) {
			return i, at
		}
		record := (*[longestShort]byte)(data[at : at+longestShort])
		size := int(record[0]-0xa0) + 1
		if size > 16 {
			size = int(t.numberKeys[record[0]])
		}
		if size > 0 && t.partitions > 0 {
			if size == 16 || int(record[size]) >= t.partitions {
				return i, at
			}
			size++
		}
		valueSize := 1
		if record[size] >= 0x80 {
			valueSize = int(numberSizes[record[size]])
		}
		if size == 0 || valueSize == 0 {
			return i, at
		}
		k0, k1 := window(record[:], size)
		p := &probes[i]
		p.key[0], p.key[1], p.hash, p.value, p.size = k0, k1, mix(k0, k1, &t.seeds), uint32(at+size), uint32(valueSize)
		at += size + valueSize
	}
	return len(probes), at
}

// parseKey sets the key of p from the front of data, and returns the bytes it took.
func (t *table) parseKey(p *probe, data []byte) (int, error) {
	start := len(t.keys)
	if size := plainKeySize(data); size > 0 && !t.buffer.given {
		if size <= 16 {
			p.key[0], p.key[1] = window(data, size)
		} else {
			t.keys, p.key = append(t.keys, data[:size]...), t.longKey(data[:size], start)
		}
		return size, nil
	}
	keys, size, err := appendShortest(t.keys, data, true)
	if err != nil {
		return 0, badKey(data, err)
	}
	if t.buffer.given {
		partition, n, err := t.buffer.givenPartition(data[size:])
		if err != nil {
			return 0, badKey(data, err)
		}
		keys, size = abi.AppendInt(keys, int64(partition)), size+n
	}
	if n := len(keys) - start; n <= 16 {
		keys = append(keys, make([]byte, 16)...)
		p.key[0], p.key[1] = window(keys[start:], n)
		keys = keys[:start]
	} else {
		p.key = t.longKey(keys[start:], start)
	}
	t.keys = keys
	return size, nil
}

// longKey is the probe's key for one that will lie at start in t.keys.
func (t *table) longKey(key []byte, start int) [2]uint64 {
	return [2]uint64{longKey<<56 | maphash.Bytes(t.seed, key)>>8, signBit | span(start, len(key))}
}

// plainKeySize gives the size of a key of short strs and unsigned ints that appendShortest would only copy, and 0 for
// most others. At least 16 bytes can be loaded from such a key's start.
func plainKeySize(data []byte) int {
	fields, at := 1, 0
	if data[0]&0xf0 == 0x90 {
		fields, at = int(data[0]&0x0f), 1
	}
	for range fields {
		if at+16 > len(data) {
			return 0
		}
		switch head := (*[16]byte)(data[at:]); {
		case head[0]&0xe0 == 0xa0:
			at += 1 + int(head[0]&0x1f)
		case head[0] < 0x80:
			at++
		case head[0] == 0xcc && head[1] >= 0x80:
			at += 2
		case head[0] == 0xcd && head[1] != 0:
			at += 3
		case head[0] == 0xce && head[1]|head[2] != 0:
			at += 5
		case head[0] == 0xd9 && head[1] >= 32:
			at += 2 + int(head[1])
		default:
			return 0
		}
	}
	if max(at, 16) > len(data) {
		return 0
	}
	return at
}

// appendShortest appends the one encoding that all equal keys share, and returns the key's size in src.
func appendShortest(dst, src []byte, outermost bool) ([]byte, int, error) {
	t, n, size := abi.Head(src)
	switch {
	case t == abi.Str:
		return abi.AppendStr(dst, src[size:size+int(n)]), size + int(n), nil
	case t == abi.Bin:
		return abi.AppendBin(dst, src[size:size+int(n)]), size + int(n), nil
	case t == abi.Int:
		return abi.AppendInt(dst, int64(n)), size, nil
	case t == abi.Float32 || t == abi.Float64:
		return abi.AppendFloat64(dst, math.Float64frombits(floatBits(abi.FloatValue(t, n)))), size, nil
	case t == abi.Nil || t == abi.Bool || t == abi.Uint:
		return append(dst, src[:size]...), size, nil
	case t == abi.Ext:
		d, size, err := parseDecimal(src)
		return d.appendShortest(dst), size, err
	case t == abi.Invalid:
		return dst, 0, abi.ErrMalformed
	case t != abi.Array || !outermost:
		return dst, 0, unorderable(t)
	}
	dst = abi.AppendArrayHead(dst, int(n))
	for range n {
		var field int
		var err error
		if dst, field, err = appendShortest(dst, src[size:], false); err != nil {
			return dst, 0, err
		}
		size += field
	}
	return dst, size, nil
}
