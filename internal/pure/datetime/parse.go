package datetime

import (
	"errors"
	"strings"
	"time"
)

var errInvalid = errors.New("invalid date")

// Parse reads a date as date -d does: "2024-03-01 12:00 +0100", "@1700000000", "3 days ago",
// "next friday". What the text leaves out comes from now, the zone too. The result is in now's zone.
func Parse(text string, now time.Time) (time.Time, error) {
	home := now.Location()
	if quoted, ok := strings.CutPrefix(strings.TrimLeft(text, blanks), `TZ="`); ok {
		var tz string
		tz, text, _ = strings.Cut(quoted, `"`)
		now = now.In(Zone(tz))
	}
	p := parser{tokens: tokenize(text)}
	p.year, p.month, p.day = int64(now.Year()), int64(now.Month()), int64(now.Day())
	if stamp := p.at(1); len(p.tokens) == 2 && p.starts('@') && stamp.isNumber() {
		return time.Unix(stamp.value, stamp.nanoseconds).In(home), nil
	}
	for len(p.tokens) > 0 && !p.invalid {
		p.item()
	}
	result, ok := p.resolve(now)
	if p.invalid || !ok {
		return time.Time{}, errInvalid
	}
	return result.In(home), nil
}

// parser reads the items of a date, which may come in any order.
type parser struct {
	description
	tokens  []token
	invalid bool
}

func (t token) isNumber() bool { return t.kind == tokenUnsigned || t.kind == tokenSigned }

func (p *parser) at(index int) token {
	if index < len(p.tokens) {
		return p.tokens[index]
	}
	return token{kind: tokenEnd}
}

func (p *parser) starts(kinds ...kind) bool {
	for i, want := range kinds {
		if p.at(i).kind != want {
			return false
		}
	}
	return true
}

// take removes and returns the next tokens if they are of these kinds, and whole numbers.
func (p *parser) take(kinds ...kind) []token {
	if !p.starts(kinds...) {
		return nil
	}
	taken := p.tokens[:len(kinds)]
	for _, t := range taken {
		p.invalid = p.invalid || t.fractional
	}
	p.tokens = p.tokens[len(kinds):]
	return taken
}

func (p *parser) item() {
	if !p.clock() && !p.date() && !p.weekdayItem() && !p.shift() && !p.zone() && !p.bareNumber() {
		p.invalid = true
	}
}

func (p *parser) clock() bool {
	if !p.starts(tokenUnsigned, tokenMeridian) && !p.starts(tokenUnsigned, ':', tokenUnsigned) {
		return false
	}
	p.readClock()
	return true
}

func (p *parser) readClock() {
	p.clocks++
	p.hour = p.take(tokenUnsigned)[0].value
	if t := p.take(':', tokenUnsigned); t != nil {
		p.minute = t[1].value
	}
	if p.starts(':', tokenUnsigned) {
		p.second, p.nanosecond = p.at(1).value, p.at(1).nanoseconds
		p.tokens = p.tokens[2:]
	}
	if t := p.take(tokenMeridian); t != nil {
		p.invalid = p.invalid || p.hour < 1 || p.hour > 12
		p.hour = p.hour%12 + t[0].value
	} else if p.starts(tokenSigned) {
		// So "12:00 +1 day" is noon in zone +1, and then a day: GNU reads it that way too.
		p.zones++
		p.offset = p.readOffset()
	}
}

// readOffset reads +H, +HHMM or +HH:MM, and returns seconds.
func (p *parser) readOffset() int64 {
	number := p.take(tokenSigned)[0]
	minutes := number.value/100*60 + number.value%100
	if t := p.take(':', tokenUnsigned); t != nil && number.negative {
		minutes = 60*number.value - t[1].value
	} else if t != nil {
		minutes = 60*number.value + t[1].value
	} else if number.digits <= 2 {
		minutes = 60 * number.value
	}
	p.invalid = p.invalid || max(minutes, -minutes) > 24*60
	return 60 * minutes
}

