// Average finds each weather station's mean temperature, with a combiner that is not its reducer.
//
// Input: station<TAB>degrees lines, such as "Oslo\t-3.5". Output: station<TAB>mean.
package main

import "github.com/mrhost/mrhost/guest-sdk/go/mr"

// A mean of means is not the mean, so sums and counts travel until the last step.
type readings struct {
	Sum   float64
	Count int
}

var job = mr.Job{Map: mr.Map(parse), Combine: mr.Combine(merge), Reduce: mr.Reduce(divide), Stateless: true}

func parse(_ mr.None, line mr.Text, out *mr.Emitter[mr.Text, readings]) error {
	if len(line) == 0 {
		return nil
	}
	station, reading, _ := line.Cut('\t')
	degrees, err := reading.ParseFloat()
	if err != nil {
		return err
	}
	out.Emit(station, readings{Sum: degrees, Count: 1})
	return nil
}

func merge(_ mr.Text, group *mr.Group[mr.Text, readings]) (total readings, err error) {
	for some := range group.Values() {
		total.Sum += some.Sum
		total.Count += some.Count
	}
	return total, nil
}

func divide(station mr.Text, group *mr.Group[mr.Text, readings], out *mr.Emitter[mr.Text, float64]) error {
	total, err := merge(station, group)
	if err != nil {
		return err
	}
	out.Emit(station, total.Sum/float64(total.Count))
	return nil
}

func main() { mr.Main(job) }
