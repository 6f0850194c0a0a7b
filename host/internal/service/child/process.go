package child

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// Process is the server's end of a running job.
type Process struct {
	cmd    *exec.Cmd
	events io.Reader
	orders chan Order
	stderr head
}

// Start runs argv, which must call Main. The process gets nothing of the server's environment if it will run guests.
func Start(argv []string, spec Spec) (*Process, error) {
	// A task has at most two orders under way.
	p := &Process{cmd: exec.Command(argv[0], argv[1:]...), orders: make(chan Order, 4*spec.Workers+16)}
	if spec.Cluster == nil {
		p.cmd.Dir, p.cmd.Env = spec.Root, []string{fmt.Sprint("GOMAXPROCS=", spec.Workers)}
	}
	p.cmd.Stderr, p.cmd.SysProcAttr, p.cmd.WaitDelay = &p.stderr, ownGroup(), time.Second
	stdin, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if p.events, err = p.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		// A write fails only if the process is gone, which Wait reports.
		encoder := json.NewEncoder(stdin)
		_ = encoder.Encode(spec)
		for order := range p.orders {
			_ = encoder.Encode(order)
		}
	}()
	return p, nil
}

// ID is the process's ID.
func (p *Process) ID() int { return p.cmd.Process.Pid }

// Send never blocks: a process that leaves its orders unread is killed.
func (p *Process) Send(order Order) {
	select {
	case p.orders <- order:
	default:
		p.Kill()
	}
}

// Kill ends the process and its compiler.
func (p *Process) Kill() { killGroup(p.cmd.Process) }

// Follow passes on events until the process ends or breaks the protocol.
func (p *Process) Follow(handle func(Event)) {
	lines := bufio.NewScanner(p.events)
	lines.Buffer(nil, maxEvent)
	for lines.Scan() {
		var event Event
		if json.Unmarshal(lines.Bytes(), &event) != nil {
			break
		}
		handle(event)
	}
	p.Kill()
}

// Exit describes a process that has ended.
type Exit struct {
	CPU            time.Duration
	Status, Stderr string
}

// Wait must follow Follow. After it, neither Send nor Kill may be called.
func (p *Process) Wait() Exit {
	close(p.orders)
	_ = p.cmd.Wait()
	state := p.cmd.ProcessState
	return Exit{state.UserTime() + state.SystemTime(), state.String(), p.stderr.kept.String()}
}

// head keeps the start of a stream.
type head struct{ kept bytes.Buffer }

func (h *head) Write(p []byte) (int, error) {
	h.kept.Write(p[:min(len(p), 8<<10-h.kept.Len())])
	return len(p), nil
}
