//go:build integration

package parquet

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrhost/mrhost/formats/format"
)

func runPython(t *testing.T, arguments ...string) []byte {
	t.Helper()
	tools := cmp.Or(os.Getenv("MRHOST_TOOLS"), filepath.Join(must(os.UserHomeDir()), ".cache", "mrhost-tools"))
	command := exec.Command(filepath.Join(tools, "readers/bin/python"), arguments...)
	var problems bytes.Buffer
	command.Stderr = &problems
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &problems)
	}
	return bytes.TrimSpace(out)
}

func peer(t *testing.T, arguments ...string) [][]byte {
	t.Helper()
	return bytes.Split(runPython(t, append([]string{"testdata/peer.py"}, arguments...)...), []byte("\n"))
}

func duckDB(t *testing.T, query string, arguments ...any) string {
	t.Helper()
	const script = "import duckdb, sys\nfor row in duckdb.execute(sys.argv[1]).fetchall(): print(*row, sep='|')"
	return string(runPython(t, "-c", script, fmt.Sprintf(query, arguments...)))
}

func checkAgainstPyarrow(t *testing.T, paths ...string) {
	t.Helper()
	for i, rows := range peer(t, append([]string{"read"}, paths...)...) {
		t.Run(filepath.Base(paths[i]), func(t *testing.T) { checkRows(t, everything, load(paths[i]), rows) })
	}
}

func rewriteTo(t *testing.T, o format.Output, from, to string) string {
	t.Helper()
	out := must(os.Create(to))
	defer out.Close()
	rewrite(t, o, load(from), out)
	return to
}

func TestSharedFilesReadAsInPyarrow(t *testing.T) {
	exceptions := map[string]string{
		// pyarrow refuses a map whose keys are optional. DuckDB gives this.
		"incorrect_map_schema.parquet": `{"my_map":{"parent":"another","name":"report"}}`,
		// pyarrow overflows in the last row. The file's own notes give these times.
		"int96_from_spark.parquet": `{"a":"2024-01-01T20:34:56.123456000Z"}{"a":"2024-01-01T01:00:00.000000000Z"}{"a":"9999-12-31T03:00:00.000000000Z"}` +
			`{"a":"2024-12-30T23:00:00.000000000Z"}{"a":null}{"a":"+290000-12-30T23:00:00.000000000Z"}`,
	}
	paths := must(filepath.Glob("../../../shared/testfiles/*/*.parquet"))
	if len(paths) == 0 {
		t.Fatal("there are no shared files")
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		want, isException := exceptions[filepath.Base(path)]
		if isException {
			if got := printed(t, everything, load(path)); got != want {
				t.Errorf("%s reads as %s", path, got)
			}
		}
		return isException
	})
	checkAgainstPyarrow(t, paths...)
	folder := t.TempDir()
	for i, path := range paths {
		paths[i] = rewriteTo(t, format.Output{}, path, filepath.Join(folder, "rewritten-"+filepath.Base(path)))
	}
	checkAgainstPyarrow(t, paths...)
}

func TestPeersAndWeReadEachOther(t *testing.T) {
	folder := t.TempDir()
	peer(t, "write", folder, "600")
	source := filepath.Join(folder, "snappy.parquet")
	want := peer(t, "read", source)[0]
	for _, path := range must(filepath.Glob(folder + "/*.parquet")) {
		checkRows(t, everything, load(path), want)
		checkRows(t, format.Input{Decimals: true, Memory: 1}, load(path), want)
	}

	var ours []string
	for _, name := range []string{"snappy", "gzip", "zstd", "lz4"} {
		o := format.Output{Codec: hadoopCodec(name), Memory: int64(len(name)) << 14}
		ours = append(ours, rewriteTo(t, o, source, filepath.Join(folder, "ours-"+name)))
	}
	for i, got := range peer(t, append([]string{"read"}, ours...)...) {
		if !bytes.Equal(got, want) {
			t.Errorf("pyarrow reads other rows from %s", ours[i])
		}
		// These columns come back as text.
		const columns = "* replace (uuid::uuid as uuid, clock::time as clock)"
		differing := duckDB(t, "select count(*) from (select %s from read_parquet('%s') except all select %[1]s from '%[3]s')", columns, ours[i], source)
		if differing != "0" {
			t.Errorf("DuckDB reads %s other rows from %s", differing, ours[i])
		}
	}

	var theirs []string
	for _, version := range []string{"v1", "v2"} {
		theirs = append(theirs, filepath.Join(folder, "duckdb-"+version))
		duckDB(t, "copy (from '%s') to '%s' (format parquet, parquet_version %s)", source, theirs[len(theirs)-1], version)
	}
	// pyarrow refuses the deltas of 33 bits in DuckDB's second version.
	want = peer(t, "read", theirs[0])[0]
	for _, path := range theirs {
		checkRows(t, everything, load(path), want)
	}
}

func TestDuckDBAgreesWithOurStatistics(t *testing.T) {
	folder := t.TempDir()
	theirs := filepath.Join(folder, "theirs.parquet")
	duckDB(t, `copy (select i - 30000 as n, (i * 70000)::uinteger as u, if(i < 40000, i %% 7, i)::varchar as s, (i - 9) / 4 as f, i %% 2 = 0 as b,
		((i - 99) / 8)::decimal(30, 3) as d, date '1969-01-01' + i::int as day, nullif(i %% 3, 0) as holes from range(60000) t(i)) to '%s'`, theirs)
	ours := rewriteTo(t, format.Output{}, theirs, filepath.Join(folder, "ours.parquet"))
	const statistics = "select path_in_schema, stats_min_value, stats_max_value, stats_null_count from parquet_metadata('%s')"
	if got, want := duckDB(t, statistics, ours), duckDB(t, statistics, theirs); got != want || strings.Contains(got, "None") {
		t.Errorf("the statistics are\n%s\nwant\n%s", got, want)
	}
	if differing := duckDB(t, "select count(*) from (from '%s' except all from '%s')", theirs, ours); differing != "0" {
		t.Errorf("%s rows differ", differing)
	}
}
