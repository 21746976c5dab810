package commit

import (
	"cmp"
	"errors"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

const dateLayout = "Mon Jan 2 15:04:05 2006 -0700"

// ClearOperation removes the files of a merge, or of one cherry-pick or revert, and the list of a
// series whose last step that was.
func ClearOperation(r *repo.Repo) {
	var present []string
	for _, entry := range lockfile.List(r.FS, r.GitDir) {
		switch entry.Name {
		case "CHERRY_PICK_HEAD", "REVERT_HEAD":
			if strings.Count(r.State("sequencer/todo"), "\n") == 1 {
				present = append(present, "sequencer")
			}
			fallthrough
		case "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "MERGE_RR", "SQUASH_MSG", "AUTO_MERGE":
			present = append(present, entry.Name)
		}
	}
	r.RemoveState(present...)
}

// RefuseUnmerged stops an action, such as "Committing", while the index has conflicts.
func RefuseUnmerged(r *repo.Repo, action string) error {
	if len(r.Index().Unmerged()) == 0 {
		return nil
	}
	r.Notef("error: %s is not possible because you have unmerged files.", action)
	r.Advise("resolveConflict", "Fix them up in the work tree, and then use 'git add/rm <file>'\n"+
		"as appropriate to mark resolution and make a commit.")
	return errors.New("Exiting because of an unresolved conflict.")
}

// Announce prints the summary of a commit that was just made. isFirst says that the branch had none.
func Announce(r *repo.Repo, made *object.Commit, isFirst, withDate bool) {
	branch, _ := r.Head()
	place := cmp.Or(strings.TrimPrefix(branch, refs.Heads), "detached HEAD")
	if isFirst {
		place += " (root-commit)"
	}
	made = repo.Reencode(made, cmp.Or(r.Config().Get("i18n.logOutputEncoding"), r.CommitEncoding()))
	r.Stdout.Printf("[%s %s] %s\n", place, r.Abbrev(made.ID), made.Subject())
	if made.Author.Person() != made.Committer.Person() {
		r.Stdout.Line(" Author: " + made.Author.Person())
	}
	if withDate {
		r.Stdout.Line(" Date: " + made.Author.When.Format(dateLayout))
	}
	if len(made.Parents) < 2 {
		changes.Report(r, r.Objects.TreeOf(made.FirstParent()), made.Tree, changes.ShortStat|changes.Summary)
	}
}

// Rewritten copies notes and runs the post-rewrite hook, after an "amend" or a "rebase". Each line of
// pairs has an old commit and the one that took its place.
func Rewritten(r *repo.Repo, by, pairs string) {
	if r.Getenv("GIT_NOTES_REWRITE_REF") != "" || r.Config().Get("notes.rewriteRef") != "" {
		copier := r.Child("notes", "copy", "--for-rewrite="+by)
		copier.Stdin = r.NewInput(strings.NewReader(pairs))
		_ = copier.Dispatch() // it has said why, and the commits stand
	}
	r.Hook("post-rewrite", pairs, by)
}
