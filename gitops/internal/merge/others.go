package merge

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// other is a commit to merge into HEAD.
type other struct {
	// name is as it was given. id is what it names, which may be a tag of commit.
	name       string
	id, commit object.ID
	// kind, title and source describe it: branch 'main' of URL.
	kind, title, source string
}

func (c *request) findOthers(names []string) error {
	if len(names) == 0 {
		var err error
		if names, err = c.upstreams(); err != nil {
			return err
		}
	}
	if slices.Equal(names, []string{"FETCH_HEAD"}) && c.HasState("FETCH_HEAD") {
		c.readFetched()
		return nil
	}
	for _, name := range names {
		name = revision.ExpandDash(name)
		found := c.describe(name)
		var ok bool
		if found.commit, ok = revision.Commit(c.Repo, name); !ok {
			c.Notef("merge: %s - not something we can merge", name)
			c.suggestRemote(name)
			return command.Exit(1)
		}
		found.id = fatal.Must(revision.Resolve(c.Repo, name))
		c.others = append(c.others, found)
	}
	return nil
}

func (c *request) upstreams() (names []string, err error) {
	branch, _ := c.Head()
	section := "branch." + refs.Short(branch)
	remote, merges := c.Config().Get(section+".remote"), c.Config().All(section+".merge")
	switch {
	case !c.Config().Bool("merge.defaultToUpstream", true):
		return nil, errors.New("No commit specified and merge.defaultToUpstream not set.")
	case branch == "":
		return nil, errors.New("No current branch.")
	case remote == "":
		return nil, errors.New("No remote for the current branch.")
	case merges == nil:
		return nil, errors.New("No default upstream defined for the current branch.")
	case remote == ".":
		return merges, nil
	}
	for _, theirs := range merges {
		tracking := c.TrackingRef(remote, theirs)
		if tracking == "" {
			return nil, fmt.Errorf("No remote-tracking branch for %s from %s", theirs, remote)
		}
		names = append(names, tracking)
	}
	return names, nil
}

func (c *request) suggestRemote(name string) {
	var similar []string
	for _, ref := range c.Refs.List(refs.Remotes) {
		if path.Base(ref.Name) == name {
			similar = append(similar, c.Refs.Shorten(ref.Name))
		}
	}
	if len(similar) == 1 {
		c.Notef("\nDid you mean this?\n\t%s", similar[0])
	} else if len(similar) > 1 {
		c.Notef("\nDid you mean one of these?\n\t%s", strings.Join(similar, "\n\t"))
	}
}

func (c *request) describe(name string) other {
	short, _ := revision.ExpandBranch(c.Repo, name)
	found := other{name: name, kind: "commit", title: "'" + short + "'"}
	full, _ := c.Refs.Resolve(revision.FullName(c.Repo, name))
	stem := strings.TrimRight(short, "^")
	if before, digits, ok := strings.Cut(short, "~"); ok && strings.Trim(digits, "0123456789") == "" {
		stem = before
	}
	switch {
	case strings.HasPrefix(full.Name, refs.Heads):
		found.kind = "branch"
	case strings.HasPrefix(full.Name, refs.Tags):
		found.kind = "tag"
	case strings.HasPrefix(full.Name, refs.Remotes):
		found.kind = "remote-tracking branch"
	case c.Refs.Exists(refs.Heads + stem):
		found.kind, found.title = "branch", "'"+stem+"' (early part)"
	}
	return found
}

// readFetched takes the lines of FETCH_HEAD that are meant for merging.
func (c *request) readFetched() {
	for line := range strings.SplitSeq(c.State("FETCH_HEAD"), "\n") {
		digits, description, forMerge := strings.Cut(line, "\t\t")
		id, ok := object.ParseID(digits)
		if !ok || !forMerge {
			continue
		}
		found := other{name: digits, id: id, source: description}
		if what, source, ok := strings.Cut(description, "' of "); ok {
			found.kind, found.title, _ = strings.Cut(what, "'")
			found.kind, found.title, found.source = strings.TrimSpace(found.kind), "'"+found.title+"'", source
		}
		if found.commit, ok = c.Objects.Peel(id, object.TypeCommit); ok {
			c.others = append(c.others, found)
		}
	}
}

func (c *request) otherNames() (names []string) {
	for _, other := range c.others {
		names = append(names, other.name)
	}
	return names
}

// dropMerged leaves the commits that neither HEAD nor another of them contains.
func (c *request) dropMerged() {
	if c.head.IsZero() {
		return
	}
	all := []object.ID{c.head}
	for _, other := range c.others {
		all = append(all, other.commit)
	}
	wanted := slices.DeleteFunc(revision.Independent(c.Repo, all), func(id object.ID) bool { return id == c.head })
	c.others = slices.DeleteFunc(c.others, func(o other) bool {
		at := slices.Index(wanted, o.commit)
		if at >= 0 {
			wanted = slices.Delete(wanted, at, at+1)
		}
		return at < 0
	})
}
