package task

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/host/internal/config"
	"github.com/mrhost/mrhost/host/internal/sandbox"
)

const maxHello = 1 << 20

// Describe starts a module under the default limits and returns its hello.
func Describe(ctx context.Context, module *sandbox.Module) (abi.Hello, error) {
	return DescribeWithin(ctx, module, config.Limits{GuestMemory: 512 << 20, Timeout: time.Minute}, nil)
}

// DescribeWithin is Describe under a job's limits and, unless slots is nil, in one of its slots.
func DescribeWithin(ctx context.Context, module *sandbox.Module, limits config.Limits, slots Slots) (abi.Hello, error) {
	settings := sandboxConfig(limits)
	if slots != nil {
		slot, err := acquire(ctx, slots, Claim{Task: "describe", Cores: 1})
		if err != nil {
			return abi.Hello{}, err
		}
		defer slot.Release()
		settings.Yield = func() error { return slot.Yield(ctx) }
	}
	var greeter greeter
	_, err := module.Run(ctx, settings, &greeter)
	switch {
	case errors.Is(err, errGreeted):
		return greeter.hello, nil
	case err == nil:
		return abi.Hello{}, errors.New("the module ended without describing a job: its main function must hand one to the SDK")
	default:
		return abi.Hello{}, fmt.Errorf("starting the module: %w", err)
	}
}

func sandboxConfig(limits config.Limits) sandbox.Config {
	return sandbox.Config{Memory: int64(limits.GuestMemory), Timeout: limits.Timeout, Fuel: limits.Fuel}
}

var errGreeted = errors.New("the hello has come")

// greeter stops a guest at its hello.
type greeter struct{ hello abi.Hello }

func (*greeter) Read() (sandbox.Frame, error) {
	return sandbox.Frame{}, brokenFrame("it read before its hello")
}

func (g *greeter) Write(frame []byte) (err error) {
	if g.hello, err = parseHello(frame); err != nil {
		return err
	}
	return errGreeted
}

func parseHello(frame []byte) (abi.Hello, error) {
	if len(frame) > maxHello {
		return abi.Hello{}, brokenFrame("its hello is over the limit of %d bytes", maxHello)
	}
	d := abi.Decoder{Data: frame}
	if d.Int() != abi.FrameHello {
		return abi.Hello{}, brokenFrame("its first frame is not a hello")
	}
	hello := d.Hello()
	if d.Err != nil {
		return abi.Hello{}, brokenFrame("in its hello: %v", d.Err)
	}
	return hello, nil
}
