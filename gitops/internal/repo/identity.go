package repo

import (
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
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
		if s.Config().Bool("user.useConfigOnly", false) {
			fatal.Stopf("no name and email were given, and auto-detection is disabled")
		}
		fatal.Stopf("no name and email were given, and the workspace has no default identity")
	}
	return who
}

func (s *Session) signer() object.Signature { return s.Anyone("Committer") }

// Stasher returns the "Author" or the "Committer" of a stash, which needs nobody to be known.
func (s *Session) Stasher(role string) object.Signature {
	who := s.identity(role)
	who.Name, who.Email = cmp.Or(who.Name, "git stash"), cmp.Or(who.Email, "git@stash")
	return who
}

// Anyone is Stasher for a reflog.
func (s *Session) Anyone(role string) object.Signature {
	who := s.identity(role)
	who.Name, who.Email = cmp.Or(who.Name, "agent"), cmp.Or(who.Email, "agent@localhost")
	return who
}

func (s *Session) identity(role string) object.Signature {
	variable, settings := "GIT_"+strings.ToUpper(role), s.Config()
	name, email := s.Defaults.Name, cmp.Or(s.Getenv("EMAIL"), s.Defaults.Email)
	if settings.Bool("user.useConfigOnly", false) {
		name, email = "", ""
	}
	who := object.Signature{
		Name: TidyIdentity(cmp.Or(s.Getenv(variable+"_NAME"),
			settings.Get(role+".name"), settings.Get("user.name"), name)),
		Email: TidyIdentity(cmp.Or(s.Getenv(variable+"_EMAIL"),
			settings.Get(role+".email"), settings.Get("user.email"), email)),
		When: s.Now(),
	}
	if date := s.Getenv(variable + "_DATE"); date != "" {
		var ok bool
		if who.When, ok = s.ParseExactDate(date); !ok {
			fatal.Stopf("invalid date format: %s", date)
		}
	}
	return who
}

// TidyIdentity drops what would break a signature, and the punctuation that git trims from its ends.
func TidyIdentity(text string) string {
	text = strings.TrimFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`.,:;<>"\'`, r) })
	for _, forbidden := range [...]string{"\n", "<", ">"} {
		text = strings.ReplaceAll(text, forbidden, "")
	}
	return text
}
