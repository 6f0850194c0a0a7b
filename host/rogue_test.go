package host_test

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mrhost/mrhost/host"
)

// rogues are ways to break the ABI or flood the host, each with what its error must name.
var rogues = map[string]struct {
	params map[string]string
	want   string
}{
	"empty frame":               {nil, "broke the ABI"},
	"unknown kind":              {map[string]string{"head": "63"}, "kind 99"},
	"second hello":              {map[string]string{"head": "1080"}, "kind 16"},
	"early done":                {map[string]string{"head": "1a"}, "done before the end"},
	"key without value":         {map[string]string{"head": "11a0a161"}, "malformed"},
	"false str length":          {map[string]string{"head": "11a001dbffffffff"}, "malformed"},
	"false array length":        {map[string]string{"head": "11a001ddffffffff"}, "malformed"},
	"false frame length":        {map[string]string{"head": "11a0", "size": "2000000000"}, "memory"},
	"oversized frame":           {map[string]string{"head": "11a0", "body": "0101", "times": "3000000"}, "limits.record_size"},
	"map as key":                {map[string]string{"head": "11a08001"}, "has no order"},
	"deep key":                  {map[string]string{"head": "11a0", "body": "91", "times": "1000000", "tail": "0101"}, "has no order"},
	"deep value":                {map[string]string{"head": "11a001", "body": "91", "times": "1000000", "tail": "01"}, "256"},
	"unasked partitions":        {map[string]string{"head": "12010001"}, "kind 18"},
	"unasked reject":            {map[string]string{"head": "1800a0"}, "kind 24"},
	"counter that is no number": {map[string]string{"head": "14a161a161"}, "kind 20"},
	"long counter name":         {map[string]string{"head": "14da0400", "body": "61", "times": "1024", "tail": "01"}, "256 bytes"},
	"undeclared side file":      {map[string]string{"head": "17a1780001", "read": "true"}, "side_files"},
	"negative side read":        {map[string]string{"head": "17a173ff01", "read": "true"}, "offset -1"},
	"reading past the end":      {map[string]string{"head": "16", "read": "true", "forever": "true"}, "after the end"},
	"flood of records":          {map[string]string{"head": "11a0", "body": "0101", "times": "30000", "forever": "true"}, "limits.burst"},
	"flood of empty frames":     {map[string]string{"head": "11a0", "forever": "true"}, "limits.burst"},
	"flood of logs":             {map[string]string{"head": "15a161", "forever": "true"}, "limits.burst"},
	"flood of counters":         {map[string]string{"head": "14", "body": "a16101", "times": "20000", "forever": "true"}, "limits.burst"},
	"flood of side reads":       {map[string]string{"head": "17a1730064", "read": "true", "forever": "true"}, "limits.burst"},
}

func TestARogueGuestFailsAloneAndCheaply(t *testing.T) {
	good := newJob(t, "map", slices.Repeat([]string{"a", "b", "a"}, 20_000)...)
	good.Reduce = "sum"
	side := write(t, filepath.Join(t.TempDir(), "side"), "side")
	run(t, good, host.Options{})
	for name, rogue := range rogues {
		t.Run(name, func(t *testing.T) {
			beside := make(chan error)
			go func() {
				_, err := host.Run(context.Background(), good, host.Options{Overwrite: true})
				beside <- err
			}()
			job := newJob(t, "rogue", "x")
			job.Params, job.SideFiles, job.Memory = rogue.params, map[string]string{"s": side}, 16<<20
			job.Limits = host.Limits{RecordSize: 2 << 20, Burst: 4 << 20}

			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := host.Run(context.Background(), job, host.Options{})
			runtime.ReadMemStats(&after)
			if err == nil || !strings.Contains(err.Error(), rogue.want) || strings.Contains(err.Error(), "goroutine ") {
				t.Errorf("error %.300v, want %q", err, rogue.want)
			}
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 256<<20 {
				t.Errorf("the host allocated %d bytes", allocated)
			}
			wantBeside(t, job, "in")
			if err := <-beside; err != nil {
				t.Fatal(err)
			}
			wantFiles(t, good, "part-*", "a\t40000\nb\t20000\n")
		})
	}
}
