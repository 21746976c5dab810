package pretty

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/datetime"
)

// DateStyle is a value of --date. The zero DateStyle is git's default.
type DateStyle struct {
	name, layout string
	local        bool
}

// ParseDateStyle reads a value of --date.
func ParseDateStyle(text string) (style DateStyle, err error) {
	if strings.HasPrefix(text, "auto:") {
		return DateStyle{name: "default"}, nil
	}
	name, layout, hasLayout := strings.Cut(text, ":")
	style.name, style.local = strings.CutSuffix(name, "-local")
	if name == "local" {
		style.name, style.local = "default", true
	}
	style.name, style.layout = strings.NewReplacer("8601", "", "2822", "").Replace(style.name), layout
	known := []string{"default", "iso", "iso-strict", "rfc", "short", "raw", "unix", "relative", "human", "format"}
	if !slices.Contains(known, style.name) || hasLayout != (style.name == "format") {
		return style, command.Errorf("unknown date format %s", text)
	}
	return style, nil
}

// Named returns the style with a name such as "iso".
func Named(name string) DateStyle { return DateStyle{name: name} }

// Format prints a time, which is in its signer's zone. now is in the local one.
func (s DateStyle) Format(when, now time.Time) string {
	if s.local {
		when = when.In(now.Location())
	}
	switch s.name {
	case "iso":
		return when.Format("2006-01-02 15:04:05 -0700")
	case "iso-strict":
		return when.Format("2006-01-02T15:04:05-07:00")
	case "rfc":
		return when.Format("Mon, 2 Jan 2006 15:04:05 -0700")
	case "short":
		return when.Format(time.DateOnly)
	case "raw":
		return object.Signature{When: when}.Stamp()
	case "unix":
		return strconv.FormatInt(when.Unix(), 10)
	case "relative":
		return relative(now.Unix() - when.Unix())
	case "human":
		return human(when, now)
	case "format":
		return datetime.Format(s.layout, when)
	}
	if s.local {
		return when.Format("Mon Jan 2 15:04:05 2006")
	}
	return when.Format("Mon Jan 2 15:04:05 2006 -0700")
}

func counted(count int64, unit string) string {
	if count != 1 {
		unit += "s"
	}
	return strconv.FormatInt(count, 10) + " " + unit
}

func relative(seconds int64) string {
	minutes := (seconds + 30) / 60
	hours := (minutes + 30) / 60
	days := (hours + 12) / 24
	months := (days*24 + 365) / 730
	switch {
	case seconds < 0:
		return "in the future"
	case seconds < 90:
		return counted(seconds, "second") + " ago"
	case minutes < 90:
		return counted(minutes, "minute") + " ago"
	case hours < 36:
		return counted(hours, "hour") + " ago"
	case days < 14:
		return counted(days, "day") + " ago"
	case days < 70:
		return counted((days+3)/7, "week") + " ago"
	case days < 365:
		return counted((days+15)/30, "month") + " ago"
	case days >= 5*365:
		return counted((days+183)/365, "year") + " ago"
	case months%12 == 0:
		return counted(months/12, "year") + " ago"
	}
	return counted(months/12, "year") + ", " + counted(months%12, "month") + " ago"
}

// human leaves out what the reader can tell from the present.
func human(when, now time.Time) string {
	switch daysAgo := now.Day() - when.Day(); {
	case when.Year() != now.Year():
		return when.Format("Jan 2 2006")
	case when.Month() != now.Month() || daysAgo < 0 || daysAgo >= 5:
		return when.Format("Mon Jan 2 15:04")
	case daysAgo == 0:
		return relative(now.Unix() - when.Unix())
	case when.Format("-0700") != now.Format("-0700"):
		return when.Format("Mon 15:04 -0700")
	}
	return when.Format("Mon 15:04")
}
