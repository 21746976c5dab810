package awk

import (
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

// zone compiles the choice between TZ and, if the flag is true, UTC.
func (c *compiler) zone(flag syntax.Expression) func() *time.Location {
	m, universal := c.machine, c.optional(flag, value{})
	name, location := "", time.UTC
	return func() *time.Location {
		if universal().isTrue() {
			return greenwich
		}
		if current := m.getenv("TZ"); current != name {
			name, location = current, datetime.Zone(current)
		}
		return location
	}
}

var greenwich = time.FixedZone("GMT", 0)

func (c *compiler) strftime(arguments []syntax.Expression) func() string {
	m, zone := c.machine, c.zone(optionalAt(arguments, 2))
	format := func() string { return m.toString(m.processInfo.at(textKey("strftime")).value) }
	if len(arguments) > 0 {
		format = c.text(arguments[0])
	}
	seconds := c.numberBuiltin("systime", nil)
	if len(arguments) > 1 {
		seconds = c.number(arguments[1])
	}
	return func() string { return datetime.Format(format(), time.Unix(int64(toInt(seconds())), 0).In(zone())) }
}

func (c *compiler) mktime(arguments []syntax.Expression) func() float64 {
	specification, zone := c.text(arguments[0]), c.zone(optionalAt(arguments, 1))
	return func() float64 {
		var parts [6]int
		words := strings.Fields(specification())
		if len(words) < len(parts) {
			return -1
		}
		for i := range parts {
			word := words[i]
			var err error
			if i == len(parts)-1 { // as with scanf, anything may follow the seconds
				word = word[:len(word)-len(strings.TrimLeft(word, "+-0123456789"))]
			}
			if parts[i], err = strconv.Atoi(word); err != nil {
				return -1
			}
		}
		date := time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], parts[5], 0, zone())
		if len(words) > len(parts) {
			if flag, err := strconv.Atoi(words[len(parts)]); err == nil && flag >= 0 {
				date = withDaylightSaving(date, flag > 0)
			}
		}
		return float64(date.Unix())
	}
}

// withDaylightSaving reads a date's clock as summer time or as standard time, whichever season it is in.
func withDaylightSaving(date time.Time, summer bool) time.Time {
	if date.IsDST() == summer {
		return date
	}
	_, offset := date.Zone()
	start, end := date.ZoneBounds()
	for _, neighbour := range []time.Time{start.Add(-time.Second), end} {
		_, other := neighbour.Zone()
		if neighbour.IsDST() == summer && !start.IsZero() && !neighbour.IsZero() {
			return date.Add(time.Duration(offset-other) * time.Second)
		}
	}
	if summer { // as the C library assumes of a zone that has none
		return date.Add(-time.Hour)
	}
	return date
}
