package mr

// reader reads the input's keys, or its values.
type reader[T any] struct {
	op   op
	plan *step
	slot T
}

func newReader[T any](of subject) reader[T] {
	var p planner
	plan := p.plan(of)
	if p.err != nil {
		failTask(p.err.Error())
	}
	return reader[T]{op: plan.op, plan: plan}
}

// read returns the next value. Text, small integers and None take no call.
func (r *reader[T]) read() (value T) {
	inline(func() {
		at := in.at
		from := refToBytes(in.data).add(at)
		word := from.load(0)
		// The sizes are constants, so at most one of these cases is compiled.
		switch {
		case sizeOf[T]() == 0 && r.op == opNone:
			if size := scalarSize(word); size != 0 {
				in.at = at + size
				return
			}
		case sizeOf[T]() == 8 && r.op == opInt64:
			if startsWithFixint(word) {
				in.at, value = at+1, cast[T](word&0x7f)
				return
			}
			if startsWithUint(word) {
				n, size := readUint(word)
				in.at, value = at+size, cast[T](n)
				return
			}
		case (sizeOf[T]() == sizeOf[Text]() || sizeOf[T]() == sizeOf[string]()) && r.op <= opString && startsWithStr(word):
			head, size := readStrHead(word)
			in.at = at + head + size
			if text := from.add(head).bytes(size); sizeOf[T]() == sizeOf[Text]() {
				value = cast[T](text)
			} else {
				value = cast[T](string(text))
			}
			return
		}
		in.decode(r.plan, refTo(&r.slot))
		value = r.slot
	})
	return value
}
