package mrtest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/big"
	"slices"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// shuffle combines a map task's records and adds each to its partition.
func (r *run) shuffle(task int, records []record, parts [][]record) (err error) {
	for i, each := range records {
		if !validKey(each.key) {
			return fmt.Errorf("the key %s cannot be sorted: a key is nil, a bool, a number, text, bytes or a tuple of those", show(each.key))
		}
		if r.job.Partition == nil {
			hash := crc32.ChecksumIEEE(slices.Concat(groupFields(each.key, r.config.GroupBy)...))
			records[i].partition = int(hash % uint32(len(parts)))
		} else if each.partition < 0 || each.partition >= len(parts) {
			return fmt.Errorf("the partitioner gave %d for the key %s, with %d reducers", each.partition, show(each.key), len(parts))
		}
	}
	// Two passes over short runs make a combiner meet its own results, and leave reduce work to do.
	for pass := 0; pass < 2 && r.job.Combine != nil; pass++ {
		if records, err = r.combine(task, records); err != nil {
			return err
		}
	}
	for _, each := range records {
		parts[each.partition] = append(parts[each.partition], each)
	}
	return nil
}

func (r *run) combine(task int, records []record) ([]record, error) {
	var runs [][]record
	for _, group := range r.group(records, 0) {
		runs = slices.AppendSeq(runs, slices.Chunk(group, 2))
	}
	combined, err := r.runTask(abi.Task{Function: abi.FunctionCombine, Index: task}, groupFrames(runs))
	for i := range combined {
		combined[i].key, combined[i].partition = runs[i][0].key, runs[i][0].partition
	}
	return combined, err
}

// group sorts records and divides them by the first fields of their keys, or by the whole key if that is 0.
func (r *run) group(records []record, fields int) (groups [][]record) {
	slices.SortStableFunc(records, func(a, b record) int { return compare(a.key, b.key, r.config.Descending) })
	for i, each := range records {
		if i == 0 || !slices.EqualFunc(groupFields(each.key, fields), groupFields(records[i-1].key, fields), bytes.Equal) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], each)
	}
	return groups
}

func groupFields(key []byte, count int) [][]byte {
	if count == 0 {
		return [][]byte{key}
	}
	all := fields(key)
	return all[:min(count, len(all))]
}

// fields returns the fields of a tuple. Any other key is its own one field.
func fields(key []byte) (all [][]byte) {
	if t, _, _ := abi.Head(key); t != abi.Array {
		return [][]byte{key}
	}
	d := abi.Decoder{Data: key}
	for range d.Items() {
		all = append(all, d.Raw())
	}
	return all
}

func validKey(key []byte) bool {
	t, _, _ := abi.Head(key)
	if t == abi.Array {
		return !slices.ContainsFunc(fields(key), func(field []byte) bool { return !validKey(field) })
	}
	return t < abi.Array
}

// compare orders keys as mrhost does. Descending numbers the fields that sort downward, from 1.
func compare(a, b []byte, descending []int) int {
	ta, na, headA := abi.Head(a)
	tb, nb, headB := abi.Head(b)
	var order int
	switch {
	case ta.IsNumber() && tb.IsNumber():
		order = compareNumbers(ta, na, tb, nb)
	case ta != tb:
		order = cmp.Compare(ta, tb)
	case ta == abi.Bool:
		order = cmp.Compare(na, nb)
	case ta == abi.Array:
		field := 0
		return slices.CompareFunc(fields(a), fields(b), func(a, b []byte) int {
			field++
			return direction(descending, field) * compare(a, b, nil)
		})
	default:
		order = bytes.Compare(a[headA:], b[headB:])
	}
	return direction(descending, 1) * order
}

func direction(descending []int, field int) int {
	if slices.Contains(descending, field) {
		return -1
	}
	return 1
}

// compareNumbers orders by exact value, then ints before floats and -0 before 0. NaN is last.
func compareNumbers(ta abi.Type, a uint64, tb abi.Type, b uint64) int {
	x, y := abi.FloatValue(ta, a), abi.FloatValue(tb, b)
	if math.IsNaN(x) || math.IsNaN(y) {
		return -cmp.Compare(x, y)
	}
	isFloat := func(t abi.Type) int { return int(t / abi.Float32) }
	return cmp.Or(exact(ta, a).Cmp(exact(tb, b)), isFloat(ta)-isFloat(tb), cmp.Compare(math.Copysign(1, x), math.Copysign(1, y)))
}

func exact(t abi.Type, n uint64) *big.Float {
	switch t {
	case abi.Int:
		return new(big.Float).SetInt64(int64(n))
	case abi.Uint:
		return new(big.Float).SetUint64(n)
	default:
		return big.NewFloat(abi.FloatValue(t, n))
	}
}

func reduceBuiltIn(name string, groups [][]record) (reduced []record, err error) {
	byValue := func(a, b record) int { return compare(a.value, b.value, nil) }
	for _, group := range groups {
		result := group[0]
		switch name {
		case "first":
		case "count":
			result.value = abi.AppendInt(nil, int64(len(group)))
		case "min":
			result.value = slices.MinFunc(group, byValue).value
		case "max":
			result.value = slices.MaxFunc(group, byValue).value
		case "sum":
			var sum abi.Number
			for _, each := range group {
				d := abi.Decoder{Data: each.value}
				if sum = sum.Plus(d.Number()); d.Err != nil {
					return nil, fmt.Errorf("cannot sum the values of the key %s: %w", show(each.key), d.Err)
				}
			}
			result.value = abi.AppendNumber(nil, sum)
		default:
			return nil, errors.New("Config.Reduce must be sum, min, max, count or first")
		}
		reduced = append(reduced, result)
	}
	return reduced, nil
}

// show prints an encoded key that the SDK wrote.
func show(key []byte) string {
	decoded, _, _ := mr.DecodeRecord[any, mr.None](abi.AppendNil(slices.Clip(key)))
	return fmt.Sprintf("%#v", decoded)
}
