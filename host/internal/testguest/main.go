// Testguest is the module that the engine's tests run. Each of its jobs shows one behaviour.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
)

// emitWords emits each word of a line, under the kind of key that a param picks, with a value that says where it was.
func emitWords(offset int64, line string, out *mr.Emitter[any, any]) error {
	for i, word := range strings.Fields(line) {
		var key, value any = word, fmt.Sprintf("%s:%d.%d,", mr.Task().File[len(mr.Task().File)-1:], offset, i)
		switch mr.Param("key", "") {
		case "int":
			key = len(word)*1000 - 3000 + int(word[0])
		case "tuple":
			key = []any{word[:1], len(word), word}
		}
		if mr.Param("value", "") == "int" {
			value = i
		}
		out.Emit(key, value)
	}
	return nil
}

// join depends on the order of its values.
func join(_ any, group *mr.Group[any, string]) (string, error) {
	var joined strings.Builder
	for value := range group.Values() {
		joined.WriteString(value)
	}
	return joined.String(), nil
}

func reduceByJoining(key any, group *mr.Group[any, string], out *mr.Emitter[any, string]) error {
	joined, err := join(key, group)
	out.Emit(key, joined)
	return err
}

var (
	seen  = mr.NewCounter("seen")
	extra = mr.NewOutput[string, int]("extra")
	hoard [][]byte
)

// obey does what a word says, after it has emitted it.
func obey(word string) error {
	switch word {
	case "error":
		return errors.New("told to fail")
	case "panic":
		panic("told to panic")
	case "exit":
		os.Exit(3)
	case "spin":
		for {
			seen.Add(0)
		}
	case "hoard":
		for {
			hoard = append(hoard, make([]byte, 1<<20))
		}
	case "chatter":
		for i := range 2000 {
			mr.Log(fmt.Sprint("log ", i))
		}
	case "print":
		fmt.Println("printed")
	case "counters":
		for i := range 2000 {
			mr.NewCounter(fmt.Sprint(i)).Add(1)
		}
	case "extra":
		extra.Emit(word, 1)
	}
	return nil
}

func obedientMap(_ mr.None, line string, out *mr.Emitter[string, int]) error {
	out.Emit(line, 1)
	for line == "flood" {
		out.Emit(line, 1)
	}
	seen.Add(1)
	return obey(line)
}

// obedientReduce reads at most as many values as a param allows.
func obedientReduce(key string, group *mr.Group[string, mr.None], out *mr.Emitter[string, int]) error {
	count, most := 0, mr.IntParam("most", -1)
	for range group.Values() {
		if count++; count == most {
			break
		}
	}
	out.Emit(key, count)
	return obey(key)
}

// stamps returns a mapper that emits the side file's lines in setup, and its count of records in finish.
func stamps() mr.Mapper {
	records := 0
	return mr.Map(func(mr.None, mr.None, *mr.Emitter[string, int]) error {
		records++
		return nil
	}).Setup(func(out *mr.Emitter[string, int]) error {
		lines := bufio.NewScanner(mr.SideFile("table"))
		for lines.Scan() {
			out.Emit(lines.Text(), mr.Task().Index)
		}
		return lines.Err()
	}).Finish(func(out *mr.Emitter[string, int]) error {
		out.Emit("records", records)
		return nil
	})
}

// halve halves each value, and counts what remains.
func halve(key string, value int, out *mr.Emitter[string, int]) error {
	out.Emit(key, value/2)
	if mr.BoolParam("trace", false) {
		extra.Emit(key, value)
	}
	mr.NewCounter("left").Add(value / 2)
	mr.NewCounter("before").AddFloat(mr.Previous("left"))
	return nil
}

func main() {
	byLength := mr.Partition(func(key any, reducers int) int { return len(fmt.Sprint(key)) % reducers })
	mr.Main(
		mr.Job{
			Name: "words", Stateless: true,
			Map: mr.Map(emitWords), Combine: mr.Combine(join), Partition: byLength, Reduce: mr.Reduce(reduceByJoining),
		},
		mr.Job{Name: "map", Map: mr.Map(obedientMap)},
		mr.Job{Name: "named", Map: mr.Map(obedientMap), Outputs: []mr.Output{extra}},
		mr.Job{Name: "reduce", Reduce: mr.Reduce(obedientReduce)},
		mr.Job{Name: "rogue", Map: mr.Map(rogue)},
		mr.Job{Name: "stamps", Map: stamps()},
		mr.Job{Name: "halve", Map: mr.Map(halve)},
		mr.Job{Name: "trace", Map: mr.Map(halve), Outputs: []mr.Output{extra}},
		mr.Job{Name: "astray", Partition: mr.Partition(func(string, int) int { return mr.IntParam("to", 0) })},
	)
}
