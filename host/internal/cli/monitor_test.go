package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/host/internal/report"
)

func sameText(t *testing.T, got *strings.Builder, want string) {
	t.Helper()
	if got.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestPlainProgressIsSparse(t *testing.T) {
	var out strings.Builder
	m := &monitor{out: &out, pipeline: true}
	m.progress(report.Progress{Phase: "plan"})
	for round := 1; round <= 2; round++ {
		for _, phase := range []string{"map", "reduce"} {
			for done := range int64(1024) {
				m.progress(report.Progress{Step: "rank", Round: round, Phase: phase, Done: done, Total: 1024, Tasks: 2})
			}
		}
	}
	m.lastLine = m.lastLine.Add(-lineInterval)
	m.progress(report.Progress{Step: "rank", Round: 2, Phase: "reduce", Done: 512, Total: 1024, TasksDone: 1, Tasks: 2})
	m.close()
	sameText(t, &out, `plan
rank round 1: map 1.0 KiB in 2 tasks
rank round 1: reduce 1.0 KiB in 2 tasks
rank round 2: map 1.0 KiB in 2 tasks
rank round 2: reduce 50% of 1.0 KiB, 1 of 2 tasks done
`)
}

func TestLogsStayText(t *testing.T) {
	var out strings.Builder
	m := &monitor{out: &out}
	m.log(report.Log{Task: "map 0", Message: "é\t\x1b[2J\r\u009b\u202e\xff\r\nmrhost: forged\n"})
	m.log(report.Log{Message: "a notice"})
	sameText(t, &out, "[map 0] é\t"+`\x1b[2J\r\u009b\u202e\xff
[map 0] mrhost: forged
mrhost: a notice
`)
}

func TestPrintedReport(t *testing.T) {
	totals := report.Totals{
		Counters:     map[string]int64{"MAP_INPUT_RECORDS": 1500, "REDUCE_INPUT_RECORDS": 2000},
		UserCounters: map[string]abi.Number{"del\tta": {Float: 0.25, IsFloat: true}},
		GuestTime:    3 * time.Second, HostTime: time.Second,
	}
	var out strings.Builder
	err := writeReport(&out, &report.Report{
		Name: "ranks", Output: "out", Elapsed: 2500 * time.Millisecond, Totals: totals,
		Phases: []report.Phase{{Name: "map", Elapsed: 2 * time.Second}, {Name: "reduce", Elapsed: 40 * time.Millisecond}},
		Steps: []report.Step{{Name: "load", Resumed: true}, {
			Name: "rank", Round: 1, Elapsed: time.Second, Totals: totals,
			LargestPartitions: []report.Partition{{Partition: 1, Records: 1500, Bytes: 2048}},
			LargestKeys:       []report.Key{{Key: "a\nb", Records: 500}, {Key: "c", Records: 1}},
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
	sameText(t, &out, `Counters
  MAP_INPUT_RECORDS     1,500
  REDUCE_INPUT_RECORDS  2,000
User counters
  del\tta  0.25
Steps
  load          resumed  0 records in
  rank round 1  1s       1,500 records in, del\tta 0.25
Largest at reduce, in rank round 1
  partition 1  1,500 records  75.0%  2.0 KiB
  key a\nb     500 records    25.0%
Time
  phases  map 2s, reduce 40ms
  tasks   guest 3s (75%), host 1s
ranks finished in 2.5s: out
`)
}
