package dates

import (
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

const day = 24 * time.Hour

type phraseReader struct {
	fields
	now time.Time
	// last is the latest moment that the fields were set to. They are read with its offset, and count
	// weekdays from it.
	last time.Time
	// count is a number that waits for its unit, or 0.
	count int
}

// Approximate reads a phrase such as "2.weeks", "noon yesterday" or "July 5th". What it leaves out,
// the time of day included, is that of now. It reports whether any of the text meant anything.
func Approximate(text string, now time.Time) (when time.Time, understood bool) {
	r := phraseReader{fields: fieldsOf(now), now: now, last: now}
	r.year, r.month, r.day = unknown, unknown, unknown
	for text != "" {
		switch {
		case ascii.IsDigit(text[0]):
			text, understood = r.readNumber(text), true
		case ascii.IsLetter(text[0]):
			var word string
			word, text = cutWord(text)
			understood = r.readName(word) || r.readCount(word) || r.readUnit(word) || understood
		default:
			text = text[1:]
		}
	}
	r.placeCount()
	r.goBack(0)
	return r.last, understood
}

func (r *phraseReader) readNumber(text string) string {
	r.placeCount()
	if rest, ok := r.readGroup(text, r.now); ok {
		return rest
	}
	number, rest := cutNumber(text)
	if text[0] != '0' || len(text)-len(rest) <= 2 {
		r.count = number
	}
	return rest
}

// placeCount takes a number that got no unit for the day, else the month, else the year.
func (r *phraseReader) placeCount() {
	switch {
	case r.count == 0:
	case r.day == unknown && r.count <= 31:
		r.day = r.count
	case r.month == unknown && r.count <= 12:
		r.month = r.count
	case r.year == unknown:
		r.year = fullYear(r.count)
	}
	r.count = 0
}

// goBack completes the fields from the present, and moves them into the past.
func (r *phraseReader) goBack(seconds int64) {
	if r.day == unknown {
		r.day = r.now.Day()
	}
	if r.month == unknown {
		r.month = int(r.now.Month())
	}
	if r.year == unknown {
		r.year = r.now.Year()
		if r.month > int(r.now.Month()) {
			r.year--
		}
	}
	_, offset := r.last.Zone()
	r.last = time.Unix(r.in(time.FixedZone("", offset)).Unix()-seconds, 0).In(r.now.Location())
	r.fields = fieldsOf(r.last)
}

func (r *phraseReader) goBackBy(count int, unit time.Duration) {
	r.count = 0
	r.goBack(int64(count) * int64(unit/time.Second))
}

// readName reads a word that names a month, a day or an hour.
func (r *phraseReader) readName(word string) bool {
	if month, ok := monthNamed(word); ok {
		r.month = month
		return true
	}
	switch word {
	case "now":
		r.goBackBy(0, day)
	case "yesterday":
		r.goBackBy(1, day)
	case "never":
		r.last = time.Unix(0, 0).In(r.now.Location())
		r.fields, r.count = fieldsOf(r.last), 0
	case "midnight":
		r.goBackToHour(0)
	case "noon":
		r.goBackToHour(12)
	case "tea":
		r.goBackToHour(17)
	case "am":
		r.setHalfOfDay(0)
	case "pm":
		r.setHalfOfDay(12)
	default:
		return false
	}
	return true
}

func (r *phraseReader) goBackToHour(hour int) {
	r.placeCount()
	if r.hour < hour {
		r.goBackBy(1, day)
	}
	r.setClock(hour, 0, 0)
}

func (r *phraseReader) setHalfOfDay(start int) {
	if r.count != 0 {
		r.hour, r.minute, r.second = r.count, 0, 0
	}
	r.hour, r.count = start+r.hour%12, 0
}

// readCount reads a number that is spelled out.
func (r *phraseReader) readCount(word string) bool {
	if word == "last" {
		word = "one"
	}
	at := slices.Index([]string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}, word)
	if at < 0 || r.count != 0 {
		return false
	}
	r.count = at + 1
	return true
}

// readUnit reads what the waiting number counts. Each unit goes into the past, with or without "ago".
func (r *phraseReader) readUnit(word string) bool {
	count := r.count
	if count == 0 {
		return false
	}
	switch strings.TrimSuffix(word, "s") {
	case "second":
		r.goBackBy(count, time.Second)
	case "minute":
		r.goBackBy(count, time.Minute)
	case "hour":
		r.goBackBy(count, time.Hour)
	case "day":
		r.goBackBy(count, day)
	case "week":
		r.goBackBy(count, 7*day)
	case "month":
		r.goBackBy(0, day)
		months := r.year*12 + r.month - 1 - count
		r.year, r.month = months/12, months%12+1
	case "year":
		r.goBackBy(0, day)
		r.year -= count
	default:
		return r.readWeekday(word)
	}
	return true
}

func (r *phraseReader) readWeekday(word string) bool {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if abbreviates(word, strings.ToLower(weekday.String())+"s", 3) {
			since := int(r.last.Weekday()-weekday+6)%7 + 1
			r.goBackBy(since+7*(r.count-1), day)
			return true
		}
	}
	return false
}
