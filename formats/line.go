package formats

import (
	"bytes"
	"errors"
	"io"
	"math"
)

const byteOrderMark = "\xef\xbb\xbf"

// lines cuts a window into records at LF, CRLF and CR, or at a delimiter. A record belongs to
// the range that holds the start of the delimiter before it, or the last byte of the line ending.
type lines struct {
	*window
	delimiter []byte
	// last is the offset of the last record that the range can own.
	last int64
	// easy is where the stretch of buf ends in which every LF ends a wanted line.
	easy int
	// lf and cr are offsets before which the unread bytes hold no such byte.
	lf, cr int64
}

func newLines(w *window, delimiter string) lines {
	l := lines{window: w, delimiter: []byte(delimiter), last: w.owned.End + int64(max(len(delimiter)-1, 0))}
	if w.owned.Start > 0 && w.err == nil {
		l.skipTo(w.owned.Start + int64(max(len(delimiter), 1)))
	}
	return l
}

// skipTo drops the records that start before first. It buffers none of them, and gives up
// at the range's end, so a range inside a long line costs only its own length.
func (l *lines) skipTo(first int64) {
	for l.err == nil {
		end, next := l.find(l.pos)
		switch {
		case next > 0:
			if l.pos = next; l.offset() >= first {
				return
			}
		case l.base+int64(end) > l.last:
			l.err = io.EOF
		default:
			if l.pos = end; !l.fill() {
				l.end(nil)
			}
		}
	}
}

// next gives a record and its offset. The record is valid until the next call.
func (l *lines) next() (line []byte, offset int64, ok bool) {
	if w := l.window; w.pos < l.easy {
		rest := w.buf[w.pos:l.easy]
		if n := bytes.IndexByte(rest, '\n'); n >= 0 {
			offset = w.offset()
			w.pos += n + 1
			return rest[:n], offset, true
		}
	}
	return l.nextHard()
}

func (l *lines) nextHard() (line []byte, offset int64, ok bool) {
	l.easy, offset = 0, l.offset()
	if l.err == nil && offset > l.last {
		l.err = io.EOF
	}
	if l.err != nil {
		return nil, 0, false
	}
	end, next := l.find(l.pos)
	for next == 0 && int64(end-l.pos) <= l.maxRecord {
		searched := end - l.pos
		more := l.fill()
		if end, next = l.find(l.pos + searched); !more && next == 0 {
			if rest := l.unread(); !errors.Is(l.sourceErr, io.EOF) || len(rest) == 0 || offset == 0 && string(rest) == byteOrderMark {
				l.end(nil)
				return nil, 0, false
			}
			end, next = len(l.buf), len(l.buf)
		}
	}
	if int64(end-l.pos) > l.maxRecord {
		l.fail(offset, recordAboveLimit(l.maxRecord))
		return nil, 0, false
	}
	line, l.pos = l.buf[l.pos:end], next
	if offset == 0 {
		line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	}
	if len(l.delimiter) == 0 {
		l.easy = int(max(0, min(l.cr-l.base, l.last+1-l.base, int64(next)+l.maxRecord)))
	}
	return line, offset, true
}

// find looks for a terminator in buf[from:], and gives its start and its end.
// If there is none yet, next is 0 and end is where to look again after a fill.
func (l *lines) find(from int) (end, next int) {
	if len(l.delimiter) > 0 {
		if i := bytes.Index(l.buf[from:], l.delimiter); i >= 0 {
			return from + i, from + i + len(l.delimiter)
		}
		return max(from, len(l.buf)-len(l.delimiter)+1), 0
	}
	lf, cr := l.index('\n', from, &l.lf), l.index('\r', from, &l.cr)
	switch {
	case lf < cr:
		return lf, lf + 1
	case cr == len(l.buf), cr == len(l.buf)-1 && !errors.Is(l.sourceErr, io.EOF):
		return cr, 0
	case lf == cr+1 && lf < len(l.buf):
		return cr, lf + 1
	default:
		return cr, cr + 1
	}
}

// index finds c in buf[from:], or gives len(buf). Through known, no byte is searched twice.
func (l *lines) index(c byte, from int, known *int64) int {
	at := int(max(int64(from), *known-l.base))
	if i := bytes.IndexByte(l.buf[at:], c); i >= 0 {
		at += i
	} else {
		at = len(l.buf)
	}
	*known = l.base + int64(at)
	return at
}

// clearOfDelimiters steps back from offset to a point that no occurrence of the delimiter
// straddles. A scan from there agrees with a scan from the start of the file, even where
// occurrences overlap as "\n\n" does in "\n\n\n".
func clearOfDelimiters(f File, offset int64, delimiter []byte) (int64, error) {
	reach := int64(len(delimiter) - 1)
	if reach <= 0 {
		return offset, nil
	}
	var chunk []byte
	for chunkStart := int64(math.MaxInt64); ; {
		from, to := max(offset-reach, 0), min(offset+reach, f.Size)
		if from < chunkStart {
			chunkStart = max(from-min(2*int64(len(chunk)), readSize), 0)
			chunk = make([]byte, to-chunkStart)
			if _, err := io.ReadFull(&sizedReader{f, chunkStart}, chunk); err != nil {
				return offset, err
			}
		}
		i := bytes.Index(chunk[from-chunkStart:to-chunkStart], delimiter)
		if i < 0 {
			return offset, nil
		}
		offset = from + int64(i)
	}
}
