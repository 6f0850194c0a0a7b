package main

import "github.com/mrhost/mrhost/host/internal/sandbox/testdata/plain"

// Each workload is a command that takes frames of lines.
func init() {
	for name, sum := range plain.Checksums {
		commands[name] = func() { say(sum()) }
	}
	for name, start := range plain.Workloads {
		commands[name] = func() {
			work, total := start(), 0
			for frame := read(); len(frame) > 0; frame = read() {
				total += plain.Total(work, frame)
			}
			say(total)
		}
	}
}
