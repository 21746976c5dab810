// Package dates reads dates as git does. Git has no grammar for them: it takes from a text each word
// and number that it can place, and passes over the rest.
package dates

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

const unknown = -1

// fields is a date that is being filled in. What the text has not given is unknown.
type fields struct {
	year, month, day     int
	hour, minute, second int
}

func (f *fields) hasDay() bool {
	return f.year != unknown && f.month != unknown && f.day != unknown
}

func (f *fields) isComplete() bool {
	return f.year >= 1970 && f.year <= 2099 && f.month != unknown && min(f.hour, f.minute, f.second) != unknown
}

func (f *fields) in(zone *time.Location) time.Time {
	return time.Date(f.year, time.Month(f.month), f.day, f.hour, f.minute, f.second, 0, zone)
}

func (f *fields) setClock(hour, minute, second int) bool {
	if hour > 24 || minute > 59 || second > 60 {
		return false
	}
	f.hour, f.minute, f.second = hour, minute, second
	return true
}

// setDay stores a day, if it is one. Its year may be unknown.
func (f *fields) setDay(year, month, day int) bool {
	full := fullYear(year)
	if month < 1 || month > 12 || day < 1 || day > 31 || year != unknown && full == unknown {
		return false
	}
	f.month, f.day = month, day
	if year != unknown {
		f.year = full
	}
	return true
}

// fullYear returns the year that a number stands for, or unknown.
func fullYear(number int) int {
	switch {
	case number >= 1970 && number <= 2099:
		return number
	case number >= 70 && number <= 99:
		return 1900 + number
	case number >= 0 && number < 38:
		return 2000 + number
	}
	return unknown
}

// readGroup reads two or three joined numbers, such as 12:30 or 2005-04-07, from the start of text.
func (f *fields) readGroup(text string, now time.Time) (rest string, ok bool) {
	first, rest := cutNumber(text)
	if len(rest) < 2 || !strings.Contains(":-/.", rest[:1]) || !ascii.IsDigit(rest[1]) {
		return text, false
	}
	joint, third := rest[0], unknown
	second, rest := cutNumber(rest[1:])
	if startsNumber(rest, joint) {
		third, rest = cutNumber(rest[1:])
	}
	if joint != ':' {
		return rest, f.guessDay(first, second, third, joint == '.', now)
	}
	if f.hasDay() {
		rest = skipFraction(rest)
	}
	return rest, f.setClock(first, second, max(third, 0))
}

// guessDay tries each order of year, month and day. With dots the day comes before the month, as in
// Europe. A year at the end may not put the date more than ten days ahead.
func (f *fields) guessDay(first, second, third int, dotted bool, now time.Time) bool {
	if first > 70 && (f.setDay(first, second, third) || f.setDay(first, third, second)) {
		return true
	}
	orders := [2][2]int{{first, second}, {second, first}}
	if dotted {
		orders[0], orders[1] = orders[1], orders[0]
	}
	for _, order := range orders {
		tried := *f
		if !tried.setDay(third, order[0], order[1]) {
			continue
		}
		dated := tried
		if third == unknown {
			dated.year = now.UTC().Year()
		}
		if !dated.isComplete() || dated.in(time.UTC).Sub(now) <= 10*day {
			*f = tried
			return true
		}
	}
	return false
}

func startsNumber(text string, joint byte) bool {
	return len(text) > 1 && text[0] == joint && ascii.IsDigit(text[1])
}

func skipFraction(text string) string {
	if startsNumber(text, '.') {
		_, text = cutNumber(text[1:])
	}
	return text
}

// cutNumber returns the number that text starts with, which is 0 if there is none.
func cutNumber(text string) (number int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	number, _ = strconv.Atoi(text[:len(text)-len(rest)])
	return min(number, math.MaxInt>>8), rest
}

// cutWord returns the letters that text starts with, in lower case. Letters that run into a digit
// are no word to git, and give "".
func cutWord(text string) (word, rest string) {
	end := 0
	for end < len(text) && ascii.IsLetter(text[end]) {
		end++
	}
	if end < len(text) && ascii.IsDigit(text[end]) {
		return "", text[end:]
	}
	return strings.ToLower(text[:end]), text[end:]
}

// abbreviates reports whether word is name, or at least so many of its first letters.
func abbreviates(word, name string, least int) bool {
	return len(word) >= least && strings.HasPrefix(name, word)
}

func monthNamed(word string) (int, bool) {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, strings.ToLower(month.String()), 3) {
			return int(month), true
		}
	}
	return 0, false
}
