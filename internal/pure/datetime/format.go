package datetime

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

// maxWidth bounds a field's width, so that a format cannot ask for any amount of memory.
const maxWidth = 1 << 12

// directive is a parsed conversion, such as %-d or %:z.
type directive struct {
	// pad is one of "_-0+", or zero for the conversion's own way.
	pad           byte
	upper, swap   bool
	width, colons int
	verb          byte
}

// Format is strftime with GNU's extensions, in the C locale and in t's own zone.
func Format(format string, t time.Time) string {
	var to []byte
	for {
		text, rest, found := strings.Cut(format, "%")
		to = append(to, text...)
		if !found {
			return string(to)
		}
		d, length := parseDirective(rest)
		if converted, ok := d.convert(t); ok {
			to = append(to, converted...)
		} else {
			to = append(to, d.text("%"+rest[:length])...)
		}
		format = rest[length:]
	}
}

func parseDirective(text string) (d directive, length int) {
	rest := text
	for ; rest != "" && strings.Contains("_-0+^#", rest[:1]); rest = rest[1:] {
		switch rest[0] {
		case '^':
			d.upper = true
		case '#':
			d.swap = true
		default:
			d.pad = rest[0]
		}
	}
	for ; rest != "" && ascii.IsDigit(rest[0]); rest = rest[1:] {
		d.width = min(10*d.width+int(rest[0]-'0'), maxWidth)
	}
	if len(rest) > 1 && (rest[0] == 'E' || rest[0] == 'O') {
		rest = rest[1:]
	}
	if after := strings.TrimLeft(rest, ":"); strings.HasPrefix(after, "z") {
		d.colons, rest = len(rest)-len(after), after
	}
	if rest != "" {
		d.verb, rest = rest[0], rest[1:]
	}
	return d, len(text) - len(rest)
}

func (d directive) convert(t time.Time) (string, bool) {
	if value, width, pad := numberOf(d.verb, t); width > 0 {
		return d.number(strconv.FormatInt(value, 10), width, pad), true
	}
	if text := textOf(d.verb, t); text != "" {
		if d.verb == 'P' || d.swap && (d.verb == 'p' || d.verb == 'Z') {
			text, d.upper = strings.ToLower(text), false
		} else if d.swap && strings.IndexByte("aAbBh", d.verb) >= 0 {
			d.upper = true
		} else if d.verb == 'F' {
			d.pad = cmp.Or(d.pad, '0')
		}
		return d.text(text), true
	}
	switch d.verb {
	case 'N':
		return d.fraction(t.Nanosecond()), true
	case 'z':
		return d.offset(t), d.colons <= 3
	}
	return "", d.verb == 'Z'
}

// numberOf returns a numeric field with its usual width and padding, or a width of zero.
func numberOf(verb byte, t time.Time) (value int64, width int, pad byte) {
	var number int
	width, pad = 2, '0'
	switch verb {
	case 'C':
		number = t.Year() / 100
	case 'd', 'e':
		number = t.Day()
	case 'g':
		number, _ = t.ISOWeek()
		number %= 100
	case 'G':
		number, _ = t.ISOWeek()
		width = 4
	case 'H', 'k':
		number = t.Hour()
	case 'I', 'l':
		number = (t.Hour()+11)%12 + 1
	case 'j':
		number, width = t.YearDay(), 3
	case 'm':
		number = int(t.Month())
	case 'M':
		number = t.Minute()
	case 'q':
		number, width = (int(t.Month())+2)/3, 1
	case 's':
		return t.Unix(), 1, '0'
	case 'S':
		number = t.Second()
	case 'u':
		number, width = (int(t.Weekday())+6)%7+1, 1
	case 'U':
		number = (t.YearDay() + 6 - int(t.Weekday())) / 7
	case 'V':
		_, number = t.ISOWeek()
	case 'w':
		number, width = int(t.Weekday()), 1
	case 'W':
		number = (t.YearDay() + 6 - (int(t.Weekday())+6)%7) / 7
	case 'y':
		number = t.Year() % 100
	case 'Y':
		number, width = t.Year(), 4
	default:
		return 0, 0, 0
	}
	if verb == 'e' || verb == 'k' || verb == 'l' {
		pad = '_'
	}
	return int64(number), width, pad
}

// textOf returns a field that is not a number, or "".
func textOf(verb byte, t time.Time) string {
	switch verb {
	case 'a':
		return t.Weekday().String()[:3]
	case 'A':
		return t.Weekday().String()
	case 'b', 'h':
		return t.Month().String()[:3]
	case 'B':
		return t.Month().String()
	case 'c':
		return Format("%a %b %e %T %Y", t)
	case 'D', 'x':
		return Format("%m/%d/%y", t)
	case 'F':
		return Format("%+Y-%m-%d", t)
	case 'p', 'P':
		return t.Format("PM")
	case 'r':
		return t.Format("03:04:05 PM")
	case 'R':
		return t.Format("15:04")
	case 'T', 'X':
		return t.Format(time.TimeOnly)
	case 'Z':
		name, _ := t.Zone()
		return name
	case 'n':
		return "\n"
	case 't':
		return "\t"
	case '%':
		return "%"
	}
	return ""
}

func (d directive) text(text string) string {
	if d.upper {
		text = strings.ToUpper(text)
	}
	switch missing := d.width - len(text); {
	case missing <= 0 || d.pad == '-':
		return text
	case d.pad == '0' || d.pad == '+':
		return strings.Repeat("0", missing) + text
	default:
		return strings.Repeat(" ", missing) + text
	}
}

// number pads digits, which may follow a sign.
func (d directive) number(signed string, width int, pad byte) string {
	if d.pad == '+' && d.verb == 'Y' && signed[0] != '-' && max(d.width, len(signed)) > width {
		signed = "+" + signed
	}
	d.width, d.pad = cmp.Or(d.width, width), cmp.Or(d.pad, pad)
	if ascii.IsDigit(signed[0]) || d.pad == '_' {
		return d.text(signed)
	}
	d.width--
	return signed[:1] + d.text(signed[1:])
}

func (d directive) fraction(nanoseconds int) string {
	digits := fmt.Sprintf("%09d", nanoseconds)
	width := cmp.Or(d.width, len(digits))
	return (digits + strings.Repeat("0", width))[:width]
}

func (d directive) offset(t time.Time) string {
	_, seconds := t.Zone()
	sign := "+"
	if seconds < 0 {
		sign, seconds = "-", -seconds
	}
	hours, minutes := seconds/3600, seconds/60%60
	switch {
	case d.colons == 0:
		return d.number(sign+strconv.Itoa(100*hours+minutes), 5, '0')
	case d.colons == 3 && seconds%3600 == 0:
		return d.number(sign+strconv.Itoa(hours), 3, '0')
	case d.colons == 1 || d.colons == 3 && seconds%60 == 0:
		return d.number(fmt.Sprintf("%s%d:%02d", sign, hours, minutes), 6, '0')
	}
	return d.number(fmt.Sprintf("%s%d:%02d:%02d", sign, hours, minutes, seconds%60), 9, '0')
}

// IsRecent reports whether a listing shows t with its time of day, and not its year.
func IsRecent(t, now time.Time) bool {
	const halfYear = 31556952 / 2 * time.Second
	return !t.After(now) && now.Sub(t) < halfYear
}

// ListingFormat returns the format in which ls -l shows t.
func ListingFormat(t time.Time) string {
	if IsRecent(t, time.Now()) {
		return "%b %e %H:%M"
	}
	return "%b %e  %Y"
}
