package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/mrhost/mrhost/host/internal/report"
)

// lineInterval is the time between plain progress lines within one phase.
const lineInterval = 5 * time.Second

// monitor shows a running job: a bar on a terminal, a few plain lines elsewhere, and its logs.
// It is safe for concurrent use.
type monitor struct {
	out io.Writer
	// quiet leaves progress out, and pipeline puts the step's name in it.
	quiet, pipeline bool

	mu       sync.Mutex
	last     report.Progress
	lastLine time.Time
	bar      *progressbar.ProgressBar
	// drawn says that the cursor's line may hold progress.
	drawn bool
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (m *monitor) progress(p report.Progress) {
	if m.quiet {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	newRound := p.Step != m.last.Step || p.Round != m.last.Round
	newPhase := newRound || p.Phase != m.last.Phase
	switch {
	case isTerminal(m.out) && os.Getenv("TERM") != "dumb":
		if newPhase || p.Total != m.last.Total {
			m.clearBar()
		}
		m.drawBar(p)
	// After its first round, a loop gets one line a round.
	case newRound || newPhase && p.Round <= 1 || time.Since(m.lastLine) >= lineInterval:
		m.printLine(p)
	}
	m.last = p
}

func (m *monitor) title(p report.Progress) string {
	if !m.pipeline || p.Step == "" {
		return visible(p.Phase)
	}
	return stepTitle(p.Step, p.Round) + ": " + visible(p.Phase)
}

func (m *monitor) printLine(p report.Progress) {
	line := m.title(p)
	switch {
	case p.Total <= 0:
	case p.Done == 0:
		line += fmt.Sprintf(" %s in %s", size(p.Total), count(int64(p.Tasks), "task"))
	default:
		line += fmt.Sprintf(" %d%% of %s, %d of %s done",
			100*min(p.Done, p.Total)/p.Total, size(p.Total), p.TasksDone, count(int64(p.Tasks), "task"))
	}
	fmt.Fprintln(m.out, line)
	m.lastLine = time.Now()
}

// drawBar ignores the terminal's errors, which are no reason to fail a job.
func (m *monitor) drawBar(p report.Progress) {
	m.drawn = true
	title := m.title(p)
	if p.Tasks > 0 {
		title += fmt.Sprintf(" %d/%d", p.TasksDone, p.Tasks)
	}
	if p.Total <= 0 {
		fmt.Fprintf(m.out, "%s%s...", eraseLine, title)
		return
	}
	if m.bar == nil {
		m.bar = progressbar.NewOptions64(p.Total,
			progressbar.OptionSetWriter(m.out),
			progressbar.OptionSetDescription(title),
			progressbar.OptionUseANSICodes(true),
			progressbar.OptionFullWidth(),
			progressbar.OptionShowBytes(true),
			progressbar.OptionUseIECUnits(true),
			progressbar.OptionThrottle(100*time.Millisecond),
		)
	}
	m.bar.Describe(title)
	_ = m.bar.Set64(min(p.Done, p.Total))
}

const eraseLine = "\r\x1b[K"

func (m *monitor) erase() {
	if m.drawn {
		fmt.Fprint(m.out, eraseLine)
	}
}

func (m *monitor) clearBar() {
	m.erase()
	m.bar = nil
}

// log prints a guest's line after its task, or a notice. The bar returns with the next progress.
func (m *monitor) log(entry report.Log) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.erase()
	prefix := "mrhost:"
	if entry.Task != "" {
		prefix = "[" + visible(entry.Task) + "]"
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(entry.Message, "\n"), "\n") {
		fmt.Fprintln(m.out, prefix, visible(strings.TrimSuffix(line, "\r")))
	}
}

// close takes the bar off the screen.
func (m *monitor) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clearBar()
}

func stepTitle(name string, round int) string {
	if round == 0 {
		return visible(name)
	}
	return fmt.Sprintf("%s round %d", visible(name), round)
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
