// Json counts the words in the messages of a log, whose lines it parses with encoding/json.
package main

import (
	"encoding/json"
	"strings"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

type event struct {
	ID      int64
	Level   string
	Took    float64
	Message string
}

func split(_ int64, line []byte, out *mr.Emitter[string, int]) error {
	var e event
	if err := json.Unmarshal(line, &e); err != nil {
		return err
	}
	for word := range strings.FieldsSeq(e.Message) {
		out.Emit(word, 1)
	}
	return nil
}

func main() { mr.Main(mr.Job{Map: mr.Map(split), Stateless: true}) }
