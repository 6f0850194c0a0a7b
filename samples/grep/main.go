// Grep keeps the lines that match a regular expression, in a job with no reduce.
//
// Input: lines of text. Output: those that match params.pattern.
package main

import (
	"regexp"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

type lines = mr.Emitter[mr.None, mr.Text]

var (
	pattern *regexp.Regexp
	matches = mr.NewCounter("matches")
)

func compile(*lines) (err error) {
	pattern, err = regexp.Compile(mr.Param("pattern", ""))
	return err
}

func filter(_ mr.None, line mr.Text, out *lines) error {
	if pattern.Match(line) {
		matches.Add(1)
		out.Emit(mr.None{}, line)
	}
	return nil
}

func main() { mr.Main(mr.Job{Map: mr.Map(filter).Setup(compile), Stateless: true}) }
