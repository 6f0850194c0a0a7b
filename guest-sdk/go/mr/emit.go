package mr

import (
	"strconv"

	"github.com/mrhost/mrhost/abi"
)

// Emitter takes the records that a function produces.
type Emitter[K, V any] struct {
	stream
	slot record[K, V]
}

// Emit writes a record. The key and value are copied at once, so the caller may reuse them.
func (e *Emitter[K, V]) Emit(key K, value V) {
	inline(func() {
		// The sizes are constants, so this block exists only where it can apply, and in one of its two forms.
		if paired := sizeOf[V]() == 0; isTextSize(sizeOf[K]()+sizeOf[V]()-8) && (paired || sizeOf[V]() == 8) {
			text, number, at := cast[span](key), uint64(0), e.size
			if paired {
				number = lastWordOf(key)
			} else {
				number = cast[uint64](value)
			}
			if at < e.shortLimit && isShort(text, number) {
				to := refToBytes(e.buffer).add(at)
				word, size := writeNatural(number)
				if paired {
					to.storeByte(pairHead)
					to, word, size = to.add(1), word|msgpackNil<<(8*size&63), size+2
				}
				e.size = at + text.size + 1 + size
				to.copyBehind(byte(0xa0+text.size), text.start)
				to.add(text.size + 1).store(word)
				return
			}
			if !paired && at < e.pickedLimit && isShort(text, number) {
				e.emitPicked(text.start, text.size, number)
				return
			}
		}
		e.slot.key, e.slot.value = key, value
		if e.size < e.limit {
			e.last = e.size
			if rest := e.encodeCommon(e.plan.both, e.place); rest != nil {
				e.encode(rest, e.place)
			}
		} else {
			e.emitSlowly()
		}
	})
}

// isShort reports whether a text and a number can be written with a few wide moves.
func isShort(text span, number uint64) bool {
	return uint(text.size-1) < 16 && number>>32 == 0 && text.start.withinPage(16)
}

func (e *Emitter[K, V]) open(head []byte, partitioner Partitioner) {
	plan, err := planFor[K, V](planner{})
	if err != nil {
		failTask(err.Error())
	}
	e.plan, e.place, e.partition, e.picker = plan, refTo(&e.slot), nil, textPicker{}
	if partitioner != nil {
		e.partition, e.picker = partitioner.start(), partitioner.forText()
	}
	e.stream.open(head)
}

// Output is a named output, made by [NewOutput].
type Output interface {
	declareOutput() abi.Stream
	openOutput()
}

// NewOutput returns an emitter for the output of that name under `outputs:` in the config.
// Each job that emits to it lists it in [Job.Outputs].
func NewOutput[K, V any](name string) *Emitter[K, V] {
	link[K, V, K, V]()
	return &Emitter[K, V]{stream: stream{name: name}}
}

func (e *Emitter[K, V]) declareOutput() abi.Stream {
	return declareStream(e.name, keyOf[K](), valueOf[V]())
}
func (e *Emitter[K, V]) openOutput() { e.open(emitHead(e.name), nil) }

func emitHead(output string) []byte { return abi.AppendStr([]byte{abi.FrameEmit}, output) }

// stream gathers records into frames that all start with the same head.
type stream struct {
	encoder
	// Emit encodes in line while size is below limit, and copies a short record, whose integer has up to
	// 32 bits, while it is below shortLimit, or along with its partition below pickedLimit. Each is 0 where that way is barred.
	limit, shortLimit, pickedLimit int
	plan                           recordPlan
	place                          ref
	name                           string
	partition                      func(key []byte) int
	picker                         textPicker
	// These are places in the buffer: the head's end, where a frame counts as full,
	// the start of the last record that may be large, and the last checkpoint.
	head, full, last, kept int
}

func (s *stream) open(head []byte) {
	s.full = abi.BatchSize
	if most := current.task.MaxFrame; most > 0 {
		s.full = min(s.full, most/2)
	}
	s.encoder = encoder{fail: failRecord}
	s.reserve(s.full + 2*slack)
	s.put(head)
	s.head, s.last, s.limit, s.shortLimit, s.pickedLimit = s.size, 0, 0, 0, 0
	if s.partition == nil {
		s.limit = s.full
		if s.plan.short {
			s.shortLimit = s.full
		}
	} else if s.plan.short && s.picker.reducers > 0 {
		s.pickedLimit = s.full
	}
	current.streams = append(current.streams, s)
}

func (s *stream) close() { s.encoder, s.limit, s.shortLimit, s.pickedLimit = encoder{}, 0, 0, 0 }

func (s *stream) emitSlowly() {
	if s.buffer == nil {
		running()
		failTask("cannot emit to the output " + strconv.Quote(s.name) + ": list it in the job's Outputs, and emit only from map or reduce")
	}
	if s.size >= s.full {
		s.flush()
	}
	s.last = s.size
	if s.partition == nil {
		s.encode(s.plan.both, s.place)
		return
	}
	s.encode(s.plan.key, s.place)
	s.size = len(abi.AppendInt(s.reserve(0), int64(s.partition(s.buffer[s.last:s.size]))))
	s.encode(s.plan.value, s.place)
}

func (s *stream) flush() {
	if s.size == s.head {
		return
	}
	current.rejectable = false
	if most := current.task.MaxFrame; most > 0 && s.size > most && s.last > s.head {
		// The last record may fit a frame of its own.
		current.host.Write(s.buffer[:s.last])
		s.size = s.head + copy(s.buffer[s.head:], s.buffer[s.last:s.size])
	}
	current.host.Write(s.buffer[:s.size])
	s.size, s.last = s.head, 0
}

func flushStreams() {
	// A failure that the guest's own code recovered from may have left half a record.
	check(current.failure)
	current.rejectable = false
	for _, s := range current.streams {
		s.flush()
	}
}
