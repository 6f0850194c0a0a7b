// Ownreduce counts words with its own combine and reduce, in place of the host's built-ins.
package main

import "github.com/mrhost/mrhost/guest-sdk/go/mr"

func split(_ mr.None, line mr.Text, out *mr.Emitter[mr.Text, int]) error {
	for word := range line.Fields() {
		out.Emit(word, 1)
	}
	return nil
}

func sum(_ mr.Text, counts *mr.Group[mr.Text, int]) (total int, err error) {
	for count := range counts.Values() {
		total += count
	}
	return total, nil
}

func report(word mr.Text, counts *mr.Group[mr.Text, int], out *mr.Emitter[mr.Text, int]) error {
	total, err := sum(word, counts)
	out.Emit(word, total)
	return err
}

func main() {
	mr.Main(mr.Job{Map: mr.Map(split), Combine: mr.Combine(sum), Reduce: mr.Reduce(report), Stateless: true})
}
