package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/reflist"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

func (c *request) message() string {
	text := c.title()
	if c.given.IsSet() {
		text = strings.TrimSuffix(c.given.Text(c.Session), "\n") + "\n"
	}
	tags := slices.DeleteFunc(slices.Clone(c.others), func(o other) bool { return o.id == o.commit })
	if c.given.IsSet() && c.log <= 0 {
		tags = nil
	}
	for _, tag := range tags {
		text += "\n"
		if len(tags) > 1 {
			text += commit.Comment(c.Session, tag.origin()+"\n")
		}
		body, _ := reflist.SplitSignature(c.Objects.Tag(tag.id).Message)
		text += body
	}
	for _, other := range c.others {
		if c.log > 0 {
			text += c.shortLog(other)
		}
	}
	return text
}

func (c *request) signedOff(message string) string {
	if c.signOff {
		return commit.SignOff(c.Session, message)
	}
	return message
}

// guidance returns the comment that an editor shows below the message.
func (c *request) guidance() string {
	const request = "Please enter a commit message to explain why this merge is necessary,\n" +
		"especially if it merges an updated upstream into a topic branch.\n\n"
	switch {
	case !c.edit:
		return ""
	case c.cleanup == "scissors":
		return commit.CutNote(c.Session) + commit.Comment(c.Session, "\n"+request+"An empty message aborts the commit.\n")
	}
	return commit.Comment(c.Session, request+"Lines starting with '"+trailers.CommentMark(c.Session)+
		"' will be ignored, and an empty message aborts\nthe commit.\n")
}

// origin names a commit above its part of the message.
func (o other) origin() string {
	name := strings.TrimSpace(o.kind + " " + o.title)
	if strings.HasSuffix(o.kind, "branch") {
		name = o.title
	}
	switch {
	case name == "":
		return o.source
	case o.source != "" && o.source != ".":
		return name + " of " + o.source
	case name[0] == '\'' && strings.HasSuffix(name, "'"):
		return name[1 : len(name)-1]
	}
	return name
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
	into := cmp.Or(c.into, refs.Short(branch), refs.Head)
	unsaid := c.Config().All("merge.suppressDest")
	if unsaid == nil {
		unsaid = []string{"master", "main"}
	}
	for slices.Contains(unsaid, "") {
		unsaid = unsaid[slices.Index(unsaid, "")+1:]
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
	heading := "\n* " + from.origin() + ":"
	if len(subjects) > c.log {
		heading, subjects = fmt.Sprintf("%s (%d commits)", heading, len(subjects)), append(subjects[:c.log], "  ...\n")
	}
	if from.kind == "branch" && cmp.Or(from.source, ".") == "." && c.Config().Bool("merge.branchdesc", false) {
		for line := range strings.Lines(c.Config().Get("branch." + from.origin() + ".description")) {
			heading += "\n  : " + strings.TrimSuffix(line, "\n")
		}
	}
	return heading + "\n" + strings.Join(subjects, "")
}
