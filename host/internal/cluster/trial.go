package cluster

import (
	"context"
	"errors"
	"io"
	"net"
	"os/exec"

	"github.com/mrhost/mrhost/host/internal/config"
)

// TrialServer gives the command that runs Temporal's development server on a loopback address, with its
// telemetry off. The program temporal must be on PATH. Without --db-filename among flags it forgets all when it ends.
func TrialServer(ctx context.Context, address string, log io.Writer, flags ...string) (*exec.Cmd, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil || host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, config.Errorf("a trial cluster lets anyone in, so it listens on loopback only; try --cluster 127.0.0.1:7233")
	}
	cmd := exec.CommandContext(ctx, "temporal", append([]string{
		"server", "start-dev", "--ip", host, "--port", port, "--log-level", "never",
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false",
		"--dynamic-config-value", "matching.enableFairness=true",
	}, flags...)...)
	if cmd.Err != nil {
		return nil, errors.New("a trial cluster needs Temporal's command, temporal, on PATH; conda-forge has it as temporalio-cli, and Homebrew as temporal")
	}
	cmd.Env = append(cmd.Environ(), "TEMPORAL_VERSION_CHECK_DISABLED=1")
	cmd.Stdout, cmd.Stderr = log, log
	return cmd, nil
}
