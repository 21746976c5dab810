package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// rebaseState is what the files of a stopped rebase say.
type rebaseState struct {
	dir, branch, onto string
	interactive       bool
}

func readRebase(r *repo.Repo) (state rebaseState, ok bool) {
	switch {
	case r.HasState("rebase-merge"):
		state.dir, state.interactive = "rebase-merge/", r.HasState("rebase-merge/interactive")
	case r.HasState("rebase-apply") && !r.HasState("rebase-apply/applying"):
		state.dir = "rebase-apply/"
	default:
		return state, false
	}
	state.branch, state.onto = stateName(r, state.dir+"head-name"), stateName(r, state.dir+"onto")
	return state, true
}

// stateName reads a file that holds a branch or a commit, and shortens it.
func stateName(r *repo.Repo, file string) string {
	name := strings.TrimSpace(r.State(file))
	if id, ok := object.ParseID(name); ok {
		return r.Abbrev(id)
	}
	if name == "detached HEAD" {
		return ""
	}
	return strings.TrimPrefix(name, refs.Heads)
}

// headline returns the words that say where HEAD is, and the name that ends them.
func headline(r *repo.Repo) (words, name string) {
	branch, _ := r.Head()
	switch rebase, rebasing := readRebase(r); {
	case branch != "":
		return "On branch ", strings.TrimPrefix(branch, refs.Heads)
	case rebase.interactive:
		return "interactive rebase in progress; onto ", rebase.onto
	case rebasing:
		return "rebase in progress; onto ", rebase.onto
	}
	words, name = detachment(r)
	return cmp.Or(words, "Not currently on any branch."), name
}

// DescribeDetached returns what git branch lists in the place of a detached HEAD.
func DescribeDetached(r *repo.Repo) string {
	switch rebase, rebasing := readRebase(r); {
	case rebasing && rebase.branch == "":
		return "(no branch, rebasing detached HEAD " + stateName(r, rebase.dir+"orig-head") + ")"
	case rebasing:
		return "(no branch, rebasing " + rebase.branch + ")"
	case r.HasState("BISECT_LOG"):
		return "(no branch, bisect started on " + stateName(r, "BISECT_START") + ")"
	}
	words, name := detachment(r)
	return "(" + cmp.Or(words+name, "no branch") + ")"
}

// detachment names the last checkout, if the reflog has one.
func detachment(r *repo.Repo) (words, name string) {
	for _, entry := range slices.Backward(r.Refs.Log(refs.Head)) {
		move, ok := strings.CutPrefix(entry.Message, "checkout: moving from ")
		if !ok {
			continue
		}
		_, target, _ := strings.Cut(move, " to ")
		name = r.Abbrev(entry.New)
		if meanings := r.Refs.Expand(target); len(meanings) == 1 && target != refs.Head {
			ref, _ := r.Refs.Resolve(meanings[0])
			if commit, _ := r.Objects.Peel(ref.ID, object.TypeCommit); commit == entry.New {
				name = strings.TrimPrefix(strings.TrimPrefix(ref.Name, refs.Tags), refs.Remotes)
			}
		}
		if entry.New == r.HeadID() {
			return "HEAD detached at ", name
		}
		return "HEAD detached from ", name
	}
	return "", ""
}

func (p longPrinter) printOperation() {
	r := p.tree.Repo
	rebase, rebasing := readRebase(r)
	switch todo := r.State("sequencer/todo"); {
	case r.HasState("MERGE_HEAD"):
		if rebase.interactive {
			p.printTodo()
			p.out.Line("")
		}
		p.printMerge()
	case r.HasState("rebase-apply/applying"):
		p.printMailbox()
	case rebasing:
		p.printRebase(rebase)
	case r.HasState("CHERRY_PICK_HEAD") || strings.HasPrefix(todo, "p"):
		p.printPick("cherry-pick", "cherry-picking", r.Refs.ID("CHERRY_PICK_HEAD"))
	case r.HasState("REVERT_HEAD") || strings.HasPrefix(todo, "revert"):
		p.printPick("revert", "reverting", r.Refs.ID("REVERT_HEAD"))
	}
	if r.HasState("BISECT_LOG") {
		p.out.Printf("You are currently bisecting, started from branch '%s'.\n", stateName(r, "BISECT_START"))
		p.hint(`use "git bisect reset" to get back to the original branch`)
		p.out.Line("")
	}
}

func (p longPrinter) printMailbox() {
	p.out.Line("You are in the middle of an am session.")
	empty := p.tree.HasState("rebase-apply/patch") && p.tree.State("rebase-apply/patch") == ""
	if empty {
		p.out.Line("The current patch is empty.")
	} else {
		p.hint(`fix conflicts and then run "git am --continue"`)
	}
	p.hint(`use "git am --skip" to skip this patch`)
	if empty {
		p.hint(`use "git am --allow-empty" to record this patch as an empty commit`)
	}
	p.hint(`use "git am --abort" to restore the original branch`)
	p.out.Line("")
}

