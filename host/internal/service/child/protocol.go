// Package child runs one job in a process of its own, and holds both ends of the pipes to it.
//
// The server writes a Spec and then orders, and the process writes events, each as a line of JSON.
// The process ends at once when its stdin closes, so it dies with the server.
package child

import (
	"time"

	"github.com/mrhost/mrhost/host/internal/config"
	"github.com/mrhost/mrhost/host/internal/report"
	"github.com/mrhost/mrhost/host/internal/service/api"
)

// Spec is the job of a process.
type Spec struct {
	// Job has been admitted: its paths are relative to Root, and its limits are within the quota.
	Job               config.Job
	Overwrite, Resume bool
	// Owner marks the outputs as this job's.
	Owner string
	// Data is the server's folder, which no message may name. Root and Cache are the tenant's, within it.
	Data, Root, Cache string
	Compiler          []string
	Workers           int
	Cluster           *Remote `json:",omitzero"`
}

// Order is a message to the process. It has one field set. Tasks are numbered from 1.
type Order struct {
	Run, Yield int    `json:",omitzero"`
	Grant      *Grant `json:",omitzero"`
	// Stop ends the job, and keeps what it can resume from.
	Stop bool `json:",omitzero"`
}

// Grant answers a Reserve.
type Grant struct {
	Bytes   int64
	Refusal string
}

// Event is a message from the process. It has one field set.
type Event struct {
	Acquire                   *Acquire         `json:",omitzero"`
	Started, Yielded, Release int              `json:",omitzero"`
	Reserve                   *Reserve         `json:",omitzero"`
	Usage                     *Usage           `json:",omitzero"`
	Progress                  *report.Progress `json:",omitzero"`
	Log                       *report.Log      `json:",omitzero"`
	// Span is a task that a cluster has run.
	Span   *api.Span `json:",omitzero"`
	Result *Result   `json:",omitzero"`
}

// Acquire asks for slots.
type Acquire struct {
	ID, Cores int
	Task      string
}

// Reserve asks for room on the disk.
type Reserve struct {
	Spill      bool
	Need, Want int64
}

// Usage is what the process has used so far. Memory is its peak, or 0 where the system does not say.
type Usage struct {
	CPU                      time.Duration
	Memory, Written, Spilled int64
}

// Result is the last event.
type Result struct {
	Report    *report.Report
	Error     string
	BadConfig bool
	// Stopped says that an order or a signal ended the job early.
	Stopped bool
}

// The limits of what a process sends.
const (
	maxEvent  = 16 << 20
	maxReport = 1 << 20
	maxError  = 32 << 10
)
