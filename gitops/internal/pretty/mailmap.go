package pretty

import (
	"cmp"
	"path"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Mailmap corrects the names and addresses of people by .mailmap, mailmap.blob and mailmap.file.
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
	r, settings := m.repo, m.repo.Config()
	blob := settings.Get("mailmap.blob")
	if _, named := settings.Lookup("mailmap.blob"); !named && r.IsBare() {
		blob = "HEAD:.mailmap"
	}
	// A link could lead out of the working tree, so git does not follow one.
	attr, err := r.FS.Lstat(r.FullPath(".mailmap"))
	if r.WorkTree != "" && err == nil && (attr.Mode.IsRegular() || r.GitDir == "") {
		text, _ := lockfile.Read(r.FS, r.FullPath(".mailmap"))
		m.add(text)
	}
	if blob != "" && r.GitDir != "" {
		m.addBlob(blob)
	}
	if name := r.ExpandHome(settings.Get("mailmap.file")); name != "" {
		if !path.IsAbs(name) {
			name = r.FullPath(name)
		}
		text, _ := lockfile.Read(r.FS, name)
		m.add(text)
	}
}

func (m *Mailmap) addBlob(name string) {
	id, err := revision.Resolve(m.repo, name)
	if err != nil {
		return
	}
	if kind, _ := m.repo.Objects.Info(id); kind != object.TypeBlob {
		m.repo.Notef("error: mailmap is not a blob: %s", name)
		return
	}
	m.add(m.repo.Objects.Blob(id))
}

func (m *Mailmap) add(text []byte) {
	for line := range strings.Lines(string(text)) {
		proper, rest, ok := cutPerson(line)
		if !ok || line[0] == '#' || proper.email == "" {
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
