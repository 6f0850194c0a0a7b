package testservers

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
)

// Fault is what a proxy does to a request.
type Fault int

// The faults.
const (
	// Pass hands the request on.
	Pass Fault = iota
	// Throttle answers 503 SlowDown.
	Throttle
	// Deny answers 403 AccessDenied, which no client tries again.
	Deny
	// Drop closes the connection before the server sees the request.
	Drop
	// LoseAnswer lets the server do the work, then closes the connection.
	LoseAnswer
	// Cut closes the connection after at most 100 KiB of the answer's body.
	Cut
)

// Proxy stands before an S3 server, and fails some requests.
type Proxy struct {
	// Endpoint is http://127.0.0.1:PORT.
	Endpoint string
	// Requests counts all that arrived.
	Requests atomic.Int64
}

// Flaky fails every nth request, with each passing fault in turn.
func Flaky(n int64) func(int64, *http.Request) Fault {
	return func(number int64, _ *http.Request) Fault {
		if number%n != 0 {
			return Pass
		}
		return []Fault{Throttle, Drop, LoseAnswer, Cut}[number/n%4]
	}
}

// StartProxy serves until the test ends. It asks choose, perhaps concurrently, about each request, numbered from 1.
func StartProxy(t testing.TB, endpoint string, choose func(number int64, r *http.Request) Fault) *Proxy {
	target, err := url.Parse(endpoint)
	if err != nil {
		t.Fatal(err)
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport = &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}
	p := &Proxy{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch choose(p.Requests.Add(1), r) {
		case Pass:
			forward.ServeHTTP(w, r)
		case Throttle:
			http.Error(w, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
		case Deny:
			http.Error(w, "<Error><Code>AccessDenied</Code></Error>", http.StatusForbidden)
		case LoseAnswer:
			forward.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case Drop:
			panic(http.ErrAbortHandler)
		case Cut:
			forward.ServeHTTP(&cutWriter{w, 100 << 10}, r)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.Endpoint = server.URL
	return p
}

// Env gives the variables that lead to the proxy.
func (p *Proxy) Env() []string { return S3Env(p.Endpoint) }

type cutWriter struct {
	http.ResponseWriter
	left int
}

func (w *cutWriter) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p[:min(len(p), w.left)])
	if w.left -= n; n < len(p) {
		_ = http.NewResponseController(w.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}