func (p longPrinter) printMerge() {
	if p.has(isConflicted) {
		p.out.Line("You have unmerged paths.")
		p.hint(`fix conflicts and run "git commit"`)
		p.hint(`use "git merge --abort" to abort the merge`)
	} else {
		p.out.Line("All conflicts fixed but you are still merging.")
		p.hint(`use "git commit" to conclude merge`)
	}
	p.out.Line("")
}

func (p longPrinter) printPick(name, doing string, commit object.ID) {
	// Git forgets which commit it was once a series is under way.
	if p.tree.HasState("sequencer/todo") && name == "cherry-pick" {
		commit = object.ID{}
	}
	if commit.IsZero() {
		p.out.Line(strings.ToUpper(name[:1]) + name[1:] + " currently in progress.")
	} else {
		p.out.Printf("You are currently %s commit %s.\n", doing, p.tree.Abbrev(commit))
	}
	resume := `run "git ` + name + ` --continue"`
	switch {
	case p.has(isConflicted):
		p.hint("fix conflicts and " + resume)
	case commit.IsZero():
		p.hint(resume + " to continue")
	default:
		p.hint("all conflicts fixed: " + resume)
	}
	p.hint(`use "git ` + name + ` --skip" to skip this patch`)
	p.hint(`use "git ` + name + ` --abort" to cancel the ` + name + " operation")
	p.out.Line("")
}

func (p longPrinter) printRebase(rebase rebaseState) {
	if rebase.interactive {
		p.printTodo()
	}
	rebasing, during := "rebasing", "during a rebase"
	if rebase.branch != "" {
		rebasing = fmt.Sprintf("rebasing branch '%s' on '%s'", rebase.branch, rebase.onto)
		during = "while " + rebasing
	}
	amend := strings.TrimSpace(p.tree.State("rebase-merge/amend"))
	switch {
	case p.has(isConflicted):
		p.out.Line("You are currently " + rebasing + ".")
		p.hint(`fix conflicts and then run "git rebase --continue"`)
		p.hint(`use "git rebase --skip" to skip this patch`)
		p.hint(`use "git rebase --abort" to check out the original branch`)
	case !rebase.interactive || p.tree.HasState("MERGE_MSG"):
		p.out.Line("You are currently " + rebasing + ".")
		p.hint(`all conflicts fixed: run "git rebase --continue"`)
	case p.has(isUnstaged) && amend != "" && amend != p.tree.HeadID().String():
		p.out.Line("You are currently splitting a commit " + during + ".")
		p.hint(`Once your working directory is clean, run "git rebase --continue"`)
	default:
		p.out.Line("You are currently editing a commit " + during + ".")
		p.hint(`use "git commit --amend" to amend the current commit`)
		p.hint(`use "git rebase --continue" once you are satisfied with your changes`)
	}
	p.out.Line("")
}

func (p longPrinter) printTodo() {
	const shown = 2
	done, left := p.readTodo("done"), p.readTodo("git-rebase-todo")
	if len(done) == 0 {
		p.out.Line("No commands done.")
	} else {
		count := repo.Plural(len(done), "command")
		p.out.Printf("Last %s done (%s done):\n", strings.Fields(count)[1], count)
		p.out.Text(strings.Join(done[max(len(done)-shown, 0):], ""))
	}
	if len(done) > shown {
		p.hint("see more in file " + p.tree.FromTop(p.tree.GitDir+"/rebase-merge/done"))
	}
	if len(left) == 0 {
		p.out.Line("No commands remaining.")
		return
	}
	count := repo.Plural(len(left), "remaining command")
	p.out.Printf("Next %s to do (%s):\n", strings.Fields(count)[2], count)
	p.out.Text(strings.Join(left[:min(len(left), shown)], ""))
	p.hint(`use "git rebase --edit-todo" to view and edit`)
}

// readTodo returns the commands of a list as they are shown, with short names for their commits.
func (p longPrinter) readTodo(name string) (lines []string) {
	for line := range strings.Lines(p.tree.State("rebase-merge/" + name)) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if words[0] == "" || strings.HasPrefix(words[0], commentMark(p.tree.Session)) {
			continue
		}
		if id, ok := object.ParseID(words[min(1, len(words)-1)]); ok {
			words[1] = p.tree.Abbrev(id)
		}
		lines = append(lines, "   "+strings.Join(words, " ")+"\n")
	}
	return lines
}
