//go:build integration && unix

package cluster_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/proto"

	"github.com/mrhost/mrhost/host/internal/testservers"
)

const apiKey = "the-api-key"

// guard puts before Temporal, whose development server has neither, a proxy that wants a client's certificate and an API key.
// It gives the flags for the former.
func (s *site) guard() (flags []string) {
	forward := s.toTemporal()
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+apiKey && len(r.TLS.PeerCertificates) > 0 {
			forward.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	proxy.EnableHTTP2, proxy.Config.ErrorLog, proxy.TLS = true, forward.ErrorLog, &tls.Config{ClientAuth: tls.RequestClientCert}
	proxy.StartTLS()
	s.Cleanup(proxy.Close)
	s.address = proxy.Listener.Addr().String()
	certificate := s.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})))
	key := must(x509.MarshalPKCS8PrivateKey(proxy.TLS.Certificates[0].PrivateKey))
	return []string{
		"--cluster-tls-ca", certificate, "--cluster-tls-name", "example.com", "--cluster-tls-cert", certificate,
		"--cluster-tls-key", s.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))),
	}
}

func TestTLSAndAnAPIKeyAndNoSecretInHistory(t *testing.T) {
	s := newSite(t)
	flags := s.guard()
	keyed := s.with("TEMPORAL_API_KEY=" + apiKey)
	config := s.config("private-record\nprint\n", "job: map\nparams: {password: private-param}\ninput: {paths: [in]}")
	s.with("TEMPORAL_API_KEY=wrong").run(config, flags...).wait(1, "TEMPORAL_API_KEY")
	keyed.run(config, flags[:4]...).wait(1, "cannot use Temporal")
	keyed.run(config).wait(1, "certificate")

	worker := keyed.worker(flags...)
	succeeding := keyed.run(config, flags...)
	succeeding.wait(0)
	s.wantOutput("out", "print\t1\nprivate-record\t1\n")
	s.write("in", "error\n")
	failing := keyed.run(config, append(flags, "--output=failed")...)
	failing.wait(1, "told to fail")

	temporal := must(client.Dial(client.Options{HostPort: temporalAddress, Logger: slog.New(slog.DiscardHandler)}))
	defer temporal.Close()
	seen := worker.stderr.String()
	for _, id := range regexp.MustCompile(`(?:job|batch)=(job-\S+)`).FindAllStringSubmatch(seen, -1) {
		for events := temporal.GetWorkflowHistory(t.Context(), id[1], "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			seen += string(must(proto.Marshal(must(events.Next()))))
		}
	}
	if !strings.Contains(seen, s.scratch) || !strings.Contains(seen, "the task failed") {
		t.Fatal("the histories were not read")
	}
	for _, secret := range []string{apiKey, testservers.AccessKey, testservers.SecretKey, "private-", "printed", "told to fail"} {
		if strings.Contains(seen, secret) {
			t.Errorf("Temporal's history or the worker's log holds %q", secret)
		}
	}
}
