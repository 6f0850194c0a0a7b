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

// The audit trail keeps an event for auditAge, while it is among the last auditLines of its author.
const (
	auditAge   = 400 * 24 * time.Hour
	auditLines = 100_000
)

// Audit adds to the audit trail, and prunes it. Events count against the tenant whose token acted, not the one acted on,
// so a tenant can push out neither another's nor what an operator did to it.
func (db *DB) Audit(e api.Event) error {
	return db.change(func(tx *transaction) {
		var author string
		var line int64
		tx.scan("SELECT coalesce((SELECT tenant FROM tokens WHERE id = ?), '')", []any{e.Actor}, &author)
		tx.scan("SELECT coalesce(max(line), 0) + 1 FROM audit WHERE author = ?", []any{author}, &line)
		tx.exec("INSERT INTO audit (time, actor, tenant, action, status, author, line) VALUES (?, ?, ?, ?, ?, ?, ?)",
			now(), e.Actor, e.Tenant, e.Action, e.Status, author, line)
		// The newest row always stays, so SQLite gives no ID twice.
		tx.exec("DELETE FROM audit WHERE author = ? AND line <= ?", author, line-auditLines)
		tx.exec("DELETE FROM audit WHERE time < ?", now()-auditAge.Milliseconds())
	})
}

// AuditTrail gives the events with IDs above after, oldest first.
func (db *DB) AuditTrail(after int64) ([]api.Event, error) {
	return query(db, func(e *api.Event) []any {
		return []any{&e.ID, instant{&e.Time}, &e.Actor, &e.Tenant, &e.Action, &e.Status}
	}, "SELECT id, time, actor, tenant, action, status FROM audit WHERE id > ? ORDER BY id LIMIT ?", after, Page)
}
