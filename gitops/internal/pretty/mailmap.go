package pretty

import (
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Mailmap corrects the names and addresses of people by a repository's .mailmap.
type Mailmap struct {
	repo *repo.Repo
	// rules are keyed in lower case. A key with no name is for any name at that address.
	rules map[person]person
}

type person struct{ name, email string }

// NewMailmap returns a mailmap that is read when it is first used.
func NewMailmap(r *repo.Repo) *Mailmap { return &Mailmap{repo: r} }

func cutPerson(text string) (who person, rest string, ok bool) {
	name, rest, _ := strings.Cut(text, "<")
	email, rest, ok := strings.Cut(rest, ">")
	return person{strings.TrimSpace(name), email}, rest, ok
}

func (m *Mailmap) load() {
	m.rules = map[person]person{}
	var text []byte
	if m.repo.WorkTree != "" {
		text, _ = lockfile.Read(m.repo.FS, m.repo.FullPath(".mailmap"))
	}
	for line := range strings.Lines(string(text)) {
		proper, rest, ok := cutPerson(line)
		if !ok || line[0] == '#' {
			continue
		}
		found, _, ok := cutPerson(rest)
		if !ok {
			found, proper.email = person{email: proper.email}, ""
		}
		key := person{strings.ToLower(found.name), strings.ToLower(found.email)}
		m.rules[key] = person{cmp.Or(proper.name, m.rules[key].name), cmp.Or(proper.email, m.rules[key].email)}
	}
}

// Map returns a signature with the proper name and address.
func (m *Mailmap) Map(who object.Signature) object.Signature {
	if m.rules == nil {
		m.load()
	}
	if len(m.rules) > 0 {
		email := strings.ToLower(who.Email)
		proper := cmp.Or(m.rules[person{strings.ToLower(who.Name), email}], m.rules[person{email: email}])
		who.Name, who.Email = cmp.Or(proper.name, who.Name), cmp.Or(proper.email, who.Email)
	}
	return who
}
