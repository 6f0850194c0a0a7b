// Partition counts words, and picks each word's reducer itself.
package main

import "github.com/mrhost/mrhost/guest-sdk/go/mr"

func split(_ mr.None, line mr.Text, out *mr.Emitter[mr.Text, int]) error {
	for word := range line.Fields() {
		out.Emit(word, 1)
	}
	return nil
}

func byInitial(word mr.Text, reducers int) int { return int(word[0]) % reducers }

func main() { mr.Main(mr.Job{Map: mr.Map(split), Partition: mr.Partition(byInitial), Stateless: true}) }
