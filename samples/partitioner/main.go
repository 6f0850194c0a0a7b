// Partitioner totals each day's sales, and gives each quarter of the year a part file of its own.
//
// Input: YYYY-MM-DD<TAB>cents lines. Output: YYYY-MM-DD<TAB>total cents.
package main

import (
	"errors"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

type sales = mr.Emitter[mr.Text, int64]

// month returns a date's month, from 1 to 12, or 0 if it has none.
func month(date mr.Text) int {
	if len(date) == len("YYYY-MM-DD") {
		if month, err := date[5:7].ParseInt(); err == nil && month >= 1 && month <= 12 {
			return int(month)
		}
	}
	return 0
}

func parse(_ mr.None, line mr.Text, out *sales) error {
	if len(line) == 0 {
		return nil
	}
	date, amount, _ := line.Cut('\t')
	if month(date) == 0 {
		return errors.New("the line does not start with a date of the form YYYY-MM-DD")
	}
	cents, err := amount.ParseInt()
	if err != nil {
		return err
	}
	out.Emit(date, cents)
	return nil
}

// bySeason deals the months out in runs: 4 reducers get a quarter each, 12 a month each.
func bySeason(date mr.Text, reducers int) int { return (month(date) - 1) * reducers / 12 }

func total(date mr.Text, amounts *mr.Group[mr.Text, int64], out *sales) error {
	var sum int64
	for cents := range amounts.Values() {
		sum += cents
	}
	out.Emit(date, sum)
	return nil
}

func main() {
	mr.Main(mr.Job{Map: mr.Map(parse), Partition: mr.Partition(bySeason), Reduce: mr.Reduce(total), Stateless: true})
}
