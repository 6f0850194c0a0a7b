package main

import (
	"runtime"
	"sync"
)

func init() {
	commands["tiny-objects"] = func() { say(bytesOfEach(func(int) *bool { return new(bool) }), bytesOfEach(twoLetters)) }
	commands["count-while-collecting"] = countWhileCollecting
	commands["count-mixed"] = countMixed
}

// countMixed counts objects that Go packs together, made in turn with others that share their spans.
func countMixed() {
	kept = make([][]byte, 10_000)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range kept {
		kept[i] = make([]byte, 1+i*7%16)
	}
	runtime.ReadMemStats(&after)
	say(after.Mallocs - before.Mallocs)
}

func twoLetters(i int) string { return "abc"[i%3:][:1] + "def"[i%3:][:1] }

func bytesOfEach[T any](create func(int) T) int {
	objects := make([]T, 100_000)
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	for i := range objects {
		objects[i] = create(i)
	}
	runtime.GC()
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(objects)
	return int((after.HeapAlloc - before.HeapAlloc + 50_000) / 100_000)
}

// countWhileCollecting lets whole collections pass in the middle of an allocation.
func countWhileCollecting() {
	var collector, allocators sync.WaitGroup
	done := false
	collector.Go(func() {
		for ; !done; runtime.Gosched() {
			runtime.GC()
		}
	})
	kept = make([][]byte, 4)
	for g := range kept {
		allocators.Go(func() {
			var stats runtime.MemStats
			for i := range 60_000 {
				kept[g] = make([]byte, 512-64*g)
				if runtime.ReadMemStats(&stats); i%7000 == 0 {
					runtime.Gosched()
				}
			}
		})
	}
	allocators.Wait()
	done = true
	collector.Wait()
	say("done")
}
