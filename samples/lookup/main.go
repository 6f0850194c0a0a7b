// Lookup is a map-side join: each task loads a table from a side file and needs no shuffle.
//
// Input: key<TAB>event lines. Side file "table": key<TAB>value lines; of equal keys the last counts.
// Output: key<TAB>event<TAB>value, with params.missing for a key that is not in the table.
package main

import "github.com/mrhost/mrhost/guest-sdk/go/mr"

type joined = mr.Emitter[mr.Text, mr.Pair[mr.Text, mr.Text]]

var (
	products *table
	missing  mr.Text
	misses   = mr.NewCounter("misses")
)

func load(*joined) (err error) {
	missing = mr.Text(mr.Param("missing", ""))
	products, err = readTable(mr.SideFile("table"))
	return err
}

func enrich(key, event mr.Text, out *joined) error {
	if len(key) == 0 && len(event) == 0 {
		return nil
	}
	value, found := products.get(key)
	if !found {
		value = missing
		misses.Add(1)
	}
	out.Emit(key, mr.PairOf(event, value))
	return nil
}

func main() { mr.Main(mr.Job{Map: mr.Map(enrich).Setup(load)}) }
