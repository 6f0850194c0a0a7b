package mr

import (
	"reflect"

	"github.com/mrhost/mrhost/abi"
)

// checkpoint notes the state to go back to if the record or group at in.at is rejected.
func checkpoint() {
	for _, s := range current.streams {
		// Making room now saves a flush within the record, after which it could not be undone.
		if s.size > s.full/2 {
			s.flush()
		}
		s.kept = s.size
	}
	for _, c := range counters {
		c.kept = c.tally
	}
	in.start, current.rejectable = in.at, true
}

// rejecting runs the rest of a frame. It is false if it stopped early to reject a record.
func rejecting(restOfFrame func()) (finished bool) {
	defer func() {
		rejectable := current.rejectable
		current.rejectable = false
		if finished || !rejectable {
			return
		}
		if end, whole := in.currentEnd(); whole {
			reject(recover(), end)
		}
	}()
	restOfFrame()
	return true
}

func reject(cause any, end int) {
	message := "panic: " + describePanic(cause)
	if current.failure != nil {
		message, current.failure = current.failure.Error(), nil
	}
	for _, s := range current.streams {
		s.size, s.depth = s.kept, 0
	}
	for _, c := range counters {
		c.tally = c.kept
	}
	frame := abi.AppendUint([]byte{abi.FrameReject}, uint64(cursor))
	current.host.Write(abi.AppendStr(frame, clip(message)))
	in.at, in.depth = end, 0
	cursor++
}

func describePanic(cause any) string {
	switch cause := cause.(type) {
	case error:
		return cause.Error()
	case string:
		return cause
	default:
		return reflect.ValueOf(cause).String()
	}
}
