// Structs counts words, with a struct for each one's value.
package main

import "github.com/mrhost/mrhost/guest-sdk/go/mr"

type use struct {
	Count      int
	FirstPlace int64
}

func split(offset int64, line mr.Text, out *mr.Emitter[mr.Text, use]) error {
	for word := range line.Fields() {
		out.Emit(word, use{1, offset})
	}
	return nil
}

func total(word mr.Text, uses *mr.Group[mr.Text, use], out *mr.Emitter[mr.Text, int]) error {
	count := 0
	for use := range uses.Values() {
		count += use.Count
	}
	out.Emit(word, count)
	return nil
}

func main() { mr.Main(mr.Job{Map: mr.Map(split), Reduce: mr.Reduce(total), Stateless: true}) }
