package server

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/mrhost/mrhost/host/internal/service/api"
)

// maxOpenRequests bounds the connections and memory that one tenant can tie up.
const maxOpenRequests = 128

// gate limits one tenant's requests.
type gate struct {
	rate *rate.Limiter
	open atomic.Int64
}

func (s *server) gate(tenant string, quota api.Quota) *gate {
	s.mu.Lock()
	defer s.mu.Unlock()
	limit, burst := rate.Limit(quota.RequestRate), int(quota.RequestRate)
	g := s.gates[tenant]
	if g == nil {
		g = &gate{rate: rate.NewLimiter(limit, burst)}
		s.gates[tenant] = g
	}
	g.rate.SetLimit(limit)
	g.rate.SetBurst(burst)
	return g
}

// admitted serves a route if the call's token, role, rate and size allow.
func (c *call) admitted(route Route) (value any, err error) {
	scheme, secret, _ := strings.Cut(c.request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		secret = ""
	}
	if c.token, err = c.db.Authenticate(strings.TrimSpace(secret)); err != nil {
		return nil, err
	}
	c.tenant = c.token.Tenant
	if c.quota, err = c.db.Quota(c.tenant); err != nil {
		return nil, err
	}
	g := c.gate(c.tenant, c.quota)
	defer g.open.Add(-1)
	if g.open.Add(1) > maxOpenRequests {
		return nil, api.Errorf(http.StatusTooManyRequests, "you have %d requests under way, which is the limit; wait for one to end", maxOpenRequests)
	}
	if !g.rate.Allow() {
		return nil, api.Errorf(http.StatusTooManyRequests, "your quota request_rate of %d a second is used up; slow down", c.quota.RequestRate)
	}

	actAs := cmp.Or(c.request.Header.Get(api.TenantHeader), c.tenant)
	privileged := route.Admin || actAs != c.tenant
	refused := privileged && !c.token.Admin
	if method := c.request.Method; refused || method != http.MethodGet && method != http.MethodHead {
		defer func() { c.audit(err) }()
	}
	if refused {
		return nil, api.Errorf(http.StatusForbidden, "this needs a token with the admin role")
	}
	if actAs != c.tenant {
		if c.quota, err = c.db.Quota(actAs); err != nil {
			return nil, err
		}
		c.tenant = actAs
	}
	limit := min(route.maxBody, c.quota.RequestSize)
	if route.maxBody > 0 && c.request.ContentLength > limit {
		return nil, c.tooLarge(limit)
	}
	c.body = http.MaxBytesReader(c.ResponseWriter, c.request.Body, limit)
	return route.serve(c)
}

// audit records the call before it is answered.
func (c *call) audit(err error) {
	path := c.request.URL.EscapedPath()
	if strings.HasPrefix(path, "/v1/tokens/") {
		// A token can be revoked by its secret, which must not be kept.
		path = "/v1/tokens"
	}
	event := api.Event{
		Actor: c.token.ID, Tenant: c.tenant, Status: http.StatusOK,
		Action: strings.TrimSpace(fmt.Sprintf("%.10s %.300s %.500s", c.request.Method, path, c.subject)),
	}
	if err != nil {
		event.Status = refusalFor(err).Status
	}
	if err := c.db.Audit(event); err != nil {
		c.log.Error("cannot add to the audit trail", "action", event.Action, "token", event.Actor, "error", err)
	}
}
