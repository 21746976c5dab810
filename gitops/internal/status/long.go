package status

import (
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// longPrinter writes the sections of the long format.
type longPrinter struct {
	*Report
	out   lines
	hints bool
	// initial is set when the commit to come will have no parent.
	initial bool
	style   Style
}

func (p longPrinter) hint(text string) {
	if p.hints {
		p.out.Line("  (" + text + ")")
	}
}

func (p longPrinter) name(path string) string { return p.tree.Quote(p.relative(path)) }

func (r *Report) printLong(out *command.Output, style Style) {
	branch, head := r.tree.Head()
	p := longPrinter{Report: r, style: style, hints: r.tree.Config().Bool("advice.statusHints", true)}
	p.out = lines{palette: style.palette, raw: out}
	if style.commented {
		p.out.mark = commentMark(r.tree.Session)
	}
	p.initial = head.IsZero() || style.Amend && len(r.tree.Objects.Commit(head).Parents) == 0
	words, name := headline(r.tree.Repo)
	p.out.headline(words, name, branch != "")
	if tracking, ok := track(r.tree.Repo, branch, *style.counts); ok && !p.initial {
		p.out.Line(tracking.Describe(p.hints))
	}
	p.printOperation()
	p.printSparse()
	if p.initial && style.Committing {
		p.out.Text("\nInitial commit\n\n")
	} else if p.initial {
		p.out.Text("\nNo commits yet\n\n")
	}
	p.printStaged()
	p.printConflicts()
	p.printUnstaged()
	p.printSummaries(style.Amend)
	p.printOthers("Untracked files:", "git add", r.Others.Untracked)
	p.printOthers("Ignored files:", "git add -f", r.Others.Ignored)
	if style.verbosity > 0 {
		r.printDiffs(out, style.verbosity > 1)
	}
	p.printVerdict(style)
	if count := len(r.tree.Refs.Log(refs.Stash)); style.Stash && count == 1 {
		p.out.Line("Your stash currently has 1 entry")
	} else if style.Stash && count > 1 {
		p.out.Printf("Your stash currently has %d entries\n", count)
	}
}

func (p longPrinter) printSparse() {
	entries := p.tree.Staged.Entries
	if len(entries) == 0 || !p.tree.Config().Bool("core.sparseCheckout", false) {
		return
	}
	skipped := 0
	for _, entry := range entries {
		if entry.SkipWorktree {
			skipped++
		}
	}
	p.out.Printf("You are in a sparse checkout with %d%% of tracked files present.\n\n", 100-100*skipped/len(entries))
}

func (p longPrinter) hintUnstage() {
	switch {
	case p.tree.HasState("MERGE_HEAD") || p.tree.HasState("CHERRY_PICK_HEAD"):
	case p.initial:
		p.hint(`use "git rm --cached <file>..." to unstage`)
	case p.style.Amend:
		p.hint(`use "git restore --source=HEAD^1 --staged <file>..." to unstage`)
	default:
		p.hint(`use "git restore --staged <file>..." to unstage`)
	}
}

func (p longPrinter) printChange(change changes.Change, color, note string) {
	label, name := "modified:", p.name(change.New.Path)
	switch change.Status {
	case 0:
		return
	case changes.Added:
		label = "new file:"
	case changes.Deleted:
		label = "deleted:"
	case changes.TypeChanged:
		label = "typechange:"
	case changes.Renamed:
		label = "renamed:"
	case changes.Copied:
		label = "copied:"
	}
	if change.Moved() {
		name = p.name(change.Old.Path) + " -> " + name
	}
	p.out.item(color, fmt.Sprintf("%-12s%s", label, name), note)
}

func (p longPrinter) printStaged() {
	if !p.has(isStaged) {
		return
	}
	p.out.Line("Changes to be committed:")
	p.hintUnstage()
	for _, file := range p.Files {
		p.printChange(file.Staged, p.out.added, "")
	}
	p.out.Line("")
}

func (p longPrinter) printConflicts() {
	if !p.has(isConflicted) {
		return
	}
	p.out.Line("Unmerged paths:")
	p.hintUnstage()
	switch {
	case !p.has(func(file *File) bool { return isConflicted(file) && strings.Contains(file.Code(), "D") }):
		p.hint(`use "git add <file>..." to mark resolution`)
	case !p.has(func(file *File) bool { return isConflicted(file) && file.Code() != "DD" }):
		p.hint(`use "git rm <file>..." to mark resolution`)
	default:
		p.hint(`use "git add/rm <file>..." as appropriate to mark resolution`)
	}
	for _, file := range p.Files {
		if isConflicted(file) {
			label := conflictKinds[file.Conflict].label + ":"
			p.out.item(p.out.unmerged, fmt.Sprintf("%-17s%s", label, p.name(file.Path)), "")
		}
	}
	p.out.Line("")
}

func (p longPrinter) printUnstaged() {
	if !p.has(isUnstaged) {
		return
	}
	p.out.Line("Changes not staged for commit:")
	if p.has(func(file *File) bool { return file.Unstaged.Status == changes.Deleted }) {
		p.hint(`use "git add/rm <file>..." to update what will be committed`)
	} else {
		p.hint(`use "git add <file>..." to update what will be committed`)
	}
	p.hint(`use "git restore <file>..." to discard changes in working directory`)
	if p.has(func(file *File) bool { return file.Unstaged.New.Dirt.Any() }) {
		p.hint("commit or discard the untracked or modified content in submodules")
	}
	for _, file := range p.Files {
		p.printChange(file.Unstaged, p.out.changed, file.submoduleNote())
	}
	p.out.Line("")
}

func (p longPrinter) printOthers(heading, how string, paths []string) {
	if len(paths) == 0 {
		return
	}
	p.out.Line(heading)
	p.hint(`use "` + how + ` <file>..." to include in what will be committed`)
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = p.name(path)
	}
	if layout := p.style.layout; layout.IsOn() {
		layout.Indent, layout.Padding = p.out.mark+"\t", 1
		layout.Print(p.tree.Session, p.out.raw, names)
		names = nil
	}
	for _, name := range names {
		p.out.item(p.out.untracked, name, "")
	}
	p.out.Line("")
}

// Committable reports whether a commit would record anything.
func (r *Report) Committable() bool {
	return r.has(isStaged) || r.tree.HasState("MERGE_HEAD") && !r.has(isConflicted)
}

func (p longPrinter) printVerdict(style Style) {
	say := func(verdict, advice string) {
		if p.hints {
			verdict += " (" + advice + ")"
		}
		if p.Committable() {
			p.out.Line(verdict)
		} else {
			p.out.raw.Line(verdict)
		}
	}
	switch hidden := p.Query.Untracked == "no"; {
	case p.Committable() && hidden:
		say("Untracked files not listed", "use -u option to show untracked files")
	case p.Committable():
	case style.Amend:
		p.out.Line("No changes")
	case p.has(isUnstaged) || p.has(isConflicted):
		say("no changes added to commit", `use "git add" and/or "git commit -a"`)
	case len(p.Others.Untracked) > 0:
		say("nothing added to commit but untracked files present", `use "git add" to track`)
	case p.initial:
		say("nothing to commit", `create/copy files and use "git add" to track`)
	case hidden:
		say("nothing to commit", "use -u to show untracked files")
	default:
		p.out.raw.Line("nothing to commit, working tree clean")
	}
}

// commentMark returns what starts a comment.
func commentMark(git *repo.Session) string {
	if mark := git.Config().Get("core.commentChar"); mark != "" && mark != "auto" {
		return mark
	}
	return "#"
}
