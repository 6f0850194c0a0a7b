package time

import "internal/quicktime"

func lexLayout(layout string) (before, part, after string) {
	before, _, after = nextStdChunk(layout)
	return before, layout[len(before) : len(layout)-len(after)], after
}

func parse(layout, value string, defaultLocation, local *Location) (Time, error) {
	var f quicktime.Fields
	l := quicktime.Find(layout, lexLayout)
	if l == nil || !l.Parse(value, &f) || f.Day > 28 && f.Day > daysIn(Month(f.Month), f.Year) {
		return original_parse(layout, value, defaultLocation, local)
	}
	if !l.HasZone() {
		return Date(f.Year, Month(f.Month), f.Day, f.Hour, f.Minute, f.Second, 0, defaultLocation), nil
	}
	offset := f.Zone * secondsPerMinute
	seconds := int64(dateToAbsDays(int64(f.Year), Month(f.Month), f.Day))*secondsPerDay + absoluteToUnix +
		int64(f.Hour*secondsPerHour+f.Minute*secondsPerMinute+f.Second-offset)
	if _, localOffset, _, _, _ := local.lookup(seconds); localOffset != offset {
		local = FixedZone("", offset)
	}
	t := unixTime(seconds, 0)
	t.setLoc(local)
	return t, nil
}

func (t Time) appendFormat(b []byte, layout string) []byte {
	if l := quicktime.Find(layout, lexLayout); l != nil {
		_, offset, abs := t.locabs()
		year, month, day := abs.days().date()
		hour, minute, second := abs.clock()
		f := quicktime.Fields{Year: year, Month: int(month), Day: day, Hour: hour, Minute: minute, Second: second, Zone: offset / secondsPerMinute}
		if longer, ok := l.Append(b, &f); ok {
			return longer
		}
	}
	return t.original_appendFormat(b, layout)
}
