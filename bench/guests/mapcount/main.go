// Mapcount counts words in a Go map, and emits the counts when its split ends.
package main

import (
	"strings"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

var counts = map[string]int{}

func count(_ int64, line string, _ *mr.Emitter[string, int]) error {
	for word := range strings.FieldsSeq(line) {
		counts[word]++
	}
	return nil
}

func flush(out *mr.Emitter[string, int]) error {
	for word, n := range counts {
		out.Emit(word, n)
	}
	return nil
}

func main() { mr.Main(mr.Job{Map: mr.Map(count).Finish(flush)}) }
