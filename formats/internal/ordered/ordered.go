// Package ordered works on items on several cores and hands them back in their first order.
package ordered

// Queue holds the items in progress. One goroutine drives it; none runs once it is empty.
type Queue[T any] struct {
	work    func(T)
	slots   chan struct{} // nil when the work is done by the caller
	pending []task[T]
}

type task[T any] struct {
	item T
	done chan struct{}
}

// New makes a queue that runs work on at most workers items at once.
// With fewer than two workers, Push does the work itself.
func New[T any](workers int, work func(T)) *Queue[T] {
	q := &Queue[T]{work: work}
	if workers > 1 {
		q.slots = make(chan struct{}, workers)
	}
	return q
}

// Len gives the number of items pushed and not yet popped.
func (q *Queue[T]) Len() int { return len(q.pending) }

// Full reports whether the workers have enough to do, so that Pop should come before Push.
func (q *Queue[T]) Full() bool { return len(q.pending) >= max(1, 2*cap(q.slots)) }

// Push starts the work on item.
func (q *Queue[T]) Push(item T) {
	done := make(chan struct{})
	q.pending = append(q.pending, task[T]{item, done})
	if q.slots == nil {
		q.work(item)
		close(done)
		return
	}
	go func() {
		q.slots <- struct{}{}
		q.work(item)
		<-q.slots
		close(done)
	}()
}

// Pop waits for the oldest item and returns it. The queue must not be empty.
func (q *Queue[T]) Pop() T {
	oldest := q.pending[0]
	q.pending[0] = task[T]{}
	q.pending = q.pending[1:]
	<-oldest.done
	return oldest.item
}
