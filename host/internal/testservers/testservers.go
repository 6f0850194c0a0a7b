// Package testservers starts real S3 and HDFS servers on loopback for integration tests.
// .ci/install-stores installs them.
package testservers

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// server is a process with a folder of its own.
type server struct {
	folder string
	// litter is what it leaves outside its folder.
	litter []string
	cmd    *exec.Cmd
	exited chan struct{}
}

// tool gives the path of something that .ci/install-stores installed.
func tool(name string) (string, error) {
	home, _ := os.UserHomeDir()
	path := filepath.Join(cmp.Or(os.Getenv("MRHOST_TOOLS"), filepath.Join(home, ".cache", "mrhost-tools")), name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%w; run .ci/install-stores", err)
	}
	return path, nil
}

// start runs the command in the server's folder, and waits until ready gives no error.
func (s *server) start(cmd *exec.Cmd, ready func() error) error {
	log, err := os.Create(filepath.Join(s.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.folder, log, log
	dieWithParent(cmd)
	s.cmd, s.exited = cmd, make(chan struct{})
	started := make(chan error)
	go func() {
		// The parent that Linux watches is this thread, so no other goroutine may get to end it.
		runtime.LockOSThread()
		started <- cmd.Start()
		_ = cmd.Wait()
		close(s.exited)
	}()
	if err := <-started; err != nil {
		return err
	}
	for deadline := time.After(2 * time.Minute); ; {
		if err = ready(); err == nil {
			return nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-s.exited:
		case <-deadline:
		}
		printed, _ := os.ReadFile(log.Name())
		s.Stop()
		return fmt.Errorf("%s did not start: %w\n%s", cmd.Path, err, printed[max(len(printed)-4000, 0):])
	}
}

// Stop ends the server and removes its data.
func (s *server) Stop() {
	_ = s.cmd.Process.Kill()
	<-s.exited
	for _, path := range append(s.litter, s.folder) {
		_ = os.RemoveAll(path)
	}
}

// freePorts picks below the range that systems give to connections, which could take a port before its server does.
func freePorts(n int) (ports []int, _ error) {
	for tries := 0; len(ports) < n; tries++ {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", 20_000+rand.IntN(10_000)))
		if err != nil && tries < 100 {
			continue
		} else if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

// FreeAddress gives a loopback address for a server to listen on.
func FreeAddress() (string, error) {
	ports, err := freePorts(1)
	if err != nil {
		return "", err
	}
	return fmt.Sprint("127.0.0.1:", ports[0]), nil
}

// Setenv sets NAME=value pairs until the test ends.
func Setenv(t testing.TB, variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}
