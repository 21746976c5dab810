package jq

import (
	"math"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/computerfs/computerfs/internal/pure/datetime"
)

func (l library) addDates() {
	l.plain("now", func(value) (value, error) { return float64(time.Now().UnixMicro()) / 1e6, nil })
	l.plain("gmtime", func(in value) (value, error) { return breakDownSeconds("gmtime", in, time.UTC) })
	l.method("localtime", func(m *machine, in value) (value, error) {
		return breakDownSeconds("localtime", in, m.zone())
	})
	l.plain("mktime", func(in value) (value, error) {
		if kindOf(in) != arrayKind {
			return nil, failf("mktime requires array inputs")
		}
		moment, err := toTime("mktime", in, time.UTC)
		return float64(moment.Unix()), err
	})
	l.unary("strptime", parseTime)
	l.unary("strftime", timeFormatter("strftime/1", time.UTC))
	l["strflocaltime/1"] = func(c *compiler, arguments []*filter) *filter {
		format := timeFormatter("strflocaltime/1", c.zone())
		return combine(identity(), arguments[0], func(in, _, layout value) (value, error) { return format(in, layout) })
	}
}

func (m *machine) zone() *time.Location { return datetime.Zone(m.env.Getenv("TZ")) }

func breakDownSeconds(name string, in value, zone *time.Location) (value, error) {
	seconds, ok := asNumber(in)
	if !ok {
		return nil, failf("%s() requires numeric inputs", name)
	}
	moment, err := toTime(name, in, zone)
	return breakDown(moment, seconds-math.Floor(seconds)), err
}

func breakDown(t time.Time, fraction float64) value {
	return arrayFrom([]float64{
		float64(t.Year()), float64(t.Month() - 1), float64(t.Day()), float64(t.Hour()), float64(t.Minute()),
		float64(t.Second()) + fraction, float64(t.Weekday()), float64(t.YearDay() - 1),
	}, boxed)
}

// toTime reads seconds since 1970, or an array such as gmtime gives.
func toTime(name string, in value, zone *time.Location) (time.Time, error) {
	const latest = 6e16 // C's years end here
	seconds, ok := asNumber(in)
	if ok && math.Abs(seconds) < latest {
		return time.Unix(int64(seconds), 0).In(zone), nil
	}
	if ok {
		return time.Time{}, failf("error converting number of seconds since epoch to datetime")
	}
	var parts [8]int
	list, ok := in.(*array)
	for i := 0; ok && i < min(len(parts), len(list.items)); i++ {
		var number float64
		number, ok = asNumber(list.items[i])
		parts[i] = int(int32(toInt(number)))
	}
	if !ok {
		return time.Time{}, failf("%s requires parsed datetime inputs", name)
	}
	return time.Date(parts[0], time.Month(parts[1]+1), parts[2], parts[3], parts[4], parts[5], 0, zone), nil
}

func timeFormatter(name string, zone *time.Location) func(in, layout value) (value, error) {
	return func(in, layout value) (value, error) {
		moment, err := toTime(name, in, zone)
		if format, ok := layout.(string); ok || err != nil {
			return datetime.Format(format, moment), err
		}
		return nil, failf("%s requires a string format", name)
	}
}

func parseTime(in, layout value) (value, error) {
	text, format, ok := both[string](in, layout)
	if !ok {
		return nil, failf("strptime/1 requires string inputs and arguments")
	}
	moment, err := timefmt.ParseInLocation(text, format, time.UTC)
	if err != nil {
		return nil, failf(`date "%s" does not match format "%s"`, text, format)
	}
	return breakDown(moment, 0), nil
}
