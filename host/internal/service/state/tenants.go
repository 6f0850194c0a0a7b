package state

import (
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"strings"

	"github.com/mrhost/mrhost/host/internal/service/api"
)

// NewID returns a name that cannot be guessed.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// addTenant admits only names that are safe as a folder's on every system, and as a metric's label.
func (t *transaction) addTenant(name string) {
	if name == "" || len(name) > 32 || name[0] == '-' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		t.err = api.Errorf(http.StatusBadRequest, "%.64q cannot name a tenant; use up to 32 lower-case letters, digits, - and _", name)
	}
	t.exec("INSERT OR IGNORE INTO tenants VALUES (?, ?)", name, document{api.DefaultQuota()})
}

// Tenants gives the names of all tenants.
func (db *DB) Tenants() ([]string, error) {
	return query(db, func(name *string) []any { return []any{name} }, "SELECT name FROM tenants ORDER BY name")
}

const selectQuota = "SELECT quota FROM tenants WHERE name = ?"

func noTenant(name string) error {
	return api.Errorf(http.StatusNotFound, "there is no tenant %.64q; its first token creates it", name)
}

// Quota gives a tenant's quota.
func (db *DB) Quota(tenant string) (api.Quota, error) {
	quota := api.DefaultQuota()
	err := db.readers.QueryRow(selectQuota, tenant).Scan(document{&quota})
	return quota, found(err, noTenant(tenant))
}

// ChangeQuota edits a tenant's quota.
func (db *DB) ChangeQuota(tenant string, edit func(*api.Quota) error) (api.Quota, error) {
	quota := api.DefaultQuota()
	err := db.change(func(tx *transaction) {
		if tx.scan(selectQuota, []any{tenant}, document{&quota}); tx.err == nil {
			tx.err = edit(&quota)
		}
		if tx.err == nil {
			tx.err = quota.Validate()
		}
		tx.exec("UPDATE tenants SET quota = ? WHERE name = ?", document{quota}, tenant)
	})
	return quota, found(err, noTenant(tenant))
}

const tokenColumns = "id, tenant, admin, created, revoked"

func tokenFields(t *api.Token) []any {
	return []any{&t.ID, &t.Tenant, &t.Admin, instant{&t.Created}, &t.Revoked}
}

// A secret has 128 random bits, so a fast hash is enough.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// CreateToken makes a token, and its tenant if that is new. Only a hash of the secret is kept.
func (db *DB) CreateToken(tenant string, admin bool) (token api.Token, err error) {
	id := NewID()
	token.Secret = "mrh_" + id + "_" + strings.ToLower(rand.Text())
	err = db.change(func(tx *transaction) {
		tx.addTenant(tenant)
		tx.scan("INSERT INTO tokens (id, hash, tenant, admin, created) VALUES (?, ?, ?, ?, ?) RETURNING "+tokenColumns,
			[]any{id, hash(token.Secret), tenant, admin, now()}, tokenFields(&token)...)
	})
	return token, err
}

// Authenticate finds the token of a secret, unless it is revoked.
func (db *DB) Authenticate(secret string) (token api.Token, err error) {
	err = db.readers.QueryRow("SELECT "+tokenColumns+" FROM tokens WHERE hash = ? AND NOT revoked", hash(secret)).Scan(tokenFields(&token)...)
	return token, found(err, api.Errorf(http.StatusUnauthorized, "the token is missing, unknown or revoked; ask the server's operator for one"))
}

// Tokens lists all tokens.
func (db *DB) Tokens() ([]api.Token, error) {
	return query(db, tokenFields, "SELECT "+tokenColumns+" FROM tokens ORDER BY tenant, created")
}

// RevokeToken ends a token, given its ID or its secret.
func (db *DB) RevokeToken(id string) (token api.Token, err error) {
	err = db.change(func(tx *transaction) {
		tx.scan("UPDATE tokens SET revoked = 1 WHERE id = ? OR hash = ? RETURNING "+tokenColumns, []any{id, hash(id)}, tokenFields(&token)...)
	})
	return token, found(err, api.Errorf(http.StatusNotFound, "there is no such token; 'mrhost token list' gives their IDs"))
}
