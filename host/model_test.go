package host_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrhost/mrhost/host"
)

// emitted is a record of the guest's "words" job. Its key is text, then number, then word, as far as its kind uses them.
type emitted struct {
	text   string
	number int
	word   string
	value  string
	index  int
}

// model runs the "words" job naively.
type model struct {
	host.Job
	records []emitted
}

func (m *model) mapFile(name, content string) {
	offset := 0
	for line := range strings.Lines(content) {
		for i, word := range strings.Fields(line) {
			record := emitted{text: word, value: fmt.Sprintf("%s:%d.%d,", name, offset, i), index: i}
			switch m.Params["key"] {
			case "int":
				record.text, record.number = "", len(word)*1000-3000+int(word[0])
			case "tuple":
				record.text, record.number, record.word = word[:1], len(word), word
			}
			if m.Params["value"] == "int" {
				record.value = fmt.Sprint(i)
			}
			m.records = append(m.records, record)
		}
		offset += len(line)
	}
}

func (m *model) fields(r emitted, most int) []any {
	fields := map[string][]any{"word": {r.text}, "int": {r.number}, "tuple": {r.text, r.number, r.word}}[m.Params["key"]]
	if most > 0 && most < len(fields) {
		return fields[:most]
	}
	return fields
}

func (m *model) compare(a, b emitted) int {
	y := m.fields(b, 0)
	for i, x := range m.fields(a, 0) {
		var c int
		if text, ok := x.(string); ok {
			c = strings.Compare(text, y[i].(string))
		} else {
			c = cmp.Compare(x.(int), y[i].(int))
		}
		if slices.Contains(m.Descending, i+1) {
			c = -c
		}
		if c != 0 {
			return c
		}
	}
	return 0
}

func javaHash(field any) int32 {
	text, ok := field.(string)
	if !ok {
		return int32(field.(int))
	}
	hash := int32(1)
	for _, c := range []byte(text) {
		hash = 31*hash + int32(int8(c))
	}
	return hash
}

func (m *model) partition(r emitted) int {
	fields, tuple := m.fields(r, m.GroupBy), m.Params["key"] == "tuple"
	switch {
	case m.Partition == "total":
		return 0
	case m.Partition == "" && tuple && m.GroupBy != 1:
		return len(fmt.Sprint(fields)) % *m.Reducers
	case m.Partition == "":
		return len(fmt.Sprint(fields[0])) % *m.Reducers
	}
	hash := javaHash(fields[0])
	if tuple && m.GroupBy != 1 {
		hash = 1
		for _, field := range fields {
			hash = 31*hash + javaHash(field)
		}
	}
	return int(hash&0x7fffffff) % *m.Reducers
}

func line(fields []any, value any) string {
	return strings.ReplaceAll(fmt.Sprintln(append(fields, value)...), " ", "\t")
}

