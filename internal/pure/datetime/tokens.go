package datetime

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

type kind int

// A kind below tokenEnd is a punctuation mark, and stands for itself.
const (
	tokenEnd kind = 256 + iota
	tokenInvalid
	tokenUnsigned
	tokenSigned
	tokenMonth
	tokenWeekday
	tokenMeridian // value: the hours to add
	tokenOrdinal
	tokenUnit     // value: how many of token.unit it stands for
	tokenDayShift // value: days from today
	tokenAgo      // value: the sign that it gives
	tokenZone     // value: seconds east
	tokenDaylight
	tokenT
)

type unit int

const (
	years unit = iota
	months
	days
	seconds
)

type token struct {
	kind  kind
	value int64
	unit  unit
	// The rest describes a number. Nanoseconds has the sign of the whole.
	digits               int
	negative, fractional bool
	nanoseconds          int64
}

// span returns the length of the longest start of text whose bytes all pass.
func span(text string, pass func(byte) bool) int {
	length := 0
	for length < len(text) && pass(text[length]) {
		length++
	}
	return length
}

const blanks = " \t\n\v\f\r"

func tokenize(text string) []token {
	var tokens []token
	for {
		var next token
		switch text = strings.TrimLeft(text, blanks); {
		case text == "":
			return tokens
		case text[0] == '(':
			text = skipComment(text)
			continue
		case text[0] == '+' || text[0] == '-':
			negative := text[0] == '-'
			if text = strings.TrimLeft(text[1:], blanks); text == "" || !ascii.IsDigit(text[0]) {
				continue
			}
			next, text = readNumber(text, tokenSigned, negative)
		case ascii.IsDigit(text[0]):
			next, text = readNumber(text, tokenUnsigned, false)
		case ascii.IsLetter(text[0]):
			length := span(text, func(c byte) bool { return ascii.IsLetter(c) || c == '.' })
			next, text = lookUp(strings.ToLower(strings.ReplaceAll(text[:length], ".", ""))), text[length:]
		default:
			next, text = token{kind: kind(text[0])}, text[1:]
		}
		tokens = append(tokens, next)
	}
}

func skipComment(text string) string {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return text[i+1:]
			}
		}
	}
	return ""
}

func readNumber(text string, of kind, negative bool) (token, string) {
	number := token{kind: of, digits: span(text, ascii.IsDigit), negative: negative}
	var err error
	if number.value, err = strconv.ParseInt(text[:number.digits], 10, 56); err != nil {
		number.kind = tokenInvalid
	}
	text = text[number.digits:]
	if len(text) > 1 && (text[0] == '.' || text[0] == ',') && ascii.IsDigit(text[1]) {
		end := 1 + span(text[1:], ascii.IsDigit)
		number.fractional = true
		number.nanoseconds, _ = strconv.ParseInt((text[1:end] + "00000000")[:9], 10, 64) // nine digits always fit
		text = text[end:]
	}
	if negative {
		number.value, number.nanoseconds = -number.value, -number.nanoseconds
	}
	return number, text
}

var words = []struct {
	spellings string
	kind      kind
	value     int64
	unit      unit
}{
	{"am", tokenMeridian, 0, 0}, {"pm", tokenMeridian, 12, 0},
	{"sept", tokenMonth, 9, 0}, {"tues", tokenWeekday, 2, 0},
	{"wednes", tokenWeekday, 3, 0}, {"thur thurs", tokenWeekday, 4, 0},
	{"year years", tokenUnit, 1, years}, {"month months", tokenUnit, 1, months},
	{"fortnight fortnights", tokenUnit, 14, days}, {"week weeks", tokenUnit, 7, days},
	{"day days", tokenUnit, 1, days}, {"hour hours", tokenUnit, 3600, seconds},
	{"minute minutes min mins", tokenUnit, 60, seconds}, {"second seconds sec secs", tokenUnit, 1, seconds},
	{"tomorrow", tokenDayShift, 1, 0}, {"yesterday", tokenDayShift, -1, 0}, {"today now", tokenDayShift, 0, 0},
	{"ago", tokenAgo, -1, 0}, {"hence", tokenAgo, 1, 0}, {"next", tokenOrdinal, 1, 0},
	{"dst", tokenDaylight, 0, 0}, {"t", tokenT, 0, 0},
}

// ordinals starts at -1.
const ordinals = "last this first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"

// zoneWords gives the minutes east of each abbreviation.
var zoneWords = []struct {
	spellings string
	minutes   int64
}{
	{"utc ut gmt z wet", 0}, {"bst west cet met mez wat", 60}, {"cest mest mesz eet cat sast", 120},
	{"eest eat msk", 180}, {"msd", 240}, {"ist", 330}, {"sgt", 480}, {"jst kst", 540}, {"gst", 600},
	{"nzst", 720}, {"nzdt", 780}, {"brst", -120}, {"ndt", -150}, {"art brt adt clst", -180}, {"nst", -210},
	{"ast clt edt", -240}, {"est cdt", -300}, {"cst mdt", -360}, {"mst pdt", -420}, {"pst akdt", -480},
	{"akst hadt", -540}, {"hst hast", -600}, {"sst", -720},
}

func lookUp(word string) token {
	among := func(spellings string) bool { return strings.Contains(" "+spellings+" ", " "+word+" ") }
	names := func(name string) bool { return strings.EqualFold(word, name) || strings.EqualFold(word, name[:3]) }
	for month := time.January; month <= time.December; month++ {
		if names(month.String()) {
			return token{kind: tokenMonth, value: int64(month)}
		}
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if names(day.String()) {
			return token{kind: tokenWeekday, value: int64(day)}
		}
	}
	for _, known := range words {
		if among(known.spellings) {
			return token{kind: known.kind, value: known.value, unit: known.unit}
		}
	}
	for _, zone := range zoneWords {
		if among(zone.spellings) {
			return token{kind: tokenZone, value: 60 * zone.minutes}
		}
	}
	if index := slices.Index(strings.Fields(ordinals), word); index >= 0 {
		return token{kind: tokenOrdinal, value: int64(index - 1)}
	}
	// A single letter is a military zone.
	if index := strings.Index("yxwvutsrqponzabcdefghiklm", word); index >= 0 && len(word) == 1 {
		return token{kind: tokenZone, value: 3600 * int64(index-12)}
	}
	return token{kind: tokenInvalid}
}
