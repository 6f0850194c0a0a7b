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
		return original_mallocgc(size, typ, needzero)
	}
	noscan := typ == nil || !typ.Pointers()
	s := &stocks[classFor(size, noscan)]
	object := s.next
	if object == s.end {
		return restock(size, typ, noscan)
	}
	s.next += s.size
	// The spans of single pointers have their bits from the start.
	if !noscan && size > 8 {
		s.span.writeHeapBitsSmall(object, size, typ)
	}
	return unsafe.Pointer(object)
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
	// The span's cache of free objects has to be filled again at each multiple of 64, which is left to Go.
	count := min(uint16(sys.TrailingZeros64(^span.allocCache)), span.nelems-span.freeindex, 63-span.freeindex%64)
	start, bytes := span.base()+uintptr(span.freeindex)*span.elemsize, uintptr(count)*span.elemsize
	span.allocCache >>= count
	span.allocCount += count
	span.freeindex += count
	span.freeIndexForScan = span.freeindex
	if span.needzero != 0 {
		memclrNoHeapPointers(unsafe.Pointer(start), bytes)
	}
	if !noscan {
		cache.scanAlloc += bytes
	}
	stocks[class] = stock{start, start + bytes, span.elemsize, span}
	return object
}

//go:nosplit
func setGCPhase(x uint32) {
	clear(stocks[:classFor(maxStocked, true)+1])
	original_setGCPhase(x)
}

// releaseAll first hands back what is left of the stocks, so that ReadMemStats does not count it. It cannot if Go
// has since taken a later object of the same span, as it does for the smallest ones.
func (c *mcache) releaseAll() {
	for class, span := range c.alloc {
		if s := &stocks[class]; s.span == span && s.end == span.base()+uintptr(span.freeindex)*span.elemsize {
			left := uint16((s.end - s.next) / s.size)
			span.allocCache = span.allocCache<<left | (1<<left - 1)
			span.allocCount -= left
			span.freeindex -= left
			span.freeIndexForScan = span.freeindex
			*s = stock{}
		}
	}
	c.original_releaseAll()
}
