package datetime

import "time"

// description is what the items of a date have said.
type description struct {
	// These count the items of each sort. More than one is an error.
	dates, clocks, weekdays, zones int

	year, month, day                 int64
	hasYear                          bool
	hour, minute, second, nanosecond int64
	ordinal, weekday                 int64
	offset                           int64

	shifted          bool
	shifts           [seconds + 1]int64
	shiftNanoseconds int64
}

// resolve returns the instant described. Days move the calendar, and hours move the instant.
func (d *description) resolve(now time.Time) (time.Time, bool) {
	const maxYear = 1<<31 - 1
	if max(d.dates, d.clocks, d.weekdays, d.zones) > 1 {
		return time.Time{}, false
	}
	if d.zones > 0 {
		now = time.Date(now.Year(), now.Month(), now.Day(), now.Hour(), now.Minute(), now.Second(),
			now.Nanosecond(), time.FixedZone("", int(d.offset)))
	}
	t := now
	if !d.shifted || d.dates+d.clocks+d.weekdays > 0 {
		t = time.Date(int(d.year), time.Month(d.month), int(d.day),
			int(d.hour), int(d.minute), int(d.second), int(d.nanosecond), now.Location())
		if !d.describes(t) {
			return time.Time{}, false
		}
	}
	if d.weekdays > 0 && d.dates == 0 {
		weeks := d.ordinal
		if weeks > 0 && int64(t.Weekday()) != d.weekday {
			weeks--
		}
		t = t.AddDate(0, 0, int((d.weekday-int64(t.Weekday())+7)%7+7*weeks))
	}
	if d.shifts[years] != 0 || d.shifts[months] != 0 || d.shifts[days] != 0 {
		t = t.AddDate(int(d.shifts[years]), int(d.shifts[months]), int(d.shifts[days]))
	}
	t = time.Unix(t.Unix()+d.shifts[seconds], int64(t.Nanosecond())+d.shiftNanoseconds).UTC()
	return t, max(t.Year(), -t.Year()) <= maxYear
}

// describes reports whether t has the fields as written, which February 30 does not.
func (d *description) describes(t time.Time) bool {
	return [...]int64{d.year, d.month, d.day, d.hour, d.minute, d.second} == [...]int64{
		int64(t.Year()), int64(t.Month()), int64(t.Day()), int64(t.Hour()), int64(t.Minute()), int64(t.Second()),
	}
}
