// Everyday counts words as most Go programmers first would: a string for each line, and strings.Fields.
package main

import (
	"strings"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

func split(_ int64, line string, out *mr.Emitter[string, int]) error {
	for _, word := range strings.Fields(line) {
		out.Emit(word, 1)
	}
	return nil
}

func main() { mr.Main(mr.Job{Map: mr.Map(split)}) }
