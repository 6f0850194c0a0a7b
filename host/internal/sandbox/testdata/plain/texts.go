package plain

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

var joined string

// SplitAndJoin gives a checksum of what the routines that are replaced in guests make of texts of every size and alignment.
func SplitAndJoin() uint32 {
	sum, random := crc32.NewIEEE(), rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{"a ", "abcdefghijklmnopqrstuvwxyz, ", "\x00\x08\t\n\v\f\r\x0e\x1f !,a\x7f", "a ,\x85\x89\x8d\xa0\xc2\xff"} {
		letters := make([]byte, 3*4096)
		for i := range letters {
			letters[i] = alphabet[random.IntN(len(alphabet))]
		}
		all := string(letters)
		some := func(size int) string { return all[random.IntN(len(all)-size):][:size] }
		for i := range 2000 {
			text := some(i % 200)
			fmt.Fprintf(sum, "%q %q", strings.Fields(text), strings.Split(text, some(1)))
			for field := range mr.Text(text).Fields() {
				fmt.Fprintf(sum, "%q", field)
			}
			// One result is on the heap, and the other on the stack.
			before := joined
			joined = some(i%20) + some(random.IntN(3)) + some(random.IntN(20))
			local := some(random.IntN(20)) + some(i%20)
			fmt.Fprint(sum, before, joined, strings.Clone(local))
		}
	}
	return sum.Sum32()
}
