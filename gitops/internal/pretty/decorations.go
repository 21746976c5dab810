package pretty

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// Decorations are the names of references that are shown beside commits.
type Decorations struct {
	// Shown is set by --decorate. Placeholders show them in any case.
	Shown bool

	full           bool
	wanted, hidden []string
	byCommit       map[object.ID][]string
}

// Set reads a value of --decorate or log.decorate.
func (d *Decorations) Set(how string) error {
	on, isBool := config.ParseBool(cmp.Or(how, "true"))
	if d.Shown, d.full = on || how == "short" || how == "full", how == "full"; !isBool && !d.Shown && how != "auto" {
		return command.Errorf("invalid --decorate option: %s", how)
	}
	return nil
}

func (d *Decorations) table() []command.Option {
	return []command.Option{
		command.Func("--decorate[=HOW]", d.Set, "name the references at each commit: short, full or no"),
		command.Set("--no-decorate", &d.Shown, false, "do not"),
		command.List("--decorate-refs=GLOB", &d.wanted, "only these"),
		command.List("--decorate-refs-exclude=GLOB", &d.hidden, "not these"),
	}
}

func matchesRef(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if !strings.HasPrefix(pattern, "refs/") && pattern != refs.Head {
			pattern = "refs/" + pattern
		}
		return glob.Compile(pattern, glob.Options{}).Match(name) ||
			strings.HasPrefix(name, strings.TrimSuffix(pattern, "/")+"/")
	})
}

// load lists each commit's references in the reverse of the order in which they are shown.
func (d *Decorations) load(r *repo.Repo) {
	d.byCommit = map[object.ID][]string{}
	for _, ref := range append(r.Refs.List("refs/"), refs.Ref{Name: refs.Head, ID: r.HeadID()}) {
		wanted := refs.Short(ref.Name) != ref.Name || ref.Name == refs.Head || ref.Name == refs.Stash
		if len(d.wanted)+len(d.hidden) > 0 {
			wanted = (len(d.wanted) == 0 || matchesRef(d.wanted, ref.Name)) && !matchesRef(d.hidden, ref.Name)
		}
		if wanted && r.Objects.Has(ref.ID) {
			id, _ := r.Objects.Peel(ref.ID, 0)
			d.byCommit[id] = append(d.byCommit[id], ref.Name)
		}
	}
}

func (d *Decorations) label(name string) (text, color string) {
	text = name
	if !d.full {
		text = refs.Short(name)
	}
	switch {
	case name == refs.Head:
		return text, "\x1b[1;36m"
	case strings.HasPrefix(name, refs.Heads):
		return text, "\x1b[1;32m"
	case strings.HasPrefix(name, refs.Remotes):
		return text, "\x1b[1;31m"
	case strings.HasPrefix(name, refs.Tags):
		return "tag: " + text, "\x1b[1;33m"
	case name == refs.Stash:
		return text, "\x1b[1;35m"
	}
	return text, "\x1b[1;34m"
}

// Decorate returns a commit's references between open and close, or "" if it has none.
func (p *Printer) Decorate(id object.ID, open, close string, colored bool) string {
	d := &p.Decorations
	if d.byCommit == nil {
		d.load(p.repo)
	}
	names := d.byCommit[id]
	if p.repo.Objects.IsShallow(id) {
		names = append(slices.Clip(names), "grafted")
	}
	if len(names) == 0 {
		return ""
	}
	paint := (&Printer{Color: colored}).Paint
	current := ""
	if branch, _ := p.repo.Head(); slices.Contains(names, refs.Head) && slices.Contains(names, branch) {
		current = branch
	}
	var labels []string
	for _, name := range slices.Backward(names) {
		text, color := d.label(name)
		if name == refs.Head && current != "" {
			branch, branchColor := d.label(current)
			labels = append(labels, paint(color, text+" -> ")+paint(branchColor, branch))
		} else if name != current {
			labels = append(labels, paint(color, text))
		}
	}
	return paint(changes.Yellow, open) + strings.Join(labels, paint(changes.Yellow, ", ")) + paint(changes.Yellow, close)
}
