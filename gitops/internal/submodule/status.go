package submodule

import (
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

func runStatus(call *invocation) error {
	var recursive bool
	p, words := call.parse(recursiveOption(&recursive),
		command.Flag("--cached", &call.cached, "show the staged commit, and not the current one"))
	return p.printStatus(words, call.cached, recursive)
}

func (p *project) printStatus(words []string, cached, recursive bool) error {
	for _, l := range p.links(words) {
		head, populated := p.NestedHead(l.Path)
		switch {
		case l.Name == "":
			return noMapping(l)
		case l.inConflict():
			p.sayf("U%s %s", object.ID{}, l.shown)
			continue
		case !populated || !p.isActive(l):
			p.sayf("-%s %s", l.entry.ID, l.shown)
			continue
		}
		mark, commit := ' ', l.entry.ID
		if head != commit && !head.IsZero() {
			mark = '+'
			if !cached {
				commit = head
			}
		}
		err := p.inside(l, func(inner *project) error {
			p.sayf("%c%s %s%s", mark, commit, l.shown, inner.describe(commit))
			if !recursive {
				return nil
			}
			return inner.printStatus(nil, cached, true)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// describe returns the best name that a commit has, in brackets, or "".
func (p *project) describe(commit object.ID) string {
	for _, options := range [...][]string{nil, {"--tags"}, {"--contains"}, {"--all", "--always"}} {
		if name, ok := p.output(append(append([]string{"describe"}, options...), commit.String())...); ok {
			return " (" + name + ")"
		}
	}
	return ""
}

// Entries returns the index with the entries of each active submodule in its place.
func Entries(tree *worktree.Tree) (entries []*index.Entry) {
	p := &project{Tree: tree}
	for _, entry := range tree.Staged.Entries {
		if entry.Mode != object.ModeSubmodule || !p.isActive(p.link(entry)) {
			entries = append(entries, entry)
			continue
		}
		if nested, ok := tree.OpenNested(entry.Path); ok {
			for _, inner := range Entries(nested) {
				moved := *inner
				moved.Path = entry.Path + "/" + inner.Path
				entries = append(entries, &moved)
			}
			nested.Close()
		}
	}
	return entries
}
