// Pagerank ranks the pages of a graph, in a pipeline whose middle step repeats until the ranks settle.
//
// Input: from<TAB>to lines of integer page ids; lines that start with # are comments.
// Output: id<TAB>rank, by id. The ranks add up to 1.
package main

import (
	"math"
	"strconv"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// page is what one round hands the next. Until the last step, ranks are scaled to average 1.
type page struct {
	Rank  float64
	Links []int64
}

type pages = mr.Emitter[int64, page]

// Counters carry what no single task can know to the next round.
var (
	pageCount = mr.NewCounter("pages")
	// dangling is the rank of the pages without links, which all pages share.
	dangling = mr.NewCounter("dangling")
	// delta is how far the ranks moved in all. The config stops the rounds when it is small.
	delta = mr.NewCounter("delta")
)

func emitPage(id int64, p page, out *pages) {
	pageCount.Add(1)
	if len(p.Links) == 0 {
		dangling.AddFloat(p.Rank)
	}
	out.Emit(id, p)
}

// noLink says only that a page exists.
const noLink = math.MinInt64

func parseLink(_ mr.None, line mr.Text, out *mr.Emitter[int64, int64]) error {
	if len(line) == 0 || line[0] == '#' {
		return nil
	}
	source, target, _ := line.Cut('\t')
	from, err := source.ParseInt()
	if err != nil {
		return err
	}
	to, err := target.ParseInt()
	if err != nil {
		return err
	}
	out.Emit(from, to)
	out.Emit(to, noLink)
	return nil
}

func gatherLinks(id int64, targets *mr.Group[int64, int64], out *pages) error {
	p := page{Rank: 1}
	for to := range targets.Values() {
		if to != noLink {
			p.Links = append(p.Links, to)
		}
	}
	emitPage(id, p, out)
	return nil
}

// message is a share of a neighbour's rank, or the page itself.
type message struct {
	Share float64 `msgpack:",tuple"`
	Page  *page
}

func spread(id int64, p page, out *mr.Emitter[int64, message]) error {
	out.Emit(id, message{Page: &p})
	for _, to := range p.Links {
		out.Emit(to, message{Share: p.Rank / float64(len(p.Links))})
	}
	return nil
}

var damping, total, shared float64

func startRound(*pages) error {
	damping, total = mr.FloatParam("damping", 0.85), mr.Previous("pages")
	shared = mr.Previous("dangling") / total
	return nil
}

func collect(id int64, messages *mr.Group[int64, message], out *pages) error {
	var old page
	received := shared
	for m := range messages.Values() {
		if received += m.Share; m.Page != nil {
			old = *m.Page
		}
	}
	rank := 1 - damping + damping*received
	delta.AddFloat(math.Abs(rank-old.Rank) / total)
	emitPage(id, page{rank, old.Links}, out)
	return nil
}

func report(id int64, p page, out *mr.Emitter[int64, string]) error {
	out.Emit(id, strconv.FormatFloat(p.Rank/mr.Previous("pages"), 'g', 6, 64))
	return nil
}

func main() {
	mr.Main(
		mr.Job{Name: "load", Map: mr.Map(parseLink), Reduce: mr.Reduce(gatherLinks), Stateless: true},
		mr.Job{Name: "rank", Map: mr.Map(spread), Reduce: mr.Reduce(collect).Setup(startRound), Stateless: true},
		mr.Job{Name: "report", Map: mr.Map(report), Stateless: true},
	)
}
