package main

import (
	"bytes"
	"fmt"
	"html"
	"path"

	"github.com/dustin/go-humanize"
)

const (
	chartWidth = 760
	barStart   = 190
	longestBar = 420
	rowHeight  = 22
)

// chart draws the headline's times as bars. Each job has its own linear scale.
func (r *results) chart() []byte {
	var body bytes.Buffer
	text := func(x, y int, style, content string) {
		fmt.Fprintf(&body, "<text x=\"%d\" y=\"%d\" %s>%s</text>\n", x, y, style, html.EscapeString(content))
	}
	const bold, faint = `font-weight="bold"`, `fill="#59636e"`
	text(20, 30, bold+` font-size="16"`, "Wall time of the whole process; shorter is better")
	text(20, 50, faint, r.Machine+". Each job has its own scale.")
	y := 72
	for _, measurements := range r.cases("headline") {
		first := measurements[0]
		text(20, y+14, bold, path.Base(first.Case))
		text(20, y+32, faint, humanize.IBytes(uint64(first.Bytes)))
		own, measured := r.find(first.Case, ours)
		slowest := 0.0
		for _, m := range measurements {
			slowest = max(slowest, m.Seconds)
		}
		for _, m := range measurements {
			color, style, label, width := "#aeb8c2", "", m.String(), 0
			if m.Error == "" {
				width = max(1, int(longestBar*m.Seconds/slowest))
			}
			if m.Engine == ours {
				color, style = "#0969da", bold
			} else if measured && m.Error == "" {
				label += fmt.Sprintf(" (%.1f×)", m.Seconds/own.Seconds)
			}
			text(barStart-8, y+14, style+` text-anchor="end"`, m.Engine)
			fmt.Fprintf(&body, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"16\" fill=\"%s\"/>\n", barStart, y+2, width, color)
			text(barStart+width+8, y+14, style, label)
			y += rowHeight
		}
		y += rowHeight * max(1, 3-len(measurements))
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%%" height="100%%" fill="white"/>
%s</svg>
`, chartWidth, y, body.Bytes())
}
