package plumbing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

func updateRef(git *repo.Session) error {
	var update refs.Update
	var remove, fromInput, nul bool
	operands := git.Parse(
		command.Flag("-d", &remove, "delete the reference: NAME [OLD]"),
		command.Text("-m REASON", &update.Message, "the reflog's message"),
		command.Flag("--no-deref", &update.NoDeref, "change a symbolic reference itself"),
		command.Flag("--create-reflog", &update.StartLog, "start a reflog"),
		command.Flag("--stdin", &fromInput, "read a transaction: update, create, delete and verify lines"),
		command.Flag("-z", &nul, "its fields end in NUL"),
	)
	r := git.Repo()
	switch {
	case update.Message == "" && slices.Contains(git.Args, "-m"):
		return errors.New("Refusing to perform update with empty message.")
	case fromInput && (remove || len(operands) > 0):
		return command.Usagef("--stdin takes no other arguments")
	case fromInput:
		return updateFromInput(r, update, nul)
	case nul:
		return command.Usagef("the option '-z' requires '--stdin'")
	}
	if remove && len(operands) > 0 {
		operands = slices.Insert(operands, 1, "")
	}
	if len(operands) < 2 || len(operands) > 3 {
		return command.Usagef("a name and a value are needed")
	}
	err := r.Refs.Update(fillUpdate(r, update, operands))
	if err != nil && remove {
		return git.Failf("%w", err)
	}
	if err != nil {
		return fmt.Errorf("update_ref failed for ref '%s': %w", operands[0], err)
	}
	return nil
}

// fillUpdate reads NAME NEW [OLD], in which an empty value is no object.
func fillUpdate(r *repo.Repo, update refs.Update, words []string) refs.Update {
	values := make([]object.ID, len(words)-1)
	for i, word := range words[1:] {
		var err error
		if values[i], err = revision.Resolve(r, cmp.Or(word, object.ID{}.String())); err != nil {
			fatal.Stopf("%s: not a valid SHA1", word)
		}
	}
	update.Name, update.New = words[0], values[0]
	// To delete, git takes zeros as any old value.
	if len(values) > 1 && (words[1] != "" || !values[1].IsZero()) {
		update.Old = &values[1]
	}
	checkTarget(r, update)
	return update
}

// checkTarget refuses an object that a reference must not point at.
func checkTarget(r *repo.Repo, update refs.Update) {
	if update.New.IsZero() {
		return
	}
	if !r.Objects.Has(update.New) {
		fatal.Stopf("cannot update ref '%s': trying to write ref '%[1]s' with nonexistent object %s", update.Name, update.New)
	}
	if kind, _ := r.Objects.Info(update.New); kind != object.TypeCommit &&
		(update.Name == refs.Head || strings.HasPrefix(update.Name, refs.Heads)) {
		fatal.Stopf("cannot update ref '%s': trying to write non-commit object %s to branch '%[1]s'", update.Name, update.New)
	}
}
