package ordered

import "testing"

func TestOrderSurvivesWorkThatEndsBackwards(t *testing.T) {
	secondDone := make(chan struct{})
	q := New(2, func(item int) {
		if item == 1 {
			<-secondDone
		} else {
			close(secondDone)
		}
	})
	q.Push(1)
	q.Push(2)
	if first, second := q.Pop(), q.Pop(); first != 1 || second != 2 || q.Len() != 0 {
		t.Errorf("popped %d and %d, leaving %d", first, second, q.Len())
	}
}
