// Package quicktime reads and writes times for package time in Go guests. It takes the layouts whose parts all have
// a fixed width, and studies each one once, where package time does so at every call.
package quicktime

// Fields is a time as it is written. Zone is in minutes east of UTC.
type Fields struct{ Year, Month, Day, Hour, Minute, Second, Zone int }

// A time is written as pairs of digits, which have these indexes.
const (
	century = iota
	year
	month
	day
	hour
	minute
	second
	zoneHour
	zoneMinute
)

type pair struct{ at, index uint8 }

// Layout has the places of a layout's parts. They are the same in every time that it writes.
type Layout struct {
	text     string
	isFixed  bool
	pairs    []pair
	literals []uint8
	// monthName and sign are -1 if the layout has no such part.
	monthName, sign int
}

// A Lexer cuts a layout around its first part, such as "2006" or "Jan". The part is empty if there is none.
type Lexer func(layout string) (before, part, after string)

// partPairs has the pairs in each part, from its start.
func partPairs(part string) []pair {
	switch part {
	case "2006":
		return []pair{{0, century}, {2, year}}
	case "01":
		return []pair{{0, month}}
	case "02":
		return []pair{{0, day}}
	case "15":
		return []pair{{0, hour}}
	case "04":
		return []pair{{0, minute}}
	case "05":
		return []pair{{0, second}}
	case "-0700", "-07:00":
		return []pair{{1, zoneHour}, {uint8(len(part) - 2), zoneMinute}}
	}
	return nil
}

func study(text string, lex Lexer) *Layout {
	l := &Layout{text: text, monthName: -1, sign: -1}
	seen := 0
	for rest := text; rest != ""; {
		before, part, after := lex(rest)
		at := len(text) - len(rest)
		for range len(before) {
			l.literals, at = append(l.literals, uint8(at)), at+1
		}
		pairs, indexes := partPairs(part), 0
		for _, p := range pairs {
			l.pairs, indexes = append(l.pairs, pair{uint8(at) + p.at, p.index}), indexes|1<<p.index
		}
		switch {
		case part == "Jan":
			l.monthName, indexes = at, 1<<month
		case part == "-07:00":
			l.sign, l.literals = at, append(l.literals, uint8(at+3))
		case part == "-0700":
			l.sign = at
		// Package time takes digits that follow the seconds and a point as a fraction.
		case part == "05" && after != "" && (after[0] == '.' || after[0] == ','), part != "" && pairs == nil:
			return l
		}
		if seen&indexes != 0 {
			return l
		}
		seen, rest = seen|indexes, after
	}
	l.isFixed = true
	return l
}

// maxLayouts bounds how many are studied, as a guest may make layouts from its input. Tests raise it.
var maxLayouts = 32

// maxLength keeps a layout's places within a byte.
const maxLength = 64

// studied needs no lock, as a guest has one thread.
var studied []*Layout

// Find returns the layout of that text, or nil if it is left to package time.
func Find(text string, lex Lexer) *Layout {
	for _, l := range studied {
		if l.text == text {
			return l.ifFixed()
		}
	}
	if len(studied) >= maxLayouts || len(text) > maxLength {
		return nil
	}
	l := study(text, lex)
	studied = append(studied, l)
	return l.ifFixed()
}

func (l *Layout) ifFixed() *Layout {
	if l.isFixed {
		return l
	}
	return nil
}

// HasZone reports whether the layout has a time zone.
func (l *Layout) HasZone() bool { return l.sign >= 0 }

const monthNames = "JanFebMarAprMayJunJulAugSepOctNovDec"

// Parse reads a value that is written exactly as Append would. Its day may lie past the end of its month.
func (l *Layout) Parse(value string, f *Fields) bool {
	text := l.text
	if len(value) != len(text) {
		return false
	}
	for _, at := range l.literals {
		if value[at] != text[at] {
			return false
		}
	}
	n := [16]uint8{month: 1, day: 1}
	for _, p := range l.pairs {
		ones, tens := value[int(p.at)+1]-'0', value[p.at]-'0'
		if tens > 9 || ones > 9 {
			return false
		}
		n[p.index&15] = 10*tens + ones
	}
	if l.monthName >= 0 {
		n[month] = monthNamed(value[l.monthName:])
	}
	zone := 60*int(n[zoneHour]) + int(n[zoneMinute])
	if l.sign >= 0 && value[l.sign] != '+' {
		if zone = -zone; value[l.sign] != '-' {
			return false
		}
	}
	*f = Fields{100*int(n[century]) + int(n[year]), int(n[month]), int(n[day]), int(n[hour]), int(n[minute]), int(n[second]), zone}
	return n[month]-1 < 12 && n[day] > 0 && n[hour] < 24 && n[minute] < 60 && n[second] < 60 && n[zoneHour] < 24 && n[zoneMinute] < 60
}

// monthNamed gives the month whose name starts s, or 0.
func monthNamed(s string) uint8 {
	for at := 0; at < len(monthNames); at += 3 {
		if s[2] == monthNames[at+2] && s[1] == monthNames[at+1] && s[0] == monthNames[at] {
			return uint8(at/3 + 1)
		}
	}
	return 0
}

// Append writes a valid time, unless its year or its zone has too many digits.
func (l *Layout) Append(b []byte, f *Fields) ([]byte, bool) {
	years, zone := uint(f.Year), uint(max(f.Zone, -f.Zone))
	if years > 9999 || zone >= 100*60 {
		return b, false
	}
	n := [16]uint8{
		century: uint8(years / 100), year: uint8(years % 100), month: uint8(f.Month), day: uint8(f.Day),
		hour: uint8(f.Hour), minute: uint8(f.Minute), second: uint8(f.Second), zoneHour: uint8(zone / 60), zoneMinute: uint8(zone % 60),
	}
	b = append(b, l.text...)
	value := b[len(b)-len(l.text):]
	for _, p := range l.pairs {
		number := n[p.index&15]
		value[int(p.at)+1], value[p.at] = '0'+number%10, '0'+number/10
	}
	if l.monthName >= 0 {
		copy(value[l.monthName:], monthNames[3*f.Month-3:3*f.Month])
	}
	if l.sign >= 0 && f.Zone >= 0 {
		value[l.sign] = '+'
	}
	return b, true
}
