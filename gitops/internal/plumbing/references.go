package plumbing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

func showRef(git *repo.Session) error {
	var head, verify, quiet, dereference, hashOnly bool
	var prefixes []string
	abbrev := object.HexSize
	patterns := git.Parse(
		command.Do("--heads", func() { prefixes = append(prefixes, refs.Heads) }, "list branches"),
		command.Do("--tags", func() { prefixes = append(prefixes, refs.Tags) }, "list tags"),
		command.Flag("--head", &head, "list HEAD too"),
		command.Flag("--verify", &verify, "each name is a full one, and must exist"),
		command.Flag("-q --quiet", &quiet, "only set the status"),
		command.Flag("-d --dereference", &dereference, "also show what tags point at"),
		command.Func("-s[N] --hash[=N]", func(value string) (err error) {
			if hashOnly = true; value != "" {
				abbrev, err = strconv.Atoi(value)
			}
			return err
		}, "print only object names"),
		repo.AbbrevOption("--abbrev[=N]", &abbrev),
	)
	r := git.Repo()
	git.Status = 1
	show := func(name string, id object.ID) {
		if git.Status = 0; quiet {
			return
		} else if hashOnly {
			git.Stdout.Line(r.AbbrevTo(id, abbrev))
		} else {
			git.Stdout.Line(r.AbbrevTo(id, abbrev) + " " + name)
		}
		if peeled, _ := r.Objects.Peel(id, 0); dereference && peeled != id {
			git.Stdout.Line(r.AbbrevTo(peeled, abbrev) + " " + name + "^{}")
		}
	}
	if verify {
		for _, name := range patterns {
			if (name == refs.Head || strings.HasPrefix(name, "refs/")) && r.Refs.Exists(name) {
				show(name, r.Refs.ID(name))
			} else if quiet {
				return command.Exit(1)
			} else {
				return fmt.Errorf("'%s' - not a valid ref", name)
			}
		}
		return nil
	}
	if head && r.Refs.Exists(refs.Head) {
		show(refs.Head, r.HeadID())
	}
	for _, ref := range r.Refs.List("refs/") {
		if (prefixes == nil || slices.ContainsFunc(prefixes, func(p string) bool {
			return strings.HasPrefix(ref.Name, p)
		})) &&
			(patterns == nil || slices.ContainsFunc(patterns, func(p string) bool {
				return strings.HasSuffix("/"+ref.Name, "/"+p)
			})) {
			show(ref.Name, ref.ID)
		}
	}
	return nil
}

func symbolicRef(git *repo.Session) error {
	var quiet, short, remove bool
	var message string
	operands := git.Parse(
		command.Flag("-q --quiet", &quiet, "fail silently if the reference is not symbolic"),
		command.Flag("--short", &short, "print a short name"),
		command.Flag("-d --delete", &remove, "delete the reference"),
		command.Text("-m REASON", &message, "the reflog's message"),
	)
	r := git.Repo()
	if len(operands) == 0 || len(operands) > 2 {
		return command.Usagef("a name is needed")
	}
	name := operands[0]
	if len(operands) == 2 {
		if name == refs.Head && !strings.HasPrefix(operands[1], "refs/") {
			return errors.New("Refusing to point HEAD outside of refs/")
		} else if !refs.ValidName(operands[1]) {
			return fmt.Errorf("Refusing to set '%s' to invalid ref '%s'", name, operands[1])
		}
		return r.Refs.SetSymbolic(name, operands[1], message)
	}
	switch last, _ := r.Refs.Resolve(name); {
	case last.Name == name && quiet:
		return command.Exit(1)
	case last.Name == name:
		return fmt.Errorf("ref %s is not a symbolic ref", name)
	case remove && name == refs.Head:
		return errors.New("deleting 'HEAD' is not allowed")
	case remove:
		return r.Refs.Delete(name)
	case short:
		git.Stdout.Line(r.Refs.Shorten(last.Name))
	default:
		git.Stdout.Line(last.Name)
	}
	return nil
}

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
	} else if remove && len(operands) > 0 {
		operands = slices.Insert(operands, 1, "")
	}
	if len(operands) < 2 || len(operands) > 3 {
		return command.Usagef("a name and a value are needed")
	}
	err := r.Refs.Update(fillUpdate(r, update, operands))
	if err != nil && remove {
		return git.Failf("%w", err)
	} else if err != nil {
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
	if update.Name, update.New = words[0], values[0]; len(values) > 1 {
		update.Old = &values[1]
	}
	if update.New.IsZero() {
		return update
	} else if !r.Objects.Has(update.New) {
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

func checkRefFormat(git *repo.Session) error {
	var branch, oneLevel, normalize bool
	names := git.Parse(
		command.Flag("--branch", &branch, "check and print a branch's name"),
		command.Flag("--allow-onelevel", &oneLevel, "allow a name with no slash"),
		command.Flag("--normalize", &normalize, "drop extra slashes, and print the name"),
	)
	if len(names) != 1 {
		return command.Usagef("one name is needed")
	}
	name := names[0]
	if normalize && !strings.HasSuffix(name, "/") {
		name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '/' }), "/")
	}
	if r, err := git.FindRepo(); branch && err == nil {
		name, _ = revision.ExpandBranch(r, name)
	}
	switch {
	case branch && !refs.ValidBranch(name):
		return fmt.Errorf("'%s' is not a valid branch name", names[0])
	case !refs.ValidName(name) || !branch && !oneLevel && !strings.Contains(name, "/"):
		return command.Exit(1)
	case branch || normalize:
		git.Stdout.Line(name)
	}
	return nil
}
