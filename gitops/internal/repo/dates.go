package repo

import (
	"strconv"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/dates"
	"github.com/computerfs/computerfs/internal/pure/datetime"
)

// Now returns the time in the zone that TZ names.
func (s *Session) Now() time.Time { return time.Now().In(datetime.Zone(s.Getenv("TZ"))) }

// Present is what relative dates are read and printed against: Now, unless GIT_TEST_DATE_NOW fixes it.
func (s *Session) Present() time.Time {
	now := s.Now()
	if seconds, err := strconv.ParseInt(s.Getenv("GIT_TEST_DATE_NOW"), 10, 64); err == nil {
		return time.Unix(seconds, 0).In(now.Location())
	}
	return now.Truncate(time.Second)
}

// ParseExactDate reads a date that has a day and a time, as GIT_AUTHOR_DATE and a mail's header must.
// The result is in the zone that the text names, if it names one.
func (s *Session) ParseExactDate(text string) (time.Time, bool) { return dates.Exact(text, s.Now()) }

// ParseDate also reads phrases such as "2.weeks" and "last friday at noon". For text in which it
// knows nothing it returns the present and false; --since and its kin go on with that, as in git.
func (s *Session) ParseDate(text string) (time.Time, bool) {
	if when, ok := s.ParseExactDate(text); ok {
		return when, true
	}
	return dates.Approximate(text, s.Present())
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
