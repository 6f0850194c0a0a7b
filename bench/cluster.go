package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// hops are the parts that a case puts between mrhost and the local disk.
type hops struct {
	// temporal runs the job on a cluster. scratch puts its shuffle on S3, and files its input and output.
	temporal, scratch, files bool
}

func (c benchCase) through(name string, h hops) benchCase {
	c.plain, c.name, c.hops, c.once = c.name, c.name+"-"+name, h, !c.data.fixed
	return c
}

// clusterCases adds one hop at a time.
func clusterCases() []benchCase {
	cases := []benchCase{tiny, tiny.through("temporal", hops{temporal: true})}
	for _, job := range []benchCase{wordcount, sorting} {
		twiceSpark := faster(2, "headline/"+job.name, spark)
		cases = append(cases, job,
			job.through("temporal", hops{temporal: true}).aiming(twiceSpark),
			job.through("s3-shuffle", hops{temporal: true, scratch: true}).aiming(twiceSpark),
			job.through("s3-all", hops{temporal: true, scratch: true, files: true}).aiming(twiceSpark),
		)
	}
	// A job that may skip records keeps each split a task.
	many := wordcount.with("20000-tasks", "input.split.max=1KiB", "limits.bad_records=1").scaled(20_000.0 * 1024 / gib).aiming(finishes())
	many.hops, many.once = hops{temporal: true}, true
	return append(cases, many)
}

// servers are Temporal with one worker, and S3. They share the machine with the timed command.
type servers struct {
	address string
	env     []string
	stops   []func()
}

const bucket = "s3://test/"

func (b *bench) startServers() error {
	var log bytes.Buffer
	if _, err := b.output("go", "build", "-C", b.checkout, "-o", b.program("s3server"), "./host/internal/testservers/s3server"); err != nil {
		return err
	}
	s3 := b.command(b.program("s3server"))
	s3.Stderr, s3.Cancel = &log, nil
	stdin, _ := s3.StdinPipe()
	stdout, _ := s3.StdoutPipe()
	if err := s3.Start(); err != nil {
		return err
	}
	if err := json.NewDecoder(stdout).Decode(&b.servers.env); err != nil {
		return failure("s3server", cmp.Or(s3.Wait(), err), &log)
	}
	b.servers.stops = append(b.servers.stops, func() { _, _ = stdin.Close(), s3.Wait() })

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := listener.Addr().String()
	_ = listener.Close()
	worker := b.command(b.program(ours), "worker", "--trial", "--cluster", address)
	worker.Env = append(worker.Env, "PATH="+filepath.Join(b.tools, "temporal", "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	worker.Cancel = func() error { return worker.Process.Signal(os.Interrupt) }
	if err := worker.Start(); err != nil {
		return err
	}
	b.servers.stops = append(b.servers.stops, func() { _, _ = worker.Cancel(), worker.Wait() })
	// Any job shows that the cluster is up.
	_, err = b.output(b.program(ours), "run", filepath.Join(b.checkout, "samples", "sort", "config.yaml"),
		"--cluster", address, "--scratch", bucket+"scratch", "--output", bucket+rand.Text())
	if err != nil {
		return fmt.Errorf("the cluster did not start; run .ci/install-temporal: %w", err)
	}
	b.servers.address = address
	return nil
}

// reroute sends a run of mrhost through hops. It gives the command, and where on S3 that leaves its output, if it does.
func (b *bench) reroute(h hops, args []string, in input) (_ []string, output string, err error) {
	if b.servers.address == "" {
		if err := b.startServers(); err != nil {
			return nil, "", err
		}
	}
	scratch := tempFolder
	if h.scratch {
		scratch = bucket + "scratch"
	}
	if h.files {
		uploaded := bucket + rand.Text()
		if _, err := b.output(b.program(ours), "convert", filepath.Join(in.folder, textFile), uploaded, "--to=text"); err != nil {
			return nil, "", err
		}
		output = bucket + rand.Text()
		args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--input=") })
		args = append(args, "--input="+uploaded, "--output="+output)
	}
	return append(args, "--cluster="+b.servers.address, "--scratch="+scratch), output, nil
}

// fetch brings an output from S3 to where it is checked.
func (b *bench) fetch(output string) error {
	if output == "" {
		return nil
	}
	file, err := os.Create(b.path(stdoutFile))
	if err != nil {
		return err
	}
	defer file.Close()
	var stderr bytes.Buffer
	cat := b.command(b.program(ours), "cat", output)
	cat.Stdout, cat.Stderr = file, &stderr
	return failure(ours, cat.Run(), &stderr)
}
