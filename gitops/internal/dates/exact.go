package dates

import (
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

// leastTimestamp is the smallest bare number that is taken for seconds since 1970.
const leastTimestamp = 100_000_000

type exactReader struct {
	fields
	now  time.Time
	zone *time.Location
	// isUniversal says that the fields came from a timestamp, which no zone shifts.
	isUniversal bool
}

// Exact reads a date that has a year, a month and a time of day: git's own "seconds +hhmm", ISO 8601,
// RFC 2822 and their like. The result is in the zone that the text names, or else in that of now.
func Exact(text string, now time.Time) (time.Time, bool) {
	text, _, _ = strings.Cut(text, "\n")
	if when, ok := markedTimestamp(text); ok {
		return when, true
	}
	r := exactReader{fields: fields{unknown, unknown, unknown, unknown, unknown, unknown}, now: now}
	for text != "" {
		switch {
		case ascii.IsLetter(text[0]):
			text = r.readWord(text)
		case ascii.IsDigit(text[0]):
			text = r.readNumber(text)
		case startsNumber(text, '+') || startsNumber(text, '-'):
			text = r.readOffset(text)
		default:
			text = text[1:]
		}
	}
	if r.zone == nil {
		r.zone = now.Location()
	}
	if r.isUniversal {
		return r.in(time.UTC).In(r.zone), r.isComplete()
	}
	return r.in(r.zone), r.isComplete()
}

// markedTimestamp reads "@seconds +hhmm", in which the seconds may be few.
func markedTimestamp(text string) (time.Time, bool) {
	if !startsNumber(text, '@') {
		return time.Time{}, false
	}
	seconds, rest := cutNumber(text[1:])
	offset, spaced := strings.CutPrefix(rest, " ")
	if !spaced || len(offset) != len("+hhmm") || !startsNumber(offset, '+') && !startsNumber(offset, '-') {
		return time.Time{}, false
	}
	digits, rest := cutNumber(offset[1:])
	return time.Unix(int64(seconds), 0).In(fixedZone(offset[0], digits/100, digits%100)), rest == ""
}

func fixedZone(sign byte, hours, minutes int) *time.Location {
	seconds := hours*3600 + minutes*60
	if sign == '-' {
		seconds = -seconds
	}
	return time.FixedZone("", seconds)
}

func (r *exactReader) readWord(text string) string {
	word, rest := cutWord(text)
	month, isMonth := monthNamed(word)
	hours, isZone := zoneNamed(word)
	switch {
	case isMonth:
		r.month = month
	case isZone && r.zone == nil:
		r.zone = fixedZone('+', hours, 0)
	case word == "am":
		r.hour %= 12
	case word == "pm":
		r.hour = r.hour%12 + 12
	case startsNumber(text, 'T') && r.hour == unknown:
		r.minute, r.second = 0, 0
	}
	return rest
}

// zoneNamed returns the hours east of Greenwich that git takes a zone's name for.
func zoneNamed(word string) (hours int, ok bool) {
	const westToEast = "idlw|nt|cat hst|hdt yst|ydt pst|pdt mst|mdt cst|cdt est|edt ast|adt||wat|gmt utc z wet|" +
		"bst cet met mewt fwt|mest cest mesz fst eet|eest||||wast|wadt cct|jst|east gst|eadt|nzt nzst idle|nzdt"
	for i, names := range strings.Split(westToEast, "|") {
		for name := range strings.FieldsSeq(names) {
			if name == word {
				return i - 12, true
			}
		}
	}
	return 0, false
}

// readOffset reads +hh, +hhmm or +hh:mm. Any other signed number is passed over.
func (r *exactReader) readOffset(text string) string {
	hours, rest := cutNumber(text[1:])
	minutes := 0
	digits := len(text) - len(rest) - 1
	valid := digits == 2 || digits == 4
	if digits == 4 {
		hours, minutes = hours/100, hours%100
	} else if digits == 2 && strings.HasPrefix(rest, ":") {
		minutes, rest = cutNumber(rest[1:])
		valid = len(text)-len(rest) == len("+hh:mm")
	}
	if valid && hours < 24 && minutes < 60 {
		r.zone = fixedZone(text[0], hours, minutes)
	}
	return rest
}

func (r *exactReader) readNumber(text string) string {
	number, rest := cutNumber(text)
	if number >= leastTimestamp && r.fields == (fields{unknown, unknown, unknown, unknown, unknown, unknown}) {
		r.fields, r.isUniversal = fieldsOf(time.Unix(int64(number), 0).UTC()), true
		return rest
	}
	if after, ok := r.readGroup(text, r.now); ok {
		return after
	}
	switch digits := len(text) - len(rest); {
	case digits == len("yyyymmdd"):
		r.setDay(number/10000, number/100%100, number%100)
	case digits == len("hhmmss") && r.setClock(number/10000, number/100%100, number%100):
		return skipFraction(rest)
	case digits == 4 && number <= 1400 && r.zone == nil:
		r.zone = fixedZone('+', number/100, number%100)
	case digits == 4 && number > 1900 && number < 2100:
		r.year = number
	case digits <= 2:
		r.placeSmall(number, digits)
	}
	return rest
}

// placeSmall takes a number of one or two digits for the day, else the year, else the month.
func (r *exactReader) placeSmall(number, digits int) {
	switch {
	case r.day == unknown && number >= 1 && number <= 31:
		r.day = number
	case r.year == unknown && digits == 2 && (number >= 70 || number < 10 && r.day != unknown):
		r.year = fullYear(number)
	case r.month == unknown && number >= 1 && number <= 12:
		r.month = number
	}
}

func fieldsOf(when time.Time) fields {
	return fields{when.Year(), int(when.Month()), when.Day(), when.Hour(), when.Minute(), when.Second()}
}
