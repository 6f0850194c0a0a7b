package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// The limits of the compiling child.
const (
	compileTime   = 60 * time.Second
	compileMemory = 2 << 30
)

// refusedStatus is the exit status of a child that explains itself on stdout.
const refusedStatus = 3

// compile makes a cache entry for a guest in the empty folder dir.
func compile(ctx context.Context, binary []byte, dir string) error {
	m, err := parseGuest(binary)
	if err != nil {
		return err
	}
	m.Optimize()
	if err := m.Meter(entryExport, memoryExport); err != nil {
		return err
	}
	return writeEntry(ctx, m, dir)
}

func compileInChild(ctx context.Context, argv []string, binary []byte, dir string) error {
	if err := Check(binary); err != nil {
		return err
	}
	// The child keeps to the limit itself; this is for one that is stuck.
	limited, cancel := context.WithTimeout(ctx, compileTime+5*time.Second)
	defer cancel()
	child := exec.CommandContext(limited, argv[0], slices.Concat(argv[1:], []string{dir})...)
	child.Stdin = bytes.NewReader(binary)
	reason, err := child.Output()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case limited.Err() != nil:
		return tooSlow(compileTime)
	case child.ProcessState.ExitCode() == refusedStatus:
		return errors.New(printable(strings.TrimSpace(string(reason))))
	default:
		return fmt.Errorf("the process that compiles the module failed: %w", err)
	}
}

// CompileMain is the entry of the child that Options.Compiler starts. It reads a module from stdin,
// compiles it into the folder that is its one argument, and returns the exit status. The process
// must then exit, as that is what stops a compile that went over a limit.
func CompileMain(args []string) int {
	if len(args) != 1 {
		fmt.Fprintln(os.Stderr, "this command is started by mrhost itself, with a folder to compile into")
		return 2
	}
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(compileMemory / 2)
	err := within(compileTime, compileMemory, func() error {
		binary, err := io.ReadAll(os.Stdin)
		if err != nil {
			return err
		}
		return compile(context.Background(), binary, args[0])
	})
	if err != nil {
		fmt.Println(err)
		return refusedStatus
	}
	return 0
}

// within waits for work until it has taken too long or the process holds too much memory.
func within(duration time.Duration, memory uint64, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	deadline, poll := time.After(duration), time.Tick(5*time.Millisecond)
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for {
		select {
		case err := <-done:
			return err
		case <-deadline:
			return tooSlow(duration)
		case <-poll:
			if metrics.Read(held); held[0].Value.Uint64()-held[1].Value.Uint64() > memory {
				return fmt.Errorf("compiling the module needs more than the limit of %s of memory: split its largest functions", humanize.IBytes(memory))
			}
		}
	}
}

func tooSlow(limit time.Duration) error {
	return fmt.Errorf("compiling the module takes longer than the limit of %s: build a smaller one, or split its largest functions", limit)
}
