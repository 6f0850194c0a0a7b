package plain

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"runtime"
	"strings"
	"time"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// Checksums sum up the results of the routines that are replaced in guests, on inputs that reach all their cases.
var Checksums = map[string]func() uint32{"split-and-join": splitAndJoin, "layouts": parseAndFormat, "allocate": allocate, "keep-pieces": keepPieces}

var joined string

func splitAndJoin() uint32 {
	sum, random := crc32.NewIEEE(), rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{"a ", "abcdefghijklmnopqrstuvwxyz, ", "\x00\x08\t\n\v\f\r\x0e\x1f !,a\x7f", "a ,\x85\x89\x8d\xa0\xc2\xff"} {
		letters := make([]byte, 3*4096)
		for i := range letters {
			letters[i] = alphabet[random.IntN(len(alphabet))]
		}
		all := string(letters)
		some := func(size int) string { return all[random.IntN(len(all)-size):][:size] }
		for i := range 2000 {
			text := some(i % 200 * (1 + i%4))
			fmt.Fprintf(sum, "%q %q", strings.Fields(text), strings.Split(text, some(1)))
			for field := range mr.Text(text).Fields() {
				fmt.Fprintf(sum, "%q", field)
			}
			// One result is on the heap, and the other on the stack.
			before := joined
			joined = some(i%20) + some(random.IntN(3)) + some(random.IntN(20))
			local := some(random.IntN(20)) + some(i%20)
			fmt.Fprint(sum, before, joined, strings.Clone(local), local+some(1)+some(i%4)+some(3))
		}
	}
	return sum.Sum32()
}

func parseAndFormat() uint32 {
	sum, random := crc32.NewIEEE(), rand.New(rand.NewPCG(1, 2))
	const damage = "0123456789 +-:.,jJZ"
	for _, layout := range []string{
		time.DateTime, time.DateOnly, time.TimeOnly, time.RFC1123Z, time.RFC3339, "", "02/Jan/2006:15:04:05 -0700", "20060102150405",
		"2006-01-02T15:04:05-07:00", "Jan  02 _2006 ", "05.01 15", "05,2006", "01 Jan", "02 02", "-0700 -07:00", "15:04:05.000", "Janet 15h-0700",
	} {
		for range 2000 {
			zone := time.FixedZone("", (random.IntN(240_000)-120_000)*random.IntN(5))
			at := time.Unix(random.Int64N(400e9)-80e9, 0).In(zone)
			value := at.AppendFormat([]byte("."), layout)[1:]
			if len(value) > 0 && random.IntN(2) == 0 {
				value[random.IntN(len(value))] = damage[random.IntN(len(damage))]
			}
			back, err := time.ParseInLocation(layout, string(value), []*time.Location{time.UTC, zone}[random.IntN(2)])
			fmt.Fprintln(sum, value, back, back.Location() == zone, back.Location() == time.UTC, err)
		}
	}
	return sum.Sum32()
}

// allocate keeps some objects of each small size through many collections, so that their spans are full of holes.
// Each must start as zeros, and hold on to what it points at.
func allocate() uint32 {
	sum, random := crc32.NewIEEE(), rand.New(rand.NewPCG(1, 2))
	kept := make([][]*[]byte, 1000)
	for i := range 60_000 {
		list := make([]*[]byte, 1+random.IntN(1<<random.IntN(8)))
		for j := range list {
			if list[j] != nil {
				panic("a new list is not clear")
			}
			if j < 3 || j == len(list)-1 {
				data := make([]byte, 1+random.IntN(1<<random.IntN(11)))
				sum.Write(data)
				for k := range data {
					data[k] = byte(i + k)
				}
				list[j] = &data
			}
		}
		place := &kept[random.IntN(1+random.IntN(len(kept)))]
		for _, data := range *place {
			if data != nil {
				sum.Write(*data)
			}
		}
		if *place = list; i%2500 == 0 {
			runtime.GC()
		}
	}
	return sum.Sum32()
}

// keepPieces keeps lists of strings through many collections, which alone hold on to their texts. Lists of other
// types share their spans, and new bytes, which must be zeros, follow the strings that were joined.
func keepPieces() uint32 {
	type sized struct {
		size int
		text *string
	}
	sum, random := crc32.NewIEEE(), rand.New(rand.NewPCG(1, 2))
	lists, others := make([][]string, 500), make([][]sized, 500)
	var stats runtime.MemStats
	for i := range 60_000 {
		at := random.IntN(1 + random.IntN(len(lists)))
		fmt.Fprint(sum, lists[at])
		for _, other := range others[at] {
			fmt.Fprint(sum, other.size, *other.text)
		}
		text := strings.Repeat(fmt.Sprint(i, " "), 1+random.IntN(1<<random.IntN(6)))
		if lists[at] = strings.Fields(text); i%3 == 0 {
			lists[at] = strings.Split(text, " ")
		}
		others[at] = make([]sized, random.IntN(1<<random.IntN(5)))
		for j := range others[at] {
			pair := text[:1+j%2] + "/" + text[:min(len(text), 1+j)]
			others[at][j], lists[at][len(lists[at])-1] = sized{len(pair), &pair}, pair
			sum.Write(make([]byte, len(pair)))
		}
		if i%2500 == 0 {
			runtime.GC()
		} else if i%700 == 0 {
			runtime.ReadMemStats(&stats)
		}
	}
	return sum.Sum32()
}
