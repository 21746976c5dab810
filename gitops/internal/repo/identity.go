package repo

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/datetime"
)

const unknownIdentity = `%s identity unknown

*** Please tell me who you are.

Run

  git config --global user.email "you@example.com"
  git config --global user.name "Your Name"

to set your account's default identity.
Omit --global to set the identity only in this repository.
`

// Author returns who is writing a commit, and when. That nobody is known is fatal.
func (s *Session) Author() object.Signature { return s.requireIdentity("Author") }

// Committer is Author for the one who records it.
func (s *Session) Committer() object.Signature { return s.requireIdentity("Committer") }

func (s *Session) requireIdentity(role string) object.Signature {
	who := s.identity(role)
	if who.Name == "" || who.Email == "" {
		s.Notef(unknownIdentity, role)
		fatal.Stopf("no name and email were given, and the workspace has no default identity")
	}
	return who
}

func (s *Session) signer() object.Signature { return s.Anyone("Committer") }

// Anyone returns the "Author" or the "Committer" of a reflog or a stash, which need nobody to be known.
func (s *Session) Anyone(role string) object.Signature {
	who := s.identity(role)
	who.Name, who.Email = cmp.Or(who.Name, "agent"), cmp.Or(who.Email, "agent@localhost")
	return who
}

func (s *Session) identity(role string) object.Signature {
	variable, settings := "GIT_"+strings.ToUpper(role), s.Config()
	who := object.Signature{
		Name: tidyIdentity(cmp.Or(s.Getenv(variable+"_NAME"),
			settings.Get(role+".name"), settings.Get("user.name"), s.Defaults.Name)),
		Email: tidyIdentity(cmp.Or(s.Getenv(variable+"_EMAIL"),
			settings.Get(role+".email"), settings.Get("user.email"), s.Getenv("EMAIL"), s.Defaults.Email)),
		When: s.Now(),
	}
	if date := s.Getenv(variable + "_DATE"); date != "" {
		var ok bool
		if who.When, ok = s.ParseDate(date); !ok {
			fatal.Stopf("invalid date format: %s", date)
		}
	}
	return who
}

// tidyIdentity drops what would break a signature, and the punctuation that git trims from its ends.
func tidyIdentity(text string) string {
	text = strings.TrimFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`.,:;<>"\'`, r) })
	for _, forbidden := range [...]string{"\n", "<", ">"} {
		text = strings.ReplaceAll(text, forbidden, "")
	}
	return text
}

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
