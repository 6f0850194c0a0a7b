// Invertedindex lists the documents that each word appears in.
//
// Input: document<TAB>text lines; a document's lines are adjacent.
// Output: word<TAB>document,document,... in input order. A long list goes on in further lines.
package main

import (
	"bytes"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// longestList bounds a line, and with it the memory that a word such as "the" takes.
const longestList = 64 << 10

type postings = mr.Emitter[mr.Text, mr.Text]

func post(document, text mr.Text, out *postings) error {
	for word := range text.Fields() {
		out.Emit(word, document)
	}
	return nil
}

// list is reused from one word to the next.
var list mr.Text

// Values arrive in input order, so repeats of a document are adjacent.
func gather(word mr.Text, documents *mr.Group[mr.Text, mr.Text], out *postings) error {
	list = list[:0]
	var last mr.Text
	for document := range documents.Values() {
		switch {
		case len(list) == 0:
		case bytes.Equal(document, last):
			continue
		case len(list) >= longestList:
			out.Emit(word, list)
			list = list[:0]
		default:
			list = append(list, ',')
		}
		list = append(list, document...)
		last = list[len(list)-len(document):]
	}
	out.Emit(word, list)
	return nil
}

func main() { mr.Main(mr.Job{Map: mr.Map(post), Reduce: mr.Reduce(gather), Stateless: true}) }
