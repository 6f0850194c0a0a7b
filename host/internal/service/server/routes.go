package server

import (
	"net/http"
	"strings"

	"github.com/mrhost/mrhost/host/internal/service/api"
)

// Route is one endpoint. Every one needs a token.
type Route struct {
	Method, Path string
	Admin        bool
	// maxBody caps the request below the tenant's quota.
	maxBody int64
	// serve returns a value to send as JSON, or nil if it has answered itself.
	serve func(*call) (any, error)
}

const (
	smallBody     = 64 << 10
	maxSubmission = 8 << 20
	maxModule     = 64 << 20
	anySize       = 1 << 62
)

// Routes lists the endpoints.
func Routes() []Route {
	const get, put, post, remove = http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete
	return []Route{
		{get, "/{$}", false, 0, (*call).page},
		{get, "/healthz", false, 0, (*call).health},
		{get, "/v1/openapi.yaml", false, 0, (*call).openAPI},
		{get, "/v1/tenant", false, 0, (*call).describeTenant},
		{get, "/v1/ledger", false, 0, (*call).ledger},

		{post, "/v1/jobs", false, maxSubmission, (*call).submit},
		{get, "/v1/jobs", false, 0, (*call).listJobs},
		{get, "/v1/jobs/{id}", false, 0, (*call).describeJob},
		{get, "/v1/jobs/{id}/watch", false, 0, (*call).watch},
		{get, "/v1/jobs/{id}/logs", false, 0, (*call).logs},
		{get, "/v1/jobs/{id}/tasks", false, 0, (*call).tasks},
		{post, "/v1/jobs/{id}/cancel", false, 0, (*call).cancel},

		{put, "/v1/modules/{id}", false, maxModule, onModule((*call).putModule)},
		{get, "/v1/modules/{id}", false, 0, onModule((*call).listFolder)},
		{put, "/v1/files/{path...}", false, anySize, onPath((*call).putFile)},
		{get, "/v1/files/{path...}", false, 0, onPath((*call).getFile)},
		{remove, "/v1/files/{path...}", false, 0, onPath((*call).removeFile)},
		{get, "/v1/folders/{path...}", false, 0, onPath((*call).listFolder)},
		{put, "/v1/archives/{path...}", false, anySize, onPath((*call).putArchive)},
		{get, "/v1/archives/{path...}", false, 0, onPath((*call).getArchive)},

		{get, "/metrics", true, 0, (*call).writeMetrics},
		{get, "/v1/tenants", true, 0, (*call).listTenants},
		{http.MethodPatch, "/v1/tenants/{name}/quota", true, smallBody, (*call).changeQuota},
		{get, "/v1/tokens", true, 0, (*call).listTokens},
		{post, "/v1/tokens", true, smallBody, (*call).createToken},
		{remove, "/v1/tokens/{id}", true, 0, (*call).revokeToken},
		{get, "/v1/audit", true, 0, (*call).auditTrail},
	}
}

// Name is the route as OpenAPI writes it.
func (r Route) Name() string {
	return r.Method + " " + strings.NewReplacer("...", "", "{$}", "").Replace(r.Path)
}

func (s *server) handler() http.Handler {
	mux := http.NewServeMux()
	for _, route := range Routes() {
		mux.Handle(route.Method+" "+route.Path, s.guarded(route))
	}
	mux.Handle("/", s.guarded(Route{Method: "ANY", Path: "other", serve: func(*call) (any, error) {
		return nil, api.Errorf(http.StatusNotFound, "there is no such endpoint; /v1/openapi.yaml lists them")
	}}))
	return mux
}
