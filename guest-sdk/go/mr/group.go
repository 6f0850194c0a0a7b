package mr

import (
	"iter"

	"github.com/mrhost/mrhost/abi"
)

// Group streams the records that share a key, or with `group_by` its first fields.
// It can be read once, by Values or by Records, and only during the call it was passed to.
type Group[K, V any] struct {
	groupState
	slot record[K, V]
}

type groupState struct {
	plan  recordPlan
	place ref
	// unread is true from the group's start until a loop over it begins.
	unread bool
	// spans says that the group began in an earlier frame.
	spans bool
	// wordValues says that the value is a 64-bit integer.
	wordValues bool
}

func newGroup[K, V any]() *Group[K, V] {
	g := new(Group[K, V])
	g.plan, g.place = mustPlan[K, V](), refTo(&g.slot)
	g.wordValues = g.plan.value.isWord()
	return g
}

// Values yields the group's values, sorted by their full keys and then in input order.
func (g *Group[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		g.claim()
		for value := g.slot.value; yield(value); {
			next := in.peek()
			// The same key, then a positive fixint.
			if sizeOf[V]() == 8 && next&0x80ff == abi.MarkSameKey && g.wordValues {
				in.at += 2
				value = cast[V](next >> 8 & 0x7f)
				continue
			}
			if !g.advance(next&0xff, g.plan.valueAfterKey) {
				return
			}
			value = g.slot.value
		}
	}
}

// Records is Values with each value's full key, which a secondary sort needs.
func (g *Group[K, V]) Records() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		g.claim()
		for yield(g.slot.key, g.slot.value) && g.advance(in.peek()&0xff, g.plan.both) {
		}
	}
}

func (g *groupState) claim() {
	if !g.unread {
		failSecondPass()
	}
	g.unread = false
}

//go:noinline
func failSecondPass() {
	failTask("a group's values can be read only once: copy what a second pass needs during the first")
}

// begin decodes the first record of the group at in.at.
func (g *groupState) begin() {
	g.unread, g.spans = true, false
	in.at++
	in.decode(g.plan.both, g.place)
}

// advance decodes the record behind mark, with the plan keyed if it has a key. It is false at the group's end.
func (g *groupState) advance(mark uint64, keyed *step) (more bool) {
	inline(func() {
		if mark == abi.MarkSameKey {
			keyed = g.plan.value
		}
		if more = mark < abi.MarkNewGroup || mark == endMark && g.crossFrame(); more {
			in.at++
			in.decode(keyed, g.place)
		}
	})
	return more
}

func (g *groupState) crossFrame() bool {
	if !in.open {
		return false
	}
	in.continueGroup(!g.spans)
	g.spans = true
	return true
}

// end moves past whatever the guest left unread.
func (g *groupState) end() {
	inline(func() {
		g.unread = false
		if in.peek()&0xff != abi.MarkNewGroup {
			skipUnread()
		}
		cursor++
	})
}

func skipUnread() {
	if in.at = in.skipGroup(in.at); in.at == len(in.data) && in.open {
		current.host.Write([]byte{abi.FrameSkipGroup})
	}
}
