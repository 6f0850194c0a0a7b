package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/vmihailenco/msgpack/v5"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
)

// A worker writes a child its Worker and then orders, and reads replies, all in msgpack.

// order has one of its first three fields set. A child carries out one Task or Drive at a time, which Cancel interrupts.
type order struct {
	Task   *taskTicket
	Drive  *driveOrder
	Cancel bool
	// Earlier is the last heartbeat of an earlier attempt.
	Earlier status
}

// reply is progress if Status is set, and otherwise ends an order.
type reply struct {
	Status *status
	// File names the attempt that a task saved.
	File string
	// Error goes into Temporal's history, so it holds nothing of a guest's. Passing says that another try may work.
	Error   string
	Passing bool
	// Overgrown has the child killed, for its memory.
	Overgrown bool
}

const (
	// idleTime is how long a child, with its modules, waits for more of its tenant's work.
	idleTime = time.Minute
	// stopTime is how long a cancelled task has to remove its files.
	stopTime = 10 * time.Second
)

// child is a process that serves one tenant all its life.
type child struct {
	tenant string
	cmd    *exec.Cmd
	orders *msgpack.Encoder
	// replies is closed when the process has ended.
	replies chan reply
	expiry  *time.Timer
}

// children keeps a worker's child processes.
type children struct {
	worker Worker
	log    *slog.Logger
	busy   sync.WaitGroup
	mu     sync.Mutex
	// idle is in the order of last use.
	idle []*child
}

// carryOut has a child of tenant follow an order, and heartbeats meanwhile.
func (c *children) carryOut(ctx context.Context, tenant string, o order) (reply, error) {
	c.busy.Add(1)
	defer c.busy.Done()
	_ = activity.GetHeartbeatDetails(ctx, &o.Earlier)
	last := o.Earlier
	process, err := c.take(tenant)
	if err != nil {
		return reply{}, err
	}
	c.log.Debug("handed over", "tenant", tenant, "process", process.cmd.Process.Pid)
	// A child that has died shows by its replies.
	_ = process.orders.Encode(o)
	beat := time.NewTicker(heartbeatInterval)
	defer beat.Stop()
	var overdue <-chan time.Time
	for done := ctx.Done(); ; {
		select {
		case answer, alive := <-process.replies:
			if answer.Status != nil {
				last = *answer.Status
				continue
			}
			if !alive || answer.Error != "" {
				// The next attempt counts its usage on from this.
				activity.RecordHeartbeat(ctx, last)
			}
			switch {
			case !alive && ctx.Err() != nil:
				return reply{}, context.Cause(ctx)
			case !alive:
				return reply{}, fmt.Errorf("its process ended with %s", process.cmd.ProcessState)
			case answer.Overgrown, o.Drive != nil && answer.Passing:
				// Such a driver may still be renewing its claim on the output.
				process.stop()
			default:
				c.release(process)
			}
			if answer.Error != "" && ctx.Err() != nil {
				return reply{}, context.Cause(ctx)
			}
			return answer, nil
		case <-beat.C:
			activity.RecordHeartbeat(ctx, last)
		case <-done:
			done = nil
			switch {
			case o.Task != nil:
				overdue = time.After(stopTime)
			case !temporal.IsCanceledError(context.Cause(ctx)):
				// The job is another driver's now, so this one must not clean up.
				_ = process.cmd.Process.Kill()
			}
			_ = process.orders.Encode(order{Cancel: true})
		case <-overdue:
			_ = process.cmd.Process.Kill()
		}
	}
}

func (c *children) take(tenant string) (*child, error) {
	c.mu.Lock()
	for i, process := range slices.Backward(c.idle) {
		if process.tenant == tenant {
			c.idle = slices.Delete(c.idle, i, i+1)
			if process.expiry.Stop() {
				c.mu.Unlock()
				return process, nil
			}
		}
	}
	c.mu.Unlock()
	return c.start(tenant)
}

func (c *children) start(tenant string) (*child, error) {
	cmd := exec.Command(c.worker.Child[0], c.worker.Child[1:]...)
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	process := &child{tenant: tenant, cmd: cmd, orders: msgpack.NewEncoder(in), replies: make(chan reply, 1)}
	go process.listen(out)
	_ = process.orders.Encode(c.worker)
	return process, nil
}

func (p *child) listen(out io.Reader) {
	defer close(p.replies)
	for decoder := msgpack.NewDecoder(out); ; {
		var answer reply
		if decoder.Decode(&answer) != nil {
			break
		}
		p.replies <- answer
	}
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

func (p *child) stop() {
	_ = p.cmd.Process.Kill()
	for range p.replies { //nolint:revive // waits for the end
	}
}

func (c *children) release(process *child) {
	c.mu.Lock()
	defer c.mu.Unlock()
	process.expiry = time.AfterFunc(idleTime, process.stop)
	if c.idle = append(c.idle, process); len(c.idle) > 2*c.worker.Slots+1 {
		c.idle[0].expiry.Reset(0)
		c.idle = slices.Delete(c.idle, 0, 1)
	}
}

// close ends all children, once their orders have been cancelled.
func (c *children) close() {
	c.busy.Wait()
	for _, process := range c.idle {
		process.stop()
	}
}
