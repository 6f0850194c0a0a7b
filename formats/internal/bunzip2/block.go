package bunzip2

import "slices"

const (
	maxTables     = 6
	symbolsPerRun = 50 // how many symbols one selector covers
)

// block undoes a block's Huffman, move-to-front and Burrows-Wheeler stages.
type block struct {
	tables    [maxTables]huffman
	selectors []uint8
	// links holds a byte of the last column and, above it, the index of the next.
	links []uint32
	// content is still run-length encoded.
	content []byte
}

// read takes what follows a block's checksum.
func (k *block) read(b *bitReader, maxSize int) bool {
	randomised, origin := b.read(1) == 1, b.read(24)
	var alphabet [256]byte
	used := 0
	for high, ranges := 0, b.read(16); high < 16; high++ {
		if ranges&(0x8000>>high) == 0 {
			continue
		}
		for low, members := 0, b.read(16); low < 16; low++ {
			if members&(0x8000>>low) != 0 {
				alphabet[used] = byte(high<<4 | low)
				used++
			}
		}
	}
	if used == 0 || !k.readTables(b, used+2) || !k.readSymbols(b, &alphabet, used+1, maxSize) || origin >= len(k.links) {
		return false
	}
	k.unsort(origin)
	if randomised {
		for i, at := 1, randomGaps[0]-2; at < len(k.content); i++ {
			k.content[at] ^= 1
			at += randomGaps[i%len(randomGaps)]
		}
	}
	return true
}

func (k *block) readTables(b *bitReader, symbols int) bool {
	tables := b.read(3)
	if tables < 2 || tables > maxTables {
		return false
	}
	k.selectors = k.selectors[:0]
	recent := [maxTables]uint8{0, 1, 2, 3, 4, 5}
	for range b.read(15) {
		rank := 0
		for b.read(1) == 1 {
			if rank++; rank == tables {
				return false
			}
		}
		k.selectors = append(k.selectors, moveToFront(recent[:], rank))
	}
	var lengths [maxSymbols]uint8
	for table := range tables {
		length := b.read(5)
		for symbol := range symbols {
			for b.read(1) == 1 {
				length += 1 - 2*b.read(1)
			}
			if length < 1 || length > maxCodeLength {
				return false
			}
			lengths[symbol] = uint8(length)
		}
		if !k.tables[table].build(lengths[:symbols]) {
			return false
		}
	}
	return true
}

func moveToFront(recent []byte, rank int) byte {
	c := recent[rank]
	copy(recent[1:rank+1], recent)
	recent[0] = c
	return c
}

// readSymbols fills links with the last column. Symbols 0 and 1 are the digits of a run of the
// most recent byte, and any other but end is one more than a byte's rank.
func (k *block) readSymbols(b *bitReader, recent *[256]byte, end, maxSize int) bool {
	column, run, digit := k.links[:0], 0, 1
	for _, selector := range k.selectors {
		for range symbolsPerRun {
			symbol := k.tables[selector].decode(b)
			if symbol < 0 || len(column)+run > maxSize {
				return false
			}
			if symbol < 2 {
				run, digit = run+digit<<symbol, digit<<1
				continue
			}
			for digit = 1; run > 0; run-- {
				column = append(column, uint32(recent[0]))
			}
			if symbol == end {
				k.links = column
				return true
			}
			column = append(column, uint32(moveToFront(recent[:], symbol-1)))
		}
	}
	return false
}

func (k *block) unsort(origin int) {
	links := k.links
	var starts [256]uint32
	for _, link := range links {
		starts[byte(link)]++
	}
	var sum uint32
	for c, count := range starts {
		starts[c], sum = sum, sum+count
	}
	for i := range links {
		c := byte(links[i])
		links[starts[c]] |= uint32(i) << 8
		starts[c]++
	}
	content := slices.Grow(k.content[:0], len(links))[:len(links)]
	link := links[origin]
	for i := range content {
		link = links[link>>8]
		content[i] = byte(link)
	}
	k.content = content
}
