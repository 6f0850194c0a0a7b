package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const (
	ours    = "mrhost"
	duckdb  = "DuckDB"
	hadoop  = "Hadoop"
	spark   = "Spark"
	gnuSort = "sort"
)

// An engine runs cases. Its commands start in the work folder.
type engine struct {
	name string
	// peer engines run only the cases that name them, and slow ones run each once.
	peer, slow bool
	// prepare makes the engine ready, and returns its version.
	prepare func(b *bench) (string, error)
	command func(b *bench, c benchCase) []string
}

func engines() []engine {
	return []engine{
		{name: ours, prepare: prepareMrhost, command: mrhostCommand},
		{name: duckdb, peer: true, prepare: prepareDuckDB, command: duckDBCommand},
		javaEngine(hadoop, "hadoop/jars", "hadoop-client-api-"),
		javaEngine(spark, "spark/pyspark/jars", "spark-core_2.13-"),
		{name: gnuSort, peer: true, prepare: prepareSort, command: sortCommand},
	}
}

func (e engine) takes(c benchCase) bool { return !e.peer || c.peers[e.name] != "" }

func engineNames() (names []string) {
	for _, e := range engines() {
		names = append(names, e.name)
	}
	return names
}

func engineNamed(name string) engine { return engines()[slices.Index(engineNames(), name)] }

func prepareMrhost(b *bench) (string, error) {
	version, err := b.output(b.program(ours), "version")
	return strings.TrimPrefix(version, "mrhost "), err
}

func mrhostCommand(b *bench, c benchCase) []string {
	if c.command != nil {
		return append([]string{b.program(c.command[0])}, c.command[1:]...)
	}
	args := []string{b.program(ours), "run", filepath.Join(b.checkout, "samples", c.sample, "config.yaml"), "--json", "--quiet", "--output=$OUT"}
	if c.guest != "" {
		args = append(args, "--set=module=$MODULE")
	}
	for _, setting := range c.set {
		args = append(args, "--set="+setting)
	}
	if !slices.ContainsFunc(c.set, func(setting string) bool { return strings.Contains(setting, "$IN") }) {
		args = append(args, "--input=$IN")
	}
	return args
}

const (
	csvOptions = `delim='\t', header=false, auto_detect=false, quote='', escape=''`

	wordcountQuery = `select word, count(*) from (
		select unnest(string_split(line, ' ')) as word
		from read_csv('$IN/*', columns={'line': 'varchar'}, ` + csvOptions + `)) group by word`
	sortQuery = `select * from read_csv('$IN/*', columns={'key': 'varchar', 'value': 'varchar'}, ` + csvOptions + `) order by key`

	sessionsQuery = `select name, count(*) filter (pause is null or pause > 1800) from (
		select name, time - lag(time) over (partition by name order by time) as pause
		from read_csv('$IN/*', columns={'name': 'varchar', 'time': 'bigint', 'page': 'varchar'}, ` + csvOptions + `)) group by name`
	// DuckDB reads no SequenceFile, so it gets the same orders as text.
	joinQuery = `select id, name, item
		from read_csv('$IN/customers.txt', columns={'id': 'varchar', 'name': 'varchar'}, ` + csvOptions + `) as customers
		full outer join read_csv('$IN/orders.txt', columns={'id': 'varchar', 'item': 'varchar'}, ` + csvOptions + `) as orders using (id)`
)

func (b *bench) duckDB() string { return filepath.Join(b.tools, "duckdb", "bin", "duckdb") }

func prepareDuckDB(b *bench) (string, error) { return b.output(b.duckDB(), "--version") }

func duckDBCommand(b *bench, c benchCase) []string {
	return []string{b.duckDB(), "-init", os.DevNull, "-c", `set temp_directory='$TMP'; set preserve_insertion_order=false;
		copy (` + c.peers[duckdb] + `) to '$OUT/part' (format csv, delimiter '\t', header false, quote '', escape '')`}
}

func prepareSort(b *bench) (string, error) {
	version, err := b.output("sort", "--version")
	version, _, _ = strings.Cut(version, "\n")
	return strings.TrimPrefix(version, "sort "), err
}

// sortCommand compares whole lines, which is faster than naming the key and gives the same order of keys.
func sortCommand(_ *bench, c benchCase) []string {
	return []string{"sort", "--buffer-size=" + c.peers[gnuSort], "--parallel=" + strconv.Itoa(runtime.GOMAXPROCS(0)),
		"--temporary-directory=$TMP", "--output=$OUT/part", "$IN/" + textFile}
}

// javaEngine runs peers/NAMEJobs.java on a folder of jars, one of which gives the version.
func javaEngine(name, jars, versionedJar string) engine {
	class := name + "Jobs"
	classPath := func(b *bench) string {
		return filepath.Join(b.tools, jars, "*") + string(os.PathListSeparator) + filepath.Join(b.work, "classes")
	}
	prepare := func(b *bench) (string, error) {
		found, _ := filepath.Glob(filepath.Join(b.tools, jars, versionedJar+"*.jar"))
		if len(found) == 0 {
			return "", fmt.Errorf("no jars in %s", filepath.Join(b.tools, jars))
		}
		_, err := b.output("javac", "-proc:none", "-cp", classPath(b), "-d", "classes", filepath.Join(b.checkout, "bench", "peers", class+".java"))
		return strings.TrimSuffix(strings.TrimPrefix(filepath.Base(found[0]), versionedJar), ".jar"), err
	}
	command := func(b *bench, c benchCase) []string {
		args := []string{"java", "-XX:MaxRAMPercentage=50", "-XX:+UseParallelGC", "-Djava.io.tmpdir=$TMP", "-cp", classPath(b)}
		for _, opened := range []string{"java.lang", "java.lang.invoke", "java.io", "java.net", "java.nio", "java.util", "java.util.concurrent", "sun.nio.ch"} {
			args = append(args, "--add-opens=java.base/"+opened+"=ALL-UNNAMED")
		}
		return append(args, class, c.peers[name], "$IN", "$OUT", "$TMP")
	}
	return engine{name: name, peer: true, slow: true, prepare: prepare, command: command}
}

func toolsFolder() (string, error) {
	home, err := os.UserHomeDir()
	return cmp.Or(os.Getenv("MRHOST_TOOLS"), filepath.Join(home, ".cache", "mrhost-tools")), err
}
