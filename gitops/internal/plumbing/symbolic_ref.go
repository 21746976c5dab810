package plumbing

import (
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func symbolicRef(git *repo.Session) error {
	var quiet, short, remove bool
	var message string
	recurses := true
	operands := git.Parse(
		command.Flag("-q --quiet", &quiet, "fail silently if the reference is not symbolic"),
		command.Flag("--short", &short, "print a short name"),
		command.Flag("-d --delete", &remove, "delete the reference"),
		command.Flag("--recurse", &recurses, "follow a chain of symbolic references to its end"),
		command.Text("-m REASON", &message, "the reflog's message"),
	)
	r := git.Repo()
	if len(operands) == 0 || len(operands) > 2 || remove && len(operands) > 1 {
		return command.Usagef("a name is needed")
	}
	name := operands[0]
	if len(operands) == 2 {
		if name == refs.Head && !strings.HasPrefix(operands[1], "refs/") {
			return errors.New("Refusing to point HEAD outside of refs/")
		}
		if !refs.ValidName(operands[1]) {
			return fmt.Errorf("Refusing to set '%s' to invalid ref '%s'", name, operands[1])
		}
		return r.Refs.SetSymbolic(name, operands[1], message)
	}
	last, _ := r.Refs.Resolve(name)
	if first, _ := r.Refs.Read(name); !recurses && first.Target != "" {
		last.Name = first.Target
	}
	switch {
	case last.Name == name && remove:
		return fmt.Errorf("Cannot delete %s, not a symbolic ref", name)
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
