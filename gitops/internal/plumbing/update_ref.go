package plumbing

import (
	"cmp"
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
	var remove, fromInput bool
	operands := git.Parse(
		command.Flag("-d", &remove, "delete the reference: NAME [OLD]"),
		command.Text("-m REASON", &update.Message, "the reflog's message"),
		command.Flag("--no-deref", &update.NoDeref, "change a symbolic reference itself"),
		command.Flag("--create-reflog", &update.StartLog, "start a reflog"),
		command.Flag("--stdin", &fromInput, "read update, create and delete lines"),
	)
	r := git.Repo()
	if fromInput {
		return updateFromInput(r, update)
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
	if len(values) > 1 {
		update.Old = &values[1]
	}
	if update.New.IsZero() {
		return update
	}
	if !r.Objects.Has(update.New) {
		fatal.Stopf("cannot update ref '%s': trying to write ref '%[1]s' with nonexistent object %s", update.Name, update.New)
	}
	if kind, _ := r.Objects.Info(update.New); kind != object.TypeCommit &&
		(update.Name == refs.Head || strings.HasPrefix(update.Name, refs.Heads)) {
		fatal.Stopf("cannot update ref '%s': trying to write non-commit object %s to branch '%[1]s'", update.Name, update.New)
	}
	return update
}

// updateFromInput checks every line before it changes anything.
func updateFromInput(r *repo.Repo, common refs.Update) error {
	var updates []refs.Update
	for _, line := range r.Records("-", false) {
		words := strings.Split(line, " ")
		switch verb := words[0]; {
		case verb == "create" && len(words) == 3:
			words = append(words, "")
		case verb == "delete" && (len(words) == 2 || len(words) == 3):
			words = slices.Insert(words, 2, "")
		case verb != "update" || len(words) < 3 || len(words) > 4:
			return fmt.Errorf("unknown command: %s", line)
		}
		update := fillUpdate(r, common, words[1:])
		if have := r.Refs.ID(update.Name); update.Old != nil && have != *update.Old {
			return fmt.Errorf("cannot lock ref '%s': is at %s but expected %s", update.Name, have, update.Old)
		}
		updates = append(updates, update)
	}
	for _, update := range updates {
		fatal.Check(r.Refs.Update(update))
	}
	return nil
}
