// Regexp counts the words that a regular expression finds.
package main

import (
	"regexp"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

var words = regexp.MustCompile(`\w+`)

func split(_ int64, line string, out *mr.Emitter[string, int]) error {
	for _, word := range words.FindAllString(line, -1) {
		out.Emit(word, 1)
	}
	return nil
}

func main() { mr.Main(mr.Job{Map: mr.Map(split), Stateless: true}) }
