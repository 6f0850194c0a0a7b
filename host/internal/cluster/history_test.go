//go:build integration && unix

package cluster_test

import (
	"encoding/base64"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
)

func plainHTTP2() *http.Protocols {
	protocols := new(http.Protocols)
	protocols.SetUnencryptedHTTP2(true)
	return protocols
}

func (s *site) toTemporal() *httputil.ReverseProxy {
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.address})
	forward.Transport, forward.ErrorLog = &http.Transport{Protocols: plainHTTP2()}, log.New(io.Discard, "", 0)
	return forward
}

// A busy server gives this refusal by itself, but too rarely for a test.
func TestTemporalDisownsAPlaceInAHistory(t *testing.T) {
	s := newSite(t)
	config, want := s.ordered()
	refusal := status.New(codes.InvalidArgument, "branch tokens don't match").Proto()
	refusal.Details = []*anypb.Any{{TypeUrl: "type.googleapis.com/temporal.server.api.errordetails.v1.CurrentBranchChangedFailure"}}
	forward, reads := s.toTemporal(), atomic.Int64{}
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/GetWorkflowExecutionHistory") || reads.Add(1)%3 != 0 {
			forward.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/grpc")
		w.Header().Set("Grpc-Status", "3")
		w.Header().Set("Grpc-Message", refusal.Message)
		w.Header().Set("Grpc-Status-Details-Bin", base64.RawStdEncoding.EncodeToString(must(proto.Marshal(refusal))))
	}))
	proxy.Config.Protocols = plainHTTP2()
	proxy.Start()
	t.Cleanup(proxy.Close)
	s.address = proxy.Listener.Addr().String()

	s.worker()
	s.run(config, "--patience=1m").wait(0, "MAP_INPUT_RECORDS")
	if s.wantOutput("out", want); reads.Load() < 6 {
		t.Errorf("only %d reads of a history met the proxy", reads.Load())
	}
	s.wantSwept()
}
