package pretty

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/colors"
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

	// given says that an option, and no setting, chose Shown. all shows references of every kind.
	full, given, all bool
	// hidden overrules wanted, which overrules usuallyHidden.
	wanted, hidden, usuallyHidden []string
	byCommit                      map[object.ID][]string
}

func (d *Decorations) configure(settings config.Config) {
	_ = d.set(cmp.Or(settings.Word("log.decorate"), "auto")) // git takes a bad value for no
	d.usuallyHidden, d.all = settings.All("log.excludeDecoration"), settings.Get("log.initialDecorationSet") == "all"
}

func (d *Decorations) set(how string) error {
	on, isBool := config.ParseBool(cmp.Or(how, "true"))
	d.Shown, d.full = on || how == "short" || how == "full", how == "full"
	if !isBool && !d.Shown && how != "auto" {
		return command.Errorf("invalid --decorate option: %s", how)
	}
	return nil
}

func (d *Decorations) table() []command.Option {
	return []command.Option{
		command.Func("--decorate[=HOW]", func(how string) error { d.given = true; return d.set(how) },
			"name the references at each commit: short, full or no").Negated(func() { d.Shown = false }),
		command.List("--decorate-refs=GLOB", &d.wanted, "only these"),
		command.List("--decorate-refs-exclude=GLOB", &d.hidden, "not these"),
		command.Do("--clear-decorations", func() { d.wanted, d.hidden, d.all = nil, nil, true }, "those of every kind"),
	}
}

func (d *Decorations) shows(name string) bool {
	switch {
	case matchesRef(d.hidden, name):
		return false
	case len(d.wanted) > 0:
		return matchesRef(d.wanted, name)
	case d.all || len(d.hidden)+len(d.usuallyHidden) > 0:
		return !matchesRef(d.usuallyHidden, name)
	}
	return refs.Short(name) != name || name == refs.Head || name == refs.Stash || strings.HasPrefix(name, repo.ReplaceRefs)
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
		if !d.shows(ref.Name) {
			continue
		}
		if name, replaces := strings.CutPrefix(ref.Name, repo.ReplaceRefs); replaces {
			if id, ok := object.ParseID(name); ok && r.UsesReplacements() {
				d.byCommit[id] = append(d.byCommit[id], "replaced")
			}
		} else if r.Objects.Has(ref.ID) {
			id, _ := r.Objects.Peel(ref.ID, 0)
			d.byCommit[id] = append(d.byCommit[id], ref.Name)
		}
	}
}

// label returns how a reference is shown, with its slot in color.decorate and that slot's usual colour.
func (d *Decorations) label(name string) (text, slot, usual string) {
	text = name
	if !d.full {
		text = refs.Short(name)
	}
	switch {
	case name == refs.Head:
		return text, "HEAD", "bold cyan"
	case strings.HasPrefix(name, refs.Heads):
		return text, "branch", "bold green"
	case strings.HasPrefix(name, refs.Remotes):
		return text, "remoteBranch", "bold red"
	case strings.HasPrefix(name, refs.Tags):
		return "tag: " + text, "tag", "bold yellow"
	case name == refs.Stash:
		return text, "stash", "bold magenta"
	case strings.HasPrefix(name, "refs/"):
		return text, "", "reset"
	}
	return text, "grafted", "bold blue"
}

func (p *Printer) decorationsOf(id object.ID) []string {
	d := &p.Decorations
	if d.byCommit == nil {
		d.load(p.repo)
	}
	if p.repo.Objects.IsShallow(id) || p.repo.Objects.IsGrafted(id) {
		return append(slices.Clip(d.byCommit[id]), "grafted")
	}
	return d.byCommit[id]
}

// IsDecorated reports whether Decorate has anything to say of a commit.
func (p *Printer) IsDecorated(id object.ID) bool { return len(p.decorationsOf(id)) > 0 }

// Decorate returns a commit's references between open and close, or "" if it has none.
func (p *Printer) Decorate(id object.ID, open, close string, colored bool) string {
	names := p.decorationsOf(id)
	if len(names) == 0 {
		return ""
	}
	label := func(name, suffix string) string {
		text, slot, usual := p.Decorations.label(name)
		if !colored {
			return text + suffix
		}
		return colors.Slot(p.repo.Config(), usual, "color.decorate."+slot) + text + suffix + colors.Reset
	}
	punctuation := func(text string) string {
		if !colored {
			return text
		}
		return commitColor(p.repo) + text + colors.Reset
	}
	current := ""
	if branch, _ := p.repo.Head(); slices.Contains(names, refs.Head) && slices.Contains(names, branch) {
		current = branch
	}
	var labels []string
	for _, name := range slices.Backward(names) {
		if name == refs.Head && current != "" {
			labels = append(labels, label(name, " -> ")+label(current, ""))
		} else if name != current {
			labels = append(labels, label(name, ""))
		}
	}
	return punctuation(open) + strings.Join(labels, punctuation(", ")) + punctuation(close)
}
