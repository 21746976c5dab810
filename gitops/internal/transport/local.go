package transport

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// local is another repository in the workspace, which is read and changed where it lies.
type local struct {
	*repo.Repo
	messages *relay
	// section is that of the settings for the service: uploadpack or receive.
	section string
}

// Find opens the repository that a path or a file:// URL names, with or without its ".git".
func Find(git *repo.Session, dir, location string) (*repo.Repo, bool) {
	name := pathOf(git, location)
	if !path.IsAbs(name) && dir != "" {
		name = dir + "/" + name
	}
	name = strings.TrimRight(name, "/")
	for _, candidate := range [...]string{name + "/", name + ".git/"} {
		if !git.Exists(candidate) {
			continue
		}
		if found, err := git.OpenRepo(candidate); err == nil {
			return found, true
		}
	}
	return nil, false
}

func pathOf(git *repo.Session, location string) string {
	name, isURL := strings.CutPrefix(location, "file://")
	if !isURL {
		return git.ExpandHome(location)
	}
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	_, name, _ = strings.Cut(name, "/")
	return "/" + name
}

func openLocal(git *repo.Session, endpoint Endpoint) (Connection, error) {
	found, ok := Find(git, endpoint.Dir, endpoint.URL)
	if !ok {
		git.Notef("fatal: '%s' does not appear to be a git repository", pathOf(git, endpoint.URL))
		return nil, errUnreadable
	}
	// The settings of this command line are not the other repository's.
	found.DropOverrides()
	section := "uploadpack"
	if endpoint.Pushing {
		section = "receive"
	}
	return &local{Repo: found, messages: &relay{git: git}, section: section}, nil
}

// hides reports whether transfer.hideRefs, or the like, keeps a reference from the other side.
func (l *local) hides(name string) (hidden bool) {
	for _, entry := range l.Config() {
		if entry.Key != "transfer.hiderefs" && entry.Key != l.section+".hiderefs" {
			continue
		}
		prefix, shows := strings.CutPrefix(entry.Value, "!")
		prefix = strings.TrimRight(strings.TrimPrefix(prefix, "^"), "/")
		if strings.HasPrefix(name+"/", prefix+"/") {
			hidden = !shows
		}
	}
	return hidden
}

// Close leaves the repository to the session that opened it.
func (l *local) Close() {}

func (l *local) List(...string) (list []Ref, err error) {
	branch, head := l.Head()
	if !l.hides(refs.Head) {
		list = append(list, Ref{Name: refs.Head, ID: head, Target: branch})
	}
	for _, stored := range l.Refs.List("refs/") {
		ref := Ref{Name: stored.Name, ID: stored.ID, Target: stored.Target}
		if l.hides(ref.Name) {
			continue
		}
		if !l.Objects.Has(ref.ID) {
			l.Notef("error: %s does not point to a valid object!", ref.Name)
			continue
		}
		if !strings.HasPrefix(ref.Name, refs.Heads) {
			if peeled, _ := l.Objects.Peel(ref.ID, 0); peeled != ref.ID {
				ref.Peeled = peeled
			}
		}
		list = append(list, ref)
	}
	return list, nil
}

func (l *local) Fetch(into *repo.Repo, request FetchRequest) error {
	for _, id := range request.Wants {
		if !l.Objects.Has(id) {
			return fmt.Errorf("remote error: upload-pack: not our ref %s", id)
		}
	}
	if versionFor(into.Session, uploadPack) != "version=2" {
		if err := l.checkOffered(request.Wants); err != nil {
			return err
		}
	}
	l.Refuse("uploadpack.packObjectsHook")
	if request.Complete && len(l.Objects.Shallow()) > 0 {
		return errShallowSource
	}
	rules := packing.RulesFor(into, "fetch")
	if request.Everything && !request.Depth.IsSet() && rules == nil && packing.Share(l.Repo, into) {
		return nil
	}
	moved, tips := boundary{shallow: map[object.ID]bool{}}, request.Wants
	if request.Depth.IsSet() {
		// Each commit is a tip, since having one at the old boundary does not mean having its parents.
		moved, tips = findBoundary(l.Repo, into, packing.Commits(l.Repo, tips), request.Depth)
		tips = append(tips, request.Wants...)
	} else {
		for _, id := range l.Objects.Shallow() {
			moved.shallow[id] = true
		}
	}
	choice := packing.Choice{Has: into.Objects.Has, Boundary: moved.shallow}
	items := packing.Choose(l.Repo, tips, choice)
	if err := rules.CheckAll(l.Repo, items); err != nil {
		return err
	}
	packing.Copy(l.Repo, into, items)
	return moved.save(into, request.Depth)
}

// checkOffered applies the rule of protocol version 0: only what a listed reference names may be
// asked for, unless uploadpack.allow*SHA1InWant allows more.
func (l *local) checkOffered(wants []object.ID) error {
	allows := func(what string) bool { return l.Config().Bool("uploadpack.allow"+what+"SHA1InWant", false) }
	tips, offered := []object.ID{l.HeadID()}, map[object.ID]bool{l.HeadID(): true}
	for _, ref := range l.Refs.List("refs/") {
		tips = append(tips, ref.ID)
		offered[ref.ID] = offered[ref.ID] || !l.hides(ref.Name) || allows("Tip") || allows("Reachable")
	}
	tips = packing.Commits(l.Repo, tips)
	for _, id := range wants {
		commits := packing.Commits(l.Repo, []object.ID{id})
		switch {
		case offered[id], allows("Any"):
		case !allows("Tip") && !allows("Reachable"):
			return fmt.Errorf("Server does not allow request for unadvertised object %s", id)
		case !allows("Reachable"), len(commits) == 0, !revision.IsAncestor(l.Repo, commits[0], tips...):
			return fmt.Errorf("remote error: upload-pack: not our ref %s", id)
		}
	}
	return nil
}
