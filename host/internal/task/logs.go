package task

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/mrhost/mrhost/host/internal/report"
	"github.com/mrhost/mrhost/host/internal/sandbox"
)

// What one task may log or print. The rest is dropped, with a notice.
const (
	maxLogLines = 1000
	maxLogLine  = 8 << 10
)

// logs passes a task's lines on. It is safe for concurrent use.
type logs struct {
	task  string
	log   func(report.Log)
	mu    sync.Mutex
	lines int
}

func (l *logs) notice(message string) {
	if l.log != nil {
		l.log(report.Log{Message: l.task + ": " + message})
	}
}

func (l *logs) line(text []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch l.lines++; {
	case l.log == nil:
	case l.lines <= maxLogLines:
		l.log(report.Log{Task: l.task, Message: shorten(text, maxLogLine)})
	case l.lines == maxLogLines+1:
		l.notice(fmt.Sprintf("the guest has logged %d lines, which is the limit for a task; the rest are dropped", maxLogLines))
	}
}

// printer turns one of an instance's output streams into lines.
type printer struct {
	logs    *logs
	partial []byte
	// held has the lines from the start of what may be a crash report, which is not to be shown twice.
	held [][]byte
}

func (p *printer) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		p.partial = append(p.partial, piece[:min(len(piece), max(maxLogLine+1-len(p.partial), 0))]...)
		if piece[len(piece)-1] == '\n' {
			p.endLine()
		}
	}
	return len(text), nil
}

func (p *printer) endLine() {
	switch line := bytes.TrimRight(p.partial, "\r\n"); {
	case len(p.partial) == 0 || len(p.held) > maxLogLines:
	case len(p.held) > 0 || sandbox.StartsCrashReport(line):
		p.held = append(p.held, bytes.Clone(line))
	default:
		p.logs.line(line)
	}
	p.partial = p.partial[:0]
}

// close passes on what is left, unless it is the report of a crash that the task's error tells of.
func (p *printer) close(crashed bool) {
	if p.endLine(); !crashed {
		for _, line := range p.held {
			p.logs.line(line)
		}
	}
}