func (p *parser) date() bool {
	const number, signed, month = tokenUnsigned, tokenSigned, tokenMonth
	if t := p.take(number, signed, signed); t != nil {
		p.setYear(t[0])
		p.month, p.day = -t[1].value, -t[2].value
		if p.starts(tokenT, number, ':') || p.starts(tokenT, number, signed) {
			p.take(tokenT)
			p.readClock()
		} else if p.starts(tokenT) {
			p.invalid = true
		}
	} else if t := p.take(number, '/', number, '/', number); t != nil {
		if t[0].digits >= 4 {
			p.setYear(t[0])
			p.month, p.day = t[2].value, t[4].value
		} else {
			p.setYear(t[4])
			p.month, p.day = t[0].value, t[2].value
		}
	} else if t := p.take(number, '/', number); t != nil {
		p.month, p.day = t[0].value, t[2].value
	} else if t := p.take(month, signed, signed); t != nil {
		p.month, p.day = t[0].value, -t[1].value
		p.setYear(t[2])
	} else if t := p.take(month, number); t != nil {
		p.month, p.day = t[0].value, t[1].value
		if t := p.take(',', number); t != nil {
			p.setYear(t[1])
		}
	} else if t := p.take(number, month); t != nil {
		p.day, p.month = t[0].value, t[1].value
		if p.at(0).isNumber() && p.at(1).kind != ':' {
			p.setYear(p.take(p.at(0).kind)[0])
		}
	} else {
		return false
	}
	p.dates++
	return true
}

func (p *parser) setYear(number token) {
	p.year, p.hasYear = max(number.value, -number.value), true
	if number.digits == 2 && p.year < 69 {
		p.year += 2000
	} else if number.digits == 2 {
		p.year += 1900
	}
}

func (p *parser) weekdayItem() bool {
	if p.starts(tokenOrdinal, tokenWeekday) || p.starts(tokenUnsigned, tokenWeekday) {
		p.ordinal = p.take(p.at(0).kind)[0].value
	}
	t := p.take(tokenWeekday)
	if t == nil {
		return false
	}
	p.take(',')
	p.weekday = t[0].value
	p.weekdays++
	return true
}

func (p *parser) shift() bool {
	if t := p.take(tokenDayShift); t != nil {
		p.shifts[days] += t[0].value
		p.shifted = true
		return true
	}
	count := token{value: 1}
	if first := p.at(0); (first.isNumber() || first.kind == tokenOrdinal) && p.at(1).kind == tokenUnit {
		count, p.tokens = first, p.tokens[1:]
	}
	t := p.take(tokenUnit)
	if t == nil {
		return false
	}
	size := t[0].value
	if count.fractional && (t[0].unit != seconds || size != 1) || max(count.value, -count.value) > 1<<40 {
		p.invalid = true
	}
	if ago := p.take(tokenAgo); ago != nil {
		size *= ago[0].value
	}
	p.shifts[t[0].unit] += count.value * size
	p.shiftNanoseconds += count.nanoseconds * size
	p.shifted = true
	return true
}

func (p *parser) zone() bool {
	if p.take(tokenT) != nil {
		p.zones++
		p.offset = -7 * 3600
		return true
	}
	t := p.take(tokenZone)
	if t == nil {
		return false
	}
	p.zones++
	p.offset = t[0].value
	if p.take(tokenDaylight) != nil {
		p.offset += 3600
	} else if p.starts(tokenSigned) && p.at(1).kind != tokenUnit {
		p.offset += p.readOffset()
	}
	return true
}

// bareNumber reads a year, YYYYMMDD, HH or HHMM, by its length and by what came before.
func (p *parser) bareNumber() bool {
	t := p.take(tokenUnsigned)
	if t == nil {
		return false
	}
	switch number := t[0]; {
	case p.dates > 0 && !p.hasYear && !p.shifted && (p.clocks > 0 || number.digits > 2):
		p.setYear(number)
	case number.digits > 4:
		p.dates++
		p.month, p.day = number.value/100%100, number.value%100
		p.setYear(token{value: number.value / 10000, digits: number.digits - 4})
	case number.digits > 2:
		p.clocks++
		p.hour, p.minute = number.value/100, number.value%100
	default:
		p.clocks++
		p.hour = number.value
	}
	return true
}
