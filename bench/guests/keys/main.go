// Keys gives each line a key of another type, made from the ten digits it starts with and in their order.
package main

import "github.com/mrhost/mrhost/guest-sdk/go/mr"

func job[K any](name string, key func(digits mr.Text, n int64) K) mr.Job {
	return mr.Job{Name: name, Stateless: true, Map: mr.Map(func(_ mr.None, line mr.Text, out *mr.Emitter[K, mr.Text]) error {
		digits, _, _ := line.Cut('\t')
		n, err := digits.ParseInt()
		if err == nil {
			out.Emit(key(digits, n), line)
		}
		return err
	})}
}

func main() {
	mr.Main(
		job("int", func(_ mr.Text, n int64) int64 { return n - 5e9 }),
		job("float", func(_ mr.Text, n int64) float64 { return float64(n-5e9) / 7 }),
		job("tuple", func(digits mr.Text, n int64) mr.Pair[mr.Text, int64] { return mr.PairOf(digits[:4], n%1e6) }),
	)
}
