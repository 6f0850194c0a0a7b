package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// meterVariable makes this program time the command in its arguments. It names a file for the command's stdout.
//
// Linux starts a child's peak resident size at its parent's, so the parent must be a fresh, small process.
const meterVariable = "MRHOST_BENCH_METER"

// usage is what a whole process took.
type usage struct {
	Seconds   float64
	PeakBytes int64
}

func meterMain(args []string) int {
	if err := meter(os.Getenv(meterVariable), args); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func meter(stdoutPath string, args []string) error {
	stdout, err := os.Create(stdoutPath)
	if err != nil {
		return err
	}
	defer stdout.Close()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = stdout, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(usage{time.Since(start).Seconds(), peakBytes(cmd.ProcessState)})
}
