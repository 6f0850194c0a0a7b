package task

import (
	"context"
	"sync"
)

// turns lets several instances map one split while their results keep the order of their input.
// Each frame of input comes with a ticket, and results take effect in the order of the tickets.
type turns struct {
	ctx context.Context
	// feeding guards the feed and last, which is closed when the newest ticket's turn is over.
	feeding sync.Mutex
	last    chan struct{}
}

// turn is one instance's place in the order.
type turn struct {
	*turns
	member int
	// The turn starts when before is closed, and closes over when it ends.
	before, over chan struct{}
	// held are the frames that wait for the turn, and sizes their lengths.
	held  []byte
	sizes []int
}

// maxHeld is how far an instance may run ahead of its turn.
const maxHeld = 1 << 20

func newTurns(ctx context.Context) *turns {
	t := &turns{ctx: ctx, last: make(chan struct{})}
	close(t.last)
	return t
}

// join adds an instance, with a ticket for its setup. All must join before any runs.
func (t *turns) join(member int) *turn {
	joined := &turn{turns: t, member: member}
	joined.takeTicket()
	return joined
}

func (t *turn) takeTicket() {
	t.before, t.over = t.last, make(chan struct{})
	t.last = t.over
}

// offer applies frame now if it is this instance's turn, and otherwise holds it.
func (t *turn) offer(frame []byte, apply func([]byte) error) error {
	select {
	case <-t.before:
	default:
		if len(t.held)+len(frame)+8*len(t.sizes) <= maxHeld {
			t.held, t.sizes = append(t.held, frame...), append(t.sizes, len(frame))
			return nil
		}
	}
	if err := t.await(apply); err != nil {
		return err
	}
	return apply(frame)
}

// await waits for the turn and applies what was held.
func (t *turn) await(apply func([]byte) error) error {
	select {
	case <-t.before:
	case <-t.ctx.Done():
		return t.ctx.Err()
	}
	held, sizes := t.held, t.sizes
	t.held, t.sizes = held[:0], sizes[:0]
	for _, size := range sizes {
		if err := apply(held[:size]); err != nil {
			return err
		}
		held = held[size:]
	}
	return nil
}

// pass ends the turn.
func (t *turn) pass(apply func([]byte) error) error {
	err := t.await(apply)
	if err == nil {
		close(t.over)
	}
	return err
}

// next ends the turn, then reads more input under a new ticket.
func (t *turn) next(apply func([]byte) error, read func() error) error {
	if err := t.pass(apply); err != nil {
		return err
	}
	t.feeding.Lock()
	defer t.feeding.Unlock()
	t.takeTicket()
	return read()
}
