package mr

import "github.com/mrhost/mrhost/abi"

// Counter is a named total. The host adds up those of all tasks and reports them.
type Counter struct {
	tally
	name string
	// kept is the tally at the last checkpoint.
	kept tally
}

type tally struct {
	whole    int64
	fraction float64
}

var (
	counters       []*Counter
	countersByName = map[string]*Counter{}
)

// NewCounter returns the counter of that name, the same one each time.
// Keep it in a package variable to spare the lookup.
func NewCounter(name string) *Counter {
	c := countersByName[name]
	if c == nil {
		c = &Counter{name: name}
		counters, countersByName[name] = append(counters, c), c
	}
	return c
}

// Add adds an integer.
func (c *Counter) Add(n int) { c.whole += int64(n) }

// AddFloat adds a float, which makes the total one.
func (c *Counter) AddFloat(x float64) { c.fraction += x }

func resetCounters() {
	for _, c := range counters {
		c.tally = tally{}
	}
}

func sendCounters() {
	for _, c := range counters {
		if c.tally == (tally{}) {
			continue
		}
		total := abi.Number{Int: c.whole}
		if c.fraction != 0 {
			total = total.Plus(abi.Number{Float: c.fraction, IsFloat: true})
		}
		current.host.Write(abi.AppendNumber(abi.AppendStr([]byte{abi.FrameCounters}, c.name), total))
	}
}
