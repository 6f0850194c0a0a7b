package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// results is all that a run found.
type results struct {
	Machine      string            `json:"machine"`
	Versions     map[string]string `json:"versions"`
	Measurements []measurement     `json:"measurements"`
	Verdicts     []verdict         `json:"targets"`
}

func describeMachine() string {
	machine := fmt.Sprintf("%d cores, %s/%s", runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH)
	info, _ := os.ReadFile("/proc/cpuinfo")
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
		return string(model[1]) + ", " + machine
	}
	return machine
}

// find returns a measurement that succeeded.
func (r *results) find(id, engine string) (measurement, bool) {
	i := slices.IndexFunc(r.Measurements, func(m measurement) bool { return m.Case == id && m.Engine == engine && m.Error == "" })
	if i < 0 {
		return measurement{}, false
	}
	return r.Measurements[i], true
}

// cases groups the measurements of a suite by case.
func (r *results) cases(suite string) (cases [][]measurement) {
	for _, m := range r.Measurements {
		if path.Dir(m.Case) != suite {
			continue
		}
		if len(cases) == 0 || cases[len(cases)-1][0].Case != m.Case {
			cases = append(cases, nil)
		}
		cases[len(cases)-1] = append(cases[len(cases)-1], m)
	}
	return cases
}

// save prints the tables, and writes them, the JSON and the chart to the work folder.
func (r *results) save(stdout io.Writer, o options) error {
	tables := r.markdown()
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	_, err = stdout.Write(tables)
	err = errors.Join(err,
		os.WriteFile(filepath.Join(o.work, "results.md"), tables, 0o644),
		os.WriteFile(filepath.Join(o.work, "results.json"), data, 0o644))
	if len(r.cases("headline")) > 0 {
		err = errors.Join(err, os.WriteFile(cmp.Or(o.chart, filepath.Join(o.work, "headline.svg")), r.chart(), 0o644))
	}
	return err
}

func (r *results) markdown() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "Machine: %s.\n", r.Machine)
	for _, name := range engineNames() {
		if version, ok := r.Versions[name]; ok {
			fmt.Fprintf(&out, "%s %s.\n", name, version)
		}
	}
	for _, suite := range suiteNames() {
		writeTable(&out, suite, r.suiteRows(suite))
	}
	rows := [][]string{{"Case", "Target", "Measured", "Outcome"}}
	for _, v := range r.Verdicts {
		rows = append(rows, []string{v.Case, v.Target, v.Figure, v.Outcome})
	}
	writeTable(&out, "Met and missed", rows)
	return out.Bytes()
}

// suiteRows gives each engine's time and peak memory; for a peer, also how many times as fast mrhost was.
func (r *results) suiteRows(suite string) [][]string {
	names := engineNames()
	rows := [][]string{slices.Concat([]string{"Case", "Input"}, names, []string{"Relative to", "Per byte", "Per record"})}
	for _, measurements := range r.cases(suite) {
		first := measurements[0]
		own, measured := r.find(first.Case, ours)
		times, costs := make([]string, len(names)), make([]string, 3)
		for _, m := range measurements {
			cell := m.String()
			if m.Error == "" && measured && m.Engine != ours {
				cell += fmt.Sprintf(" (%.1f×)", m.Seconds/own.Seconds)
			}
			if m.Error == "" && m.PeakBytes > 0 {
				cell += fmt.Sprintf(", %d MiB", m.PeakBytes/mib)
			}
			times[slices.Index(names, m.Engine)] = cell
		}
		if plain, ok := r.find(first.Plain, ours); ok && measured {
			perByte, perRecord := own.cost(plain)
			costs = []string{path.Base(plain.Case), fmt.Sprintf("%.2f×", perByte), fmt.Sprintf("%.2f×", perRecord)}
		}
		rows = append(rows, slices.Concat([]string{path.Base(first.Case), humanize.IBytes(uint64(first.Bytes))}, times, costs))
	}
	return rows
}

// writeTable aligns rows under the first, leaving out columns that are empty.
func writeTable(out *bytes.Buffer, title string, rows [][]string) {
	if len(rows) == 1 {
		return
	}
	lines := make([]string, len(rows))
	rule := ""
	for column := range rows[0] {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			continue
		}
		width := 0
		for _, row := range rows {
			width = max(width, len([]rune(row[column])))
		}
		for i, row := range rows {
			lines[i] += fmt.Sprintf("| %-*s ", width, row[column])
		}
		rule += "|" + strings.Repeat("-", width+2)
	}
	fmt.Fprintf(out, "\n### %s\n\n%s|\n", title, strings.Join(slices.Insert(lines, 1, rule), "|\n"))
}
