package plumbing

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

func catFile(git *repo.Session) error {
	var mode, format string
	var everything bool
	batch := func(name, help string) command.Option {
		return command.Func("--"+name+"[=FORMAT]", func(value string) error {
			mode, format = name, cmp.Or(value, "%(objectname) %(objecttype) %(objectsize)")
			return nil
		}, help)
	}
	operands := git.Parse(
		command.Set("-p", &mode, "print", "print the content, and a tree as a listing"),
		command.Set("-t", &mode, "type", "print the type"),
		command.Set("-s", &mode, "size", "print the size"),
		command.Set("-e", &mode, "exists", "only say, by the status, whether it exists"),
		batch("batch", "describe and print each object that the input names"),
		batch("batch-check", "only describe each"),
		command.Flag("--batch-all-objects", &everything, "take every object, not the input"),
		command.Implied("--buffer", "output is flushed before more input is read"),
	)
	r := git.Repo()
	switch {
	case format != "":
		return catBatch(r, format, mode == "batch", everything)
	case mode == "" && len(operands) == 2:
		kind, ok := object.ParseType(operands[0])
		if !ok {
			return fmt.Errorf("invalid object type \"%s\"", operands[0])
		}
		return printObject(r, mustResolve(r, operands[1], kind))
	case mode == "" || len(operands) != 1:
		return command.Usagef("one object is needed, with a type or an option")
	}
	if id, ok := object.ParseID(operands[0]); ok && mode == "exists" && id != object.EmptyTree && !r.Objects.Has(id) {
		return command.Exit(1)
	}
	id := mustResolve(r, operands[0], 0)
	switch kind, size := r.Objects.Info(id); {
	case mode == "type":
		git.Stdout.Line(kind.String())
	case mode == "size":
		git.Stdout.Printf("%d\n", size)
	case mode == "print" && kind == object.TypeTree:
		for _, entry := range r.Objects.Tree(id) {
			git.Stdout.Printf("%s %s %s\t%s\n", entry.Mode, entry.Mode.Type(), entry.ID, git.Quote(entry.Name))
		}
	case mode == "print":
		return printObject(r, id)
	}
	return nil
}

func printObject(r *repo.Repo, id object.ID) error {
	content := r.Objects.Open(id)
	defer content.Close()
	if _, err := io.Copy(r.Stdout, content); err != nil {
		return command.Errorf("unable to read object %s: %w", id, err)
	}
	return nil
}

func catBatch(r *repo.Repo, format string, withContent, everything bool) error {
	lines := command.NewLines(r.Stdin, '\n')
	if everything {
		var names strings.Builder
		for _, id := range r.Objects.All() {
			names.WriteString(id.String() + "\n")
		}
		lines.Reset(strings.NewReader(names.String()))
	}
	for lines.Next() {
		name, rest := string(lines.Bytes()), ""
		if at := strings.IndexAny(name, " \t"); at >= 0 && strings.Contains(format, "%(rest)") {
			name, rest = name[:at], strings.TrimLeft(name[at:], " \t")
		}
		id, err := revision.Resolve(r, name)
		if err != nil || !r.Objects.Has(id) {
			r.Stdout.Line(name + " missing")
			continue
		}
		kind, size := r.Objects.Info(id)
		r.Stdout.Line(repo.FillFormat(format, map[string]string{
			"objectname": id.String(), "objecttype": kind.String(), "objectsize": strconv.FormatInt(size, 10), "rest": rest,
		}))
		if withContent {
			fatal.Check(printObject(r, id))
			r.Stdout.Byte('\n')
		}
	}
	return lines.Err()
}
