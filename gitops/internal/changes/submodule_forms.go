package changes

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

func (o *Options) setSubmoduleForm(form string) error {
	if form != "short" && form != "log" && form != "diff" {
		return command.Usagef("failed to parse --submodule option parameter: '%s'", form)
	}
	o.submoduleForm = form
	return nil
}

// ForPeople turns on what git diff and git log do, but what would keep a patch from applying:
// textconv and diff.submodule.
func (d *Differ) ForPeople() {
	d.Textconv = true
	if form := d.git.Config().Get("diff.submodule"); form != "" && d.setSubmoduleForm(form) != nil {
		d.git.Notef("warning: Unknown value for 'diff.submodule' config variable: '%s'", form)
	}
}

// expandsSubmodule reports whether a change is shown by the commits, or the changes, inside it.
func (d *Differ) expandsSubmodule(c Change) bool {
	return (d.submoduleForm == "log" || d.submoduleForm == "diff") &&
		cmp.Or(c.Old.Mode, c.New.Mode) == object.ModeSubmodule
}

// openSubmodule returns the repository of a submodule, checked out or not, or nil.
func (d *Differ) openSubmodule(path string) *repo.Repo {
	inner, err := d.repo.OpenRepo(d.repo.FullPath(path))
	if module, known := d.files().Module(path); err != nil && known {
		inner, _ = d.repo.OpenRepo(d.repo.GitDir + "/modules/" + module.Name)
	}
	return inner
}

// appendSubmodule is --submodule=log and --submodule=diff.
func (d *Differ) appendSubmodule(to []byte, c Change) []byte {
	path, old, new := c.Old.Path, c.Old.ID, c.New.ID
	if c.New.Dirt.Untracked {
		to = fmt.Appendf(to, "Submodule %s contains untracked content\n", d.shown(path))
	}
	if c.New.Dirt.Modified {
		to = fmt.Appendf(to, "Submodule %s contains modified content\n", d.shown(path))
	}
	inner := d.openSubmodule(path)
	isThere := func(id object.ID) bool { return id.IsZero() || inner.Objects.Has(id) }
	present := inner != nil && isThere(old) && isThere(new)
	dots, remark := "...", ":"
	switch {
	case inner != nil && !present, inner == nil && !old.IsZero() && !new.IsZero():
		remark = " (commits not present)"
	case old.IsZero():
		remark = " (new submodule)"
	case new.IsZero():
		remark = " (submodule deleted)"
	case revision.IsAncestor(inner, old, new):
		dots = ".."
	case revision.IsAncestor(inner, new, old):
		dots, remark = "..", " (rewind):"
	}
	if old != new {
		to = fmt.Appendf(to, "Submodule %s %s%s%s%s\n", d.shown(path), d.repo.Abbrev(old), dots, d.repo.Abbrev(new), remark)
	}
	switch {
	case present && d.submoduleForm == "diff":
		return append(to, d.submoduleDiff(inner, c)...)
	case present && !old.IsZero() && !new.IsZero():
		return d.appendSubmoduleLog(to, inner, old, new)
	}
	return to
}

func (d *Differ) appendSubmoduleLog(to []byte, inner *repo.Repo, old, new object.ID) []byte {
	log := inner.Capture("rev-list", "--first-parent", "--no-commit-header", "--format=  %m %s",
		old.String()+"..."+new.String(), "--")
	for line := range strings.Lines(log) {
		slot := NewText
		if strings.HasPrefix(line, "  <") {
			slot = OldText
		}
		to = append(to, d.Paint(slot, strings.TrimSuffix(line, "\n"))+"\n"...)
	}
	return to
}

func (d *Differ) submoduleDiff(inner *repo.Repo, c Change) string {
	oldPrefix, newPrefix, color := d.OldPrefix, d.NewPrefix, "--no-color"
	if d.Reverse {
		oldPrefix, newPrefix = newPrefix, oldPrefix
	}
	if d.Color {
		color = "--color"
	}
	dir := d.shown(c.Old.Path) + "/"
	args := []string{
		"diff", "--submodule=diff", color, "--src-prefix=" + oldPrefix + dir, "--dst-prefix=" + newPrefix + dir,
		cmp.Or(c.Old.ID, object.EmptyTree).String(),
	}
	if !c.New.Dirt.Modified {
		args = append(args, cmp.Or(c.New.ID, object.EmptyTree).String())
	}
	return inner.Capture(append(args, "--")...)
}
