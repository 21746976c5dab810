package repo

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/datetime"
)

// Now returns the time in the zone that TZ names.
func (s *Session) Now() time.Time { return time.Now().In(datetime.Zone(s.Getenv("TZ"))) }

var (
	rawDate  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(@\d+|\d{9,})( [-+]\d{4})?$`) })
	dateZone = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`:\d\d(?:\.\d+)?(?: \d{4})? ?(Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)$`)
	})
)

// ParseDate reads a date as git does: its own "seconds +hhmm", ISO 8601, RFC 2822, and phrases such
// as "2.weeks.ago". The result is in the zone that the text names, if it names one.
func (s *Session) ParseDate(text string) (time.Time, bool) {
	now := s.Now()
	if parts := rawDate().FindStringSubmatch(text); parts != nil {
		when := object.ParseSignature("<> " + strings.TrimPrefix(text, "@")).When
		if parts[2] == "" {
			when = when.In(now.Location())
		}
		return when, true
	}
	if parts := dateZone().FindStringSubmatch(text); parts != nil {
		zone := (strings.ReplaceAll(parts[1], ":", "") + "0000")[:5]
		now = now.In(object.ParseSignature("<> 0 " + zone).When.Location())
	} else if !strings.Contains(text, ":") {
		text = strings.NewReplacer(".", " ", "_", " ").Replace(text)
	}
	for _, layout := range [...]string{"Mon Jan 2 15:04:05 2006 -0700", time.RFC3339} {
		if when, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return when.In(now.Location()), true
		}
	}
	// Git gives a bare day the present time of day.
	if day, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		return time.Date(day.Year(), day.Month(), day.Day(), now.Hour(), now.Minute(), now.Second(), 0,
			now.Location()), true
	}
	when, err := datetime.Parse(text, now)
	return when, err == nil
}

// ParseExpiry is ParseDate for the time before which things are dropped. It also knows "now" and "never".
func (s *Session) ParseExpiry(text string) (time.Time, bool) {
	switch text {
	case "now", "all":
		return time.Unix(1<<40, 0), true
	case "never", "false":
		return time.Time{}, true
	}
	return s.ParseDate(text)
}
