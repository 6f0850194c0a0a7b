package state

import (
	"time"

	"github.com/mrhost/mrhost/host/internal/service/api"
)

// Page is the most lines that the ledger or the audit trail gives at once.
const Page = 1000

// Ledger gives a tenant's charges with IDs above after, oldest first.
func (db *DB) Ledger(tenant string, after int64) ([]api.Charge, error) {
	return query(db, func(c *api.Charge) []any {
		return []any{&c.ID, &c.Job, instant{&c.Started}, instant{&c.Updated}, &c.Outcome, &c.CPU, &c.Written, &c.Spilled}
	}, "SELECT id, job, started, updated, outcome, cpu, written, spilled FROM ledger WHERE tenant = ? AND id > ? ORDER BY id LIMIT ?", tenant, after, Page)
}

// DailyCPU sums the tenant's processes that ran in the last 24 hours.
func (db *DB) DailyCPU(tenant string) (cpu time.Duration, err error) {
	since := time.Now().Add(-24 * time.Hour).UnixMilli()
	err = db.readers.QueryRow("SELECT coalesce(sum(cpu), 0) FROM ledger WHERE tenant = ? AND updated > ?", tenant, since).Scan(&cpu)
	return cpu, err
}

// Audit adds to the audit trail.
func (db *DB) Audit(e api.Event) error {
	_, err := db.writer.Exec("INSERT INTO audit (time, actor, tenant, action, status) VALUES (?, ?, ?, ?, ?)", now(), e.Actor, e.Tenant, e.Action, e.Status)
	return err
}

// AuditTrail gives the events with IDs above after, oldest first.
func (db *DB) AuditTrail(after int64) ([]api.Event, error) {
	return query(db, func(e *api.Event) []any {
		return []any{&e.ID, instant{&e.Time}, &e.Actor, &e.Tenant, &e.Action, &e.Status}
	}, "SELECT id, time, actor, tenant, action, status FROM audit WHERE id > ? ORDER BY id LIMIT ?", after, Page)
}
