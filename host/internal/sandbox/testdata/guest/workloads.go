package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// workloads are what mappers that nobody tuned do with a line.
var workloads = map[string]func(line []byte) int{
	"bytes": func(line []byte) (words int) {
		start := 0
		for i, c := range line {
			if c == ' ' || c == '\t' {
				words += i - start
				start = i + 1
			}
		}
		return words
	},
	"calls": func(line []byte) (words int) {
		emitted = emitted[:0]
		for start, i := 0, 0; i < len(line); i++ {
			if line[i] == ' ' {
				emit(line[start:i], 1)
				start = i + 1
			}
		}
		return len(emitted)
	},
	"fields": func(line []byte) int { return len(strings.Fields(string(line))) },
	"map": func(line []byte) int {
		for word := range strings.SplitSeq(string(line), " ") {
			counts[word]++
		}
		return len(counts)
	},
	"sort": func(line []byte) int {
		words := strings.Split(string(line), " ")
		slices.Sort(words)
		return len(words[0])
	},
	"regexp": func(line []byte) int { return len(pattern.FindSubmatch(line[:len(line)/4])) },
	"json": func(line []byte) int {
		var event struct {
			User string
			Time int
		}
		if err := json.Unmarshal(fmt.Appendf(nil, `{"user": %q, "time": %d}`, line[:12], len(line)), &event); err != nil {
			panic(err)
		}
		return event.Time + len(event.User)
	},
}

var (
	emitted []byte
	counts  = map[string]int{}
	pattern = regexp.MustCompile(`([a-f]+)\s+(\w+q)`)
)

//go:noinline
func emit(key []byte, value byte) {
	emitted = append(append(append(emitted, byte(len(key))), key...), value)
}

// Each workload is a command that takes frames of lines, each line after its length.
func init() {
	for name, work := range workloads {
		commands[name] = func() {
			total := 0
			for frame := read(); len(frame) > 0; frame = read() {
				for ; len(frame) > 0; frame = frame[1+frame[0]:] {
					total += work(frame[1 : 1+frame[0]])
				}
			}
			say(total)
		}
	}
}
