// Join is a reduce-side full outer join of customers with their orders.
//
// Input tagged customers: id<TAB>name lines. Input tagged orders: a SequenceFile of
// (Text customer id, Text item). Output: id<TAB>name<TAB>item, with a missing side empty.
package main

import "github.com/mrhost/mrhost/guest-sdk/go/mr"

// The side sorts an id's customers before its orders, so that the orders can stream.
const (
	customerSide = iota
	orderSide
)

type key struct {
	ID   mr.Text
	Side int
}

type row = mr.Pair[string, mr.Text]

func from(side int) mr.Mapper {
	return mr.Map(func(id, value mr.Text, out *mr.Emitter[key, mr.Text]) error {
		if len(id) > 0 || len(value) > 0 {
			out.Emit(key{id, side}, value)
		}
		return nil
	})
}

// names is reused from one id to the next.
var names []string

func join(first key, group *mr.Group[key, mr.Text], out *mr.Emitter[mr.Text, row]) error {
	names = names[:0]
	if first.Side == orderSide {
		names = append(names, "")
	}
	ordered := false
	for key, value := range group.Records() {
		if key.Side == customerSide {
			names = append(names, value.String())
			continue
		}
		ordered = true
		for _, name := range names {
			out.Emit(first.ID, mr.PairOf(name, value))
		}
	}
	if !ordered {
		for _, name := range names {
			out.Emit(first.ID, row{First: name})
		}
	}
	return nil
}

func main() {
	mr.Main(mr.Job{
		Maps:      map[string]mr.Mapper{"customers": from(customerSide), "orders": from(orderSide)},
		Reduce:    mr.Reduce(join),
		Stateless: true,
	})
}
