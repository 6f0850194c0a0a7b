package sandbox

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/mrhost/mrhost/host/internal/sandbox/testdata/plain"
)

// lines returns about size bytes of lines of Zipf-distributed words.
func lines(size int) (text []string) {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.07, 1, 50_000)
	for size > 0 {
		var line []byte
		for range 6 + random.IntN(12) {
			letters := rand.NewPCG(zipf.Uint64(), 0)
			for range 2 + letters.Uint64()%7 {
				line = append(line, 'a'+byte(letters.Uint64()%26))
			}
			line = append(line, ' ')
		}
		text, size = append(text, string(line)), size-len(line)
	}
	return text
}

// workload returns the frames that make the Go guest run a workload.
func workload(name string, size int) []string {
	frames := []string{name}
	for group := range slices.Chunk(lines(size), 100) {
		var frame []byte
		for _, line := range group {
			frame = append(append(frame, byte(len(line))), line...)
		}
		frames = append(frames, string(frame))
	}
	return frames
}

// rewrites holds a module in each state that the benchmarks compare.
type rewrites struct{ original, optimized, final *Module }

func rewritesOf(b *testing.B, binary []byte) rewrites {
	return rewrites{variant(b, binary, false, false), variant(b, binary, true, false), variant(b, binary, true, true)}
}

// stopwatch is a host that keeps the best time a guest has taken over each of its frames. Guests
// repeat themselves exactly, so the sum holds up on a busy machine.
type stopwatch struct {
	frames [][]byte
	best   []time.Duration
	next   int
	given  time.Time
}

func newStopwatch(frames []string) *stopwatch {
	return &stopwatch{frames: say(frames...).frames, best: slices.Repeat([]time.Duration{math.MaxInt64}, len(frames))}
}

func (s *stopwatch) Read() (Frame, error) {
	if s.next > 0 {
		s.best[s.next-1] = min(s.best[s.next-1], time.Since(s.given))
	}
	if s.next == len(s.frames) {
		return Frame{}, io.EOF
	}
	s.next, s.given = s.next+1, time.Now()
	return Frame{Body: s.frames[s.next-1], NewInput: true}, nil
}

func (s *stopwatch) Write([]byte) error { return nil }

func (s *stopwatch) run(t testing.TB, m *Module) {
	s.next = 0
	if _, err := m.Run(t.Context(), Config{Memory: 512 << 20, Timeout: time.Minute}, s); !errors.Is(err, io.EOF) {
		t.Fatalf("the guest stopped early: %v", err)
	}
}

func (s *stopwatch) seconds() (total float64) {
	for _, d := range s.best {
		total += d.Seconds()
	}
	return total
}

func (r rewrites) compare(b *testing.B, size int, frames []string) {
	original, optimized, final := newStopwatch(frames), newStopwatch(frames), newStopwatch(frames)
	for b.Loop() {
		original.run(b, r.original)
		optimized.run(b, r.optimized)
		final.run(b, r.final)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(size)/1e6/final.seconds(), "MB/s")
	b.ReportMetric(optimized.seconds()/original.seconds(), "optimised/unoptimised")
	b.ReportMetric(final.seconds()/optimized.seconds(), "metered/unmetered")
}

// runNatively does what the Go guest does for a workload's frames, and returns what the guest would write.
func (s *stopwatch) runNatively() string {
	s.next = 0
	name := must(s.Read())
	work, total := plain.Workloads[string(name.Body)](), 0
	for frame, err := s.Read(); err == nil; frame, err = s.Read() {
		total += plain.Total(work, frame.Body)
	}
	return fmt.Sprintln(total)
}

// BenchmarkPlainGo compares each workload's time in the sandbox with its native time.
func BenchmarkPlainGo(b *testing.B) {
	const size = 2 << 20
	guest := variant(b, goBinary(), true, true)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the native collector has no core of its own
	sandboxed, native := map[string]*stopwatch{}, map[string]*stopwatch{}
	for name := range plain.Workloads {
		frames := workload(name, size)
		sandboxed[name], native[name] = newStopwatch(frames), newStopwatch(frames)
	}
	for b.Loop() {
		for name := range plain.Workloads {
			sandboxed[name].run(b, guest)
			native[name].runNatively()
		}
	}
	b.ReportMetric(0, "ns/op")
	product := 1.0
	for name := range plain.Workloads {
		ratio := sandboxed[name].seconds() / native[name].seconds()
		b.ReportMetric(ratio, name)
		product *= ratio
	}
	b.ReportMetric(math.Pow(product, 1/float64(len(plain.Workloads))), "geometric-mean")
}

func BenchmarkCachedLoad(b *testing.B) {
	goGuest()
	for b.Loop() {
		m := must(Load(b.Context(), goBinary(), Options{CacheDir: scratch}))
		must(m.Run(b.Context(), Config{}, say("echo")))
		m.Close()
	}
}
