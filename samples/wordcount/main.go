// Wordcount counts the words of a text.
//
// Input: lines of words, divided by ASCII white space. Output: word<TAB>count.
package main

import "github.com/mrhost/mrhost/guest-sdk/go/mr"

// The config sums the ones with the host's built-in combine and reduce.
var job = mr.Job{Map: mr.Map(split), Stateless: true}

func split(_ mr.None, line mr.Text, out *mr.Emitter[mr.Text, int]) error {
	for word := range line.Fields() {
		out.Emit(word, 1)
	}
	return nil
}

func main() { mr.Main(job) }
