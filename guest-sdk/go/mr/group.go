package mr

import (
	"iter"
	"math"

	"github.com/mrhost/mrhost/abi"
)

// Group streams the records that share a key, or with `group_by` its first fields.
// It can be read once, by Values or by Records, and only during the call it was passed to.
type Group[K, V any] struct {
	groupState
	keys   reader[K]
	values reader[V]
	first  K
	// nextPair is how a record starts that goes on with the group, if K is a pair: the mark, the pair's head and a
	// fixstr's type. For any other K, no record starts so.
	nextPair uint64
}

type groupState struct {
	// unread is true from the group's start until a loop over it begins.
	unread bool
}

func newGroup[K, V any]() *Group[K, V] {
	g := &Group[K, V]{keys: newReader[K](keyOf[K]()), values: newReader[V](valueOf[V]()), nextPair: math.MaxUint64}
	if g.keys.plan.isPair() {
		g.nextPair = abi.MarkSameGroup | pairHead<<8 | 0xa0<<16
	}
	return g
}

// Values yields the group's values, sorted by their full keys and then in input order.
func (g *Group[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		g.claim()
		for value := g.values.read(); yield(value); {
			next := in.peek()
			// The same key, then a positive fixint.
			if sizeOf[V]() == 8 && next&0x80ff == abi.MarkSameKey && g.values.op == opInt64 {
				in.at, value = in.at+2, cast[V](next>>8&0x7f)
				continue
			}
			if !g.goesOn(next & 0xff) {
				return
			}
			if in.at++; next&0xff != abi.MarkSameKey {
				g.keys.read()
			}
			value = g.values.read()
		}
	}
}

// Records is Values with each value's full key, which a secondary sort needs.
func (g *Group[K, V]) Records() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		g.claim()
		for key := g.first; yield(key, g.values.read()); {
			next := in.peek()
			// Within a group, only the number of a pair changes. But a Text may be edited, so each key gets its own bytes.
			if isText := sizeOf[K]()-8 == sizeOf[Text](); isTextSize(sizeOf[K]()-8) && next&0xe0ffff == g.nextPair && (!isText || opText < in.borrowBelow) {
				at := in.at + 3 + int(next>>16&0x1f)
				if word := refToBytes(in.data).load(at); startsWithUint(word) {
					if isText {
						*as[ref](refTo(&key)) = refToBytes(in.data).add(in.at + 3)
					}
					n, size := readUint(word)
					*lastWord(&key), in.at = n, at+size
					continue
				}
			}
			mark := next & 0xff
			if !g.goesOn(mark) {
				return
			}
			if in.at++; mark != abi.MarkSameKey {
				key = g.keys.read()
			}
		}
	}
}

// begin passes the mark of the group at in.at. The caller reads the key.
func (g *groupState) begin() {
	g.unread = true
	in.at++
}

func (g *groupState) claim() {
	if !g.unread {
		failSecondPass()
	}
	g.unread = false
}

//go:noinline
func failSecondPass() {
	failTask("a group's values can be read only once: keep what a second pass needs during the first")
}

// goesOn reports whether the group has another record, given the next mark. It may move to another frame.
func (g *groupState) goesOn(mark uint64) (more bool) {
	inline(func() {
		if more = mark < abi.MarkNewGroup; mark == endMark && in.open {
			in.continueGroup()
			more = true
		}
	})
	return more
}

// end moves past whatever the guest left unread.
func (g *groupState) end() {
	inline(func() {
		if g.unread || in.peek()&0xff != abi.MarkNewGroup {
			g.skipUnread()
		}
		cursor++
	})
}

func (g *groupState) skipUnread() {
	if g.unread {
		g.unread, in.at = false, in.skip(in.at)
	}
	if in.at = in.skipGroup(in.at); in.at == len(in.data) && in.open {
		current.host.Write([]byte{abi.FrameSkipGroup})
	}
}
