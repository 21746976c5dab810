package merge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/internal/pure/glob"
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
		branch, _ := c.Head()
		upstream := c.Upstream(refs.Short(branch))
		if branch == "" {
			return errors.New("No current branch.")
		}
		if upstream == "" {
			return errors.New("No remote for the current branch.")
		}
		names = []string{upstream}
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
			return command.Exit(1)
		}
		found.id = fatal.Must(revision.Resolve(c.Repo, name))
		c.others = append(c.others, found)
	}
	return nil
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

func (c *request) message() string {
	text := c.title()
	if c.given.IsSet() {
		text = strings.TrimSuffix(c.given.Text(c.Session), "\n") + "\n"
	}
	for _, other := range c.others {
		if other.id != other.commit && !c.given.IsSet() {
			text += "\n" + c.Objects.Tag(other.id).Message
		}
		if c.log > 0 {
			text += c.shortLog(other)
		}
	}
	if c.signOff {
		return commit.SignOff(c.Session, text)
	}
	return text
}

// title returns "Merge branches 'a' and 'b' into c", and the like.
func (c *request) title() string {
	var groups []string
	for _, kind := range [...]string{"branch", "remote-tracking branch", "tag", "commit", ""} {
		var titles []string
		for _, other := range c.others {
			if other.kind == kind && other.title != "" {
				titles = append(titles, other.title)
			}
		}
		if last := len(titles) - 1; last > 0 {
			plural := strings.Replace(kind+"s", "branchs", "branches", 1)
			groups = append(groups, plural+" "+strings.Join(titles[:last], ", ")+" and "+titles[last])
		} else if last == 0 {
			groups = append(groups, strings.TrimSpace(kind+" "+titles[0]))
		}
	}
	title := "Merge " + strings.Join(groups, ", ")
	source := c.others[0].source
	if len(groups) == 0 {
		title += source
	} else if source != "" && source != "." {
		title += " of " + source
	}
	branch, _ := c.Head()
	into := cmp.Or(refs.Short(branch), refs.Head)
	unsaid := c.Config().All("merge.suppressDest")
	if unsaid == nil {
		unsaid = []string{"master", "main"}
	}
	if !slices.ContainsFunc(unsaid, func(pattern string) bool {
		return glob.Compile(pattern, glob.Options{}).Match(into)
	}) {
		title += " into " + into
	}
	return title + "\n"
}

func (c *request) shortLog(from other) string {
	subjects := slices.Collect(strings.Lines(
		c.Capture("log", "--no-merges", "--format=  %s", c.head.String()+".."+from.commit.String())))
	heading := "\n* " + from.name + ":"
	if len(subjects) > c.log {
		heading, subjects = fmt.Sprintf("%s (%d commits)", heading, len(subjects)), append(subjects[:c.log], "  ...\n")
	}
	return heading + "\n" + strings.Join(subjects, "")
}
