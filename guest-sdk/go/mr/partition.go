package mr

import (
	"reflect"

	"github.com/mrhost/mrhost/abi"
)

// Partitioner is made by [Partition].
type Partitioner interface {
	// start returns a function from an encoded key, with slack behind it, to its partition.
	start() func(key []byte) int
}

type partitionFunc[K any] func(K, int) int

// Partition makes a partitioner, which picks the reducer of each key that map emits, from 0.
//
// With `group_by`, pick sees only that many fields of a tuple key. K is then the tuple,
// whose other fields are zero, or with `group_by: 1` the type of the first field.
func Partition[K any](pick func(key K, reducers int) int) Partitioner { return partitionFunc[K](pick) }

func (pick partitionFunc[K]) start() func([]byte) int {
	slot, plan := new(record[K, absent]), mustPlan[K, absent]().key
	fields, reducers := current.task.GroupBy, current.task.Reducers
	d := decoder{fail: failRecord, shortTuples: fields > 0}
	kind := plan.typ.Kind()
	bare := fields == 1 && kind != reflect.Struct && plan.op != opSlice && plan.op != opArray
	var prefix []byte
	return func(key []byte) int {
		d.data, d.at, d.depth = key, 0, 0
		if fields > 0 {
			switch t, n, size := abi.Head(key); {
			case t != abi.Array || n == 0:
			case bare:
				d.at = size
			case int(n) > fields:
				// The decoder stops after the fields that the new head counts.
				prefix = append(abi.AppendArrayHead(prefix[:0], fields), key[size:len(key)+slack]...)
				d.data = prefix[:len(prefix)-slack]
			}
		}
		d.decode(plan, refTo(slot))
		return pick(slot.key, reducers)
	}
}