// parts gives the text of each part. Under a total order, and in a map-only job, all is in the first.
func (m *model) parts() []string {
	parts := make([]strings.Builder, max(*m.Reducers, 1))
	if *m.Reducers > 0 {
		slices.SortStableFunc(m.records, m.compare)
	}
	for rest := m.records; len(rest) > 0; {
		first, size := rest[0], 1
		if *m.Reducers == 0 {
			parts[0].WriteString(line(m.fields(first, 0), first.value))
			rest = rest[1:]
			continue
		}
		for size < len(rest) && slices.Equal(m.fields(rest[size], m.GroupBy), m.fields(first, m.GroupBy)) {
			size++
		}
		var joined, each strings.Builder
		sum, most := 0, 0
		for _, r := range rest[:size] {
			joined.WriteString(r.value)
			each.WriteString(line(m.fields(r, 0), r.value))
			sum, most = sum+r.index, max(most, r.index)
		}
		key, group := m.fields(first, 0), m.fields(first, m.GroupBy)
		parts[m.partition(first)].WriteString(map[string]string{
			"": line(key, joined.String()), "identity": each.String(), "first": line(key, first.value),
			"count": line(slices.Clip(group), size), "sum": line(slices.Clip(group), sum), "max": line(slices.Clip(group), most),
		}[m.Reduce])
		rest = rest[size:]
	}
	texts := make([]string, len(parts))
	for i := range parts {
		texts[i] = parts[i].String()
	}
	return texts
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomJob(r *rand.Rand) host.Job {
	job := host.Job{
		Module: guest, Job: "words", Params: map[string]string{"key": pick(r, "word", "int", "tuple")},
		Reducers: new(r.IntN(6)), Workers: 1 + r.IntN(4), Memory: pick[host.Size](r, 256<<10, 256<<10, 2<<20, 256<<20),
	}
	if *job.Reducers > 0 {
		job.Partition, job.MergeWidth = pick(r, "", "hash", "total"), pick(r, 0, 2, 3)
		job.GroupBy, job.Descending = r.IntN(3), pick(r, nil, []int{1}, []int{2, 3})
		switch job.Reduce = pick(r, "", "", "", "", "", "identity", "first", "count", "sum", "max"); job.Reduce {
		case "":
			job.Combine = pick(r, "", "", "", "none")
		case "sum", "max":
			job.Combine, job.Params["value"] = pick(r, job.Reduce, "none"), "int"
		default:
			job.Combine = "none"
		}
	}
	return job
}

func randomText(r *rand.Rand, size int) string {
	var text strings.Builder
	for letters := 1 + r.IntN(6); text.Len() < size; {
		for range 1 + r.IntN(letters) {
			text.WriteString(pick(r, "a", "b", "c", "d", "e", "f", "é"))
		}
		text.WriteString(pick(r, " ", " ", " ", strings.Repeat(" ", 20), "\n", "\r\n", "\n\n"))
	}
	return text.String()
}

func TestRandomJobsEqualTheModel(t *testing.T) {
	var spilled, multiPass, combined int
	for seed := range uint64(48) {
		r := rand.New(rand.NewPCG(seed, 7))
		folder := t.TempDir()
		m := model{Job: randomJob(r)}
		m.Output.Path = filepath.Join(folder, "out")
		m.Input = []host.Input{{Paths: []string{filepath.Join(folder, "in")}, Split: host.Split{Max: 8 << 10 << r.IntN(8)}}}
		for _, name := range []string{"a", "b", "c"}[:1+r.IntN(3)] {
			content := randomText(r, pick(r, 0, 100, 9_000, 30_000, 60_000))
			if seed%8 == 0 && name == "a" {
				// One split this large is spread over several instances.
				content, m.Input[0].Split.Max, m.Workers = randomText(r, 270_000), 0, 3
			}
			write(t, filepath.Join(folder, "in", name), content)
			m.mapFile(name, content)
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			counters := run(t, m.Job, host.Options{}).Counters
			if counters["MAP_OUTPUT_RECORDS"] != int64(len(m.records)) {
				t.Errorf("MAP_OUTPUT_RECORDS is %d, want %d", counters["MAP_OUTPUT_RECORDS"], len(m.records))
			}
			if parts := m.parts(); m.Partition == "total" || *m.Reducers == 0 {
				wantFiles(t, m.Job, "part-*", parts[0])
			} else {
				for i, part := range parts {
					wantFiles(t, m.Job, fmt.Sprintf("part-r-%05d", i), part)
				}
			}
			spilled += int(min(counters["SPILLED_RECORDS"], 1))
			multiPass += int(min(counters["EXTRA_MERGE_PASSES"], 1))
			if m.Combine == "" && counters["COMBINE_OUTPUT_RECORDS"] < counters["COMBINE_INPUT_RECORDS"] {
				combined++
			}
		})
	}
	if min(spilled, multiPass, combined) < 5 {
		t.Errorf("%d jobs spilled, %d merged in several passes and %d ran the guest's combiner; want 5 of each", spilled, multiPass, combined)
	}
}
