//go:build unix

package service_test

import (
	"compress/gzip"
	"database/sql"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mrhost/mrhost/host/internal/service/api"
)

// testdata/schema2.db.gz was written by the first release. Its tenant alice has a job that succeeded, and one that waits
// for her quota daily_cpu. Both count the keys of the file "in".
func TestTheFirstReleasesStateOpensAndItsQueuedJobRuns(t *testing.T) {
	t.Parallel()
	packed, err := os.Open("testdata/schema2.db.gz")
	check(t, err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	check(t, err)
	content, err := io.ReadAll(unpacked)
	check(t, err)
	data := t.TempDir()
	check(t, os.WriteFile(filepath.Join(data, "state.db"), content, 0o600))
	makeRecent(t, filepath.Join(data, "state.db"))

	u := newServiceIn(t, data).tenant("alice")
	u.put("in", "a\tx\nb\ty\na\tz\n")
	jobs, err := u.Jobs(t.Context(), api.JobFilter{Limit: 10})
	if err != nil || len(jobs) != 2 || jobs[0].State != api.Queued {
		t.Fatalf("the jobs are %+v, %v", jobs, err)
	}
	if old := u.describe(jobs[1].ID).Report; old.Counters["MAP_INPUT_RECORDS"] != 3 {
		t.Errorf("the old report is %+v", old)
	}
	u.setQuota("daily_cpu=1h")
	check(t, u.wait(jobs[0].ID))
	if got, result := u.get("second/part-r-00000"), u.describe(jobs[0].ID).Report; got != "a=2\nb=1\n" || result.Seed == "" {
		t.Errorf("the job wrote %q, and reports %+v", got, result)
	}
}

// makeRecent moves the times of a database's jobs to now. Otherwise its use of the daily quota would lapse, and its jobs expire.
func makeRecent(t *testing.T, path string) {
	db, err := sql.Open("sqlite", path)
	check(t, err)
	defer db.Close()
	var age int64
	check(t, db.QueryRowContext(t.Context(), `SELECT ? - max(time) FROM audit`, time.Now().UnixMilli()).Scan(&age))
	for _, update := range []string{
		`UPDATE jobs SET submitted = submitted + ?1, started = started + ?1, ended = ended + ?1`,
		`UPDATE ledger SET started = started + ?1, updated = updated + ?1`,
	} {
		_, err := db.ExecContext(t.Context(), update, age)
		check(t, err)
	}
}
