package mr

// flatRecord describes a record whose key and fields are text, 64-bit numbers and times that lie end to end. It is
// small, so a block of records is read in one call, without loading a step for each item. In wasm every load is checked.
//
//	None, struct{ Customer string; Cents int64 }:  kinds 0o21, head 92, keyless, bare
type flatRecord struct {
	// kinds has three bits for each item, the first one lowest. It is 0 if the record is not flat.
	kinds uint64
	// head is the first byte of the value's array, if the value is a row.
	head uint64
	// keyless is true if the record starts with an unwanted key, and bare if the head follows that. kinds then leaves those out.
	keyless, bare bool
}

const (
	flatString = 1 + iota
	flatInt
	flatFloat
	flatText
	flatTime
	flatNone
	flatHead
)

var flatKinds = [...]uint64{opText: flatText, opString: flatString, opInt64: flatInt, opFloat64: flatFloat, opTime: flatTime, opNone: flatNone}

// newFlatRecord takes the chains of a key and of the value that lies at valueAt in a record of size bytes.
func newFlatRecord(key, value *step, valueAt, size int) (flat flatRecord) {
	shift, filled := 0, 0
	for i, s := range []*step{key, value} {
		for ; s != nil; s, shift = s.next, shift+3 {
			switch {
			case shift >= 63 || sizeOf[string]() != 16 || int(s.op) >= len(flatKinds):
				return flatRecord{}
			case s == value && s.op == opStruct && len(s.literal) == 1 && s.literal[0]&0xf0 == 0x90:
				flat.kinds, flat.head = flat.kinds|flatHead<<shift, uint64(s.literal[0])
			case flatKinds[s.op] != 0 && i*valueAt+s.offset == filled:
				flat.kinds, filled = flat.kinds|flatKinds[s.op]<<shift, filled+int(s.typ.Size())
			default:
				return flatRecord{}
			}
		}
	}
	if filled != size {
		return flatRecord{}
	}
	if flat.kinds&7 == flatNone && flat.kinds > 7 {
		flat.kinds, flat.keyless = flat.kinds>>3, true
	}
	if flat.keyless && flat.kinds&7 == flatHead {
		flat.kinds, flat.bare = flat.kinds>>3, true
	}
	return flat
}

// blockSize is the most records that are read at a time.
const blockSize = 64

// blockReader reads a mapper's records in blocks, where they are flat.
type blockReader[K, V any] struct {
	flatRecord
	// records has one to spare, so that the end of a block is still inside it.
	records [blockSize + 1]record[K, V]
	// misses counts the blocks in a row that were empty.
	misses int
}

func newBlockReader[K, V any](key, value *step) *blockReader[K, V] {
	b := new(blockReader[K, V])
	first := &b.records[0]
	b.flatRecord = newFlatRecord(key, value, refTo(&first.value).distanceFrom(refTo(first)), int(sizeOf[record[K, V]]()))
	return b
}

// read returns the next records of the frame, up to the first that has a value in a less common form.
func (b *blockReader[K, V]) read() []record[K, V] {
	const maxMisses = 64
	if in.borrowBelow != borrowAll {
		return nil
	}
	start := refToBytes(in.data)
	from, last, to := start.add(in.at), start.add(len(in.data)), refTo(&b.records[0])
	var end ref
	var count int
	if b.isLine() {
		end, count = b.fillLines(from, last, to)
	}
	if count == 0 {
		end, count = b.fill(from, last, to)
	}
	in.at, b.misses = end.distanceFrom(start), b.misses+1
	if count > 0 {
		b.misses = 0
	} else if b.misses == maxMisses {
		b.kinds = 0
	}
	return b.records[:count]
}

// fill reads records from before end while their values have the commonest forms. It returns where it stopped.
// It makes no call, so its variables stay in registers.
//
//go:nosplit
func (f *flatRecord) fill(from, end, to ref) (stop ref, count int) {
	for ; count < blockSize && from.distanceFrom(end) < 0; count++ {
		stop = from
		if f.keyless {
			// Most keys are offsets of 32 bits. A branch that is predicted lets the next load start at once.
			if word := from.load(0); word&0xff == 0xce {
				from = from.add(5)
			} else if size := scalarSize(word); size != 0 {
				from = from.add(size)
			} else {
				return stop, count
			}
			if f.bare {
				if from.load(0)&0xff != f.head {
					return stop, count
				}
				from = from.add(1)
			}
		}
		for kinds := f.kinds; kinds != 0; kinds >>= 3 {
			word := from.load(0)
			switch kind := kinds & 7; {
			case kind == flatText && startsWithStr(word):
				head, size := readStrHead(word)
				to.pointAtFrame(from.add(head), size)
				*as[int](to.add(16)) = size
				from, to = from.add(head+size), to.add(24)
			case kind == flatInt && startsWithFixint(word):
				*as[uint64](to) = word & 0x7f
				from, to = from.add(1), to.add(8)
			case kind == flatInt && startsWithUint(word):
				n, size := readUint(word)
				*as[uint64](to) = n
				from, to = from.add(size), to.add(8)
			case kind == flatString && startsWithStr(word):
				head, size := readStrHead(word)
				to.pointAtFrame(from.add(head), size)
				from, to = from.add(head+size), to.add(16)
			case kind == flatNone && scalarSize(word) != 0:
				from = from.add(scalarSize(word))
			case kind == flatHead && word&0xff == f.head:
				from = from.add(1)
			case kind == flatFloat && word&0xff == 0xcb, kind == flatInt && word&0x80ff == 0xcf:
				*as[uint64](to) = swap32(word>>8)<<32 | swap32(from.load(5))
				from, to = from.add(9), to.add(8)
			case kind == flatTime && word == knownDay.head && from.load(4) == knownDay.tail && from.load(13)>>56 == 'Z':
				second, ok := secondOfDay(from.load(12))
				if !ok {
					return stop, count
				}
				as[timeWords](to)[1] = knownDay.midnight + second // nothing ever sets the other words
				from, to = from.add(1+wholeSecondsSize), to.add(24)
			default:
				return stop, count
			}
		}
	}
	return from, count
}

// isLine reports whether the record is what most mappers take: a text, with or without its offset.
func (f *flatRecord) isLine() bool {
	return f.keyless && (f.kinds == flatText || f.kinds == flatString) && !f.bare ||
		!f.keyless && (f.kinds == flatText<<3|flatInt || f.kinds == flatString<<3|flatInt)
}

// fillLines is fill for such records, while their offsets have 32 bits.
//
//go:nosplit
func (f *flatRecord) fillLines(from, end, to ref) (stop ref, count int) {
	kinds := f.kinds
	for ; count < blockSize && from.distanceFrom(end) < 0; count++ {
		word := from.load(0)
		if word&0xff != 0xce || !startsWithStr(word>>40) {
			break
		}
		if kinds&7 == flatInt {
			*as[uint64](to), to = swap32(word>>8), to.add(8)
		}
		head, size := readStrHead(word >> 40)
		to.pointAtFrame(from.add(5+head), size)
		if from, to = from.add(5+head+size), to.add(16); kinds == flatText || kinds>>3 == flatText {
			*as[int](to), to = size, to.add(8)
		}
	}
	return from, count
}
