package runtime

import (
	"internal/runtime/gc"
	"internal/runtime/sys"
	"unsafe"
)

// A guest has one thread, so small objects can come from a stock: neighbours that were taken from their span, and
// cleared, all at once. Nothing points at them yet, so a collection would free them, and each one ends all stocks.
type stock struct {
	next, end, size uintptr
	span            *mspan
	// marked, if set, is a type whose pointer bits are already in the span's bitmap for all objects of the stock.
	marked *_type
}

// Go packs three or more smaller objects into 16 bytes, and gives larger ones a header.
const minStocked, maxStocked = 6, gc.MinSizeForMallocHeader

// stocks has one for each span class.
var stocks [1 << 8]stock

// classFor gives the span class of a size that is stocked.
func classFor(size uintptr, noscan bool) spanClass {
	return makeSpanClass(gc.SizeToSizeClass8[uint8((size+7)/8)&0x7f], noscan)
}

//go:nosplit
func mallocgc(size uintptr, typ *_type, needzero bool) unsafe.Pointer {
	if size-minStocked > maxStocked-minStocked {
		return mallocUnstocked(size, typ, needzero)
	}
	noscan := typ == nil || !typ.Pointers()
	s := &stocks[classFor(size, noscan)]
	if s.next == s.end {
		return restock(size, typ, noscan)
	}
	object := s.take()
	// The spans of single pointers have their bits from the start.
	if !noscan && size > 8 && typ != s.marked {
		s.span.writeHeapBitsSmall(object, size, typ)
	}
	return unsafe.Pointer(object)
}

// mallocUnstocked leaves the object to Go. The 16 bytes that Go packs the smallest ones into come from the stock, so
// that a stock always ends where its span's free objects begin.
func mallocUnstocked(size uintptr, typ *_type, needzero bool) unsafe.Pointer {
	if s := &stocks[tinySpanClass]; size-1 < minStocked-1 && s.next != s.end {
		if c := getMCache(getg().m); c.tiny == 0 || alignUp(c.tinyoffset, size&-size)+size > maxTinySize {
			c.tiny, c.tinyoffset = s.take(), 0
			// The span counts the first object of the 16 bytes, and Go is about to count it too.
			c.tinyAllocs--
		}
	}
	return original_mallocgc(size, typ, needzero)
}

func (s *stock) take() (object uintptr) {
	object, s.next = s.next, s.next+s.size
	return object
}

// restock allocates one object from its span, and stocks the free ones that follow it.
func restock(size uintptr, typ *_type, noscan bool) (object unsafe.Pointer) {
	switch {
	case gcphase != _GCoff || MemProfileRate != 0:
		return original_mallocgc(size, typ, true)
	case noscan:
		object, _ = mallocgcSmallNoscan(size, typ, true)
	default:
		object, _ = mallocgcSmallScanNoHeader(size, typ)
	}
	class, cache := classFor(size, noscan), getMCache(getg().m)
	span := cache.alloc[class]
	// Meanwhile a collection may have begun, or have ended and taken the span.
	if gcphase != _GCoff || span == &emptymspan {
		return object
	}
	count := span.nelems - span.freeindex
	// If the counts are equal, all later objects are free. Otherwise allocCache says which are, up to a multiple of 64.
	if span.allocCount != span.freeindex {
		count = min(count, uint16(sys.TrailingZeros64(^span.allocCache)), 63-span.freeindex%64)
	}
	start, bytes := span.base()+uintptr(span.freeindex)*span.elemsize, uintptr(count)*span.elemsize
	span.allocCache >>= count
	span.allocCount += count
	span.freeindex += count
	span.freeIndexForScan = span.freeindex
	if span.needzero != 0 {
		memclrNoHeapPointers(unsafe.Pointer(start), bytes)
	}
	s := &stocks[class]
	*s = stock{next: start, end: start + bytes, size: span.elemsize, span: span}
	if !noscan {
		cache.scanAlloc += bytes
		s.markAll(typ)
	}
	return object
}

// markAll sets the pointer bits of all objects at once, if they repeat in each word of the bitmap, as those of strings do.
// An object that is smaller than its class then has such bits past its end, which is harmless, as those words stay zero.
func (s *stock) markAll(typ *_type) {
	words := typ.Size_ / 8
	if s.size == 8 || words&(words-1) != 0 || s.size&(typ.Size_-1) != 0 {
		return
	}
	pattern := readUintptr(getGCMask(typ))
	for ; words < 64; words *= 2 {
		pattern |= pattern << words
	}
	bitmap, _ := spanHeapBitsRange(s.span.base(), pageSize, s.size)
	for bit, end := (s.next-s.span.base())/8, (s.end-s.span.base())/8; bit < end; bit = bit&^63 + 64 {
		mask := ^uintptr(0) << (bit % 64)
		if end-bit&^63 < 64 {
			mask &= 1<<(end%64) - 1
		}
		word := (*uintptr)(unsafe.Pointer(bitmap + bit/64*8))
		*word = *word&^mask | pattern&mask
	}
	s.marked = typ
}

//go:nosplit
func setGCPhase(x uint32) {
	clear(stocks[:classFor(maxStocked, true)+1])
	original_setGCPhase(x)
}

// releaseAll first hands back what is left of the stocks, so that ReadMemStats does not count it.
func (c *mcache) releaseAll() {
	for class, span := range c.alloc {
		if s := &stocks[class]; s.span == span && s.next < s.end && s.end == span.base()+uintptr(span.freeindex)*span.elemsize {
			left := uint16((s.end - s.next) / s.size)
			span.allocCount -= left
			span.freeindex -= left
			span.freeIndexForScan = span.freeindex
			span.refillAllocCache(span.freeindex / 64 * 8)
			span.allocCache >>= span.freeindex % 64
			*s = stock{}
		}
	}
	c.original_releaseAll()
}
