//go:build integration

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestBesideRealPeers needs what bench/install-peers installs.
func TestBesideRealPeers(t *testing.T) {
	// At this size the JVM's optimising compiler only costs time.
	t.Setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
	work := t.TempDir()
	var log strings.Builder
	args := []string{"-suites=headline,samples", "-cases=headline/|/join$", "-size=2MiB", "-runs=1", "-work=" + work}
	if err := run(t.Context(), args, &log, &log); err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	var r results
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(work, "results.json"))), &r); err != nil {
		t.Fatal(err)
	}
	for id, engines := range map[string][]string{
		"headline/wordcount": {ours, duckdb, hadoop, spark},
		"headline/seqfile":   {ours, hadoop, spark},
		"headline/sort":      {ours, duckdb, hadoop, spark},
		"headline/sessions":  {ours, duckdb, hadoop, spark},
		"headline/tiny":      {ours, duckdb, hadoop, spark},
		"samples/join":       {ours, duckdb},
	} {
		for _, engine := range engines {
			if m, ok := r.find(id, engine); !ok || len(m.Runs) == 0 || m.PeakBytes == 0 {
				t.Errorf("%s on %s: %+v", id, engine, m)
			}
		}
	}
}
