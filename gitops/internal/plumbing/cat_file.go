package plumbing

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

func catFile(git *repo.Session) error {
	var mode string
	var b batch
	operands := git.Parse(append([]command.Option{
		modeOption("-p", &mode, "print the content, and a tree as a listing"),
		modeOption("-t", &mode, "print the type"),
		modeOption("-s", &mode, "print the size"),
		modeOption("-e", &mode, "only say, by the status, whether it exists"),
		modeOption("--textconv", &mode, "print what a driver's textconv makes of REVISION:PATH"),
		modeOption("--filters", &mode, "print it as it would be checked out"),
		modeOption("--batch-all-objects", &mode, "in a batch, take every object and not the input"),
		command.Text("--path=PATH", &b.path, "convert as for this path"),
	}, b.table()...)...)
	r := git.Repo()
	b.Repo, b.mode = r, mode
	if err := b.check(operands); err != nil {
		return err
	}
	switch {
	case b.kind != "":
		return b.run()
	case mode == "" && len(operands) == 2:
		kind, ok := object.ParseType(operands[0])
		if !ok {
			return fmt.Errorf("invalid object type \"%s\"", operands[0])
		}
		return printObject(r, mustResolve(r, operands[1], kind))
	case mode == "":
		return command.Usagef("only two arguments allowed in <type> <object> mode, not %d", len(operands))
	case len(operands) == 0:
		return command.Usagef("<object> required with '%s'", mode)
	case len(operands) > 1:
		return command.Usagef("too many arguments")
	case b.converts():
		return catConverted(r, mode, operands[0], b.path)
	}
	return catOne(r, mode, operands[0])
}

func catOne(r *repo.Repo, mode, name string) error {
	if id, ok := object.ParseID(name); ok && id != object.EmptyTree && !r.Objects.Has(id) && mode != "-p" {
		if mode == "-e" {
			return command.Exit(1)
		}
		return errors.New("git cat-file: could not get object info")
	}
	id := mustResolve(r, name, 0)
	switch kind, size := r.Objects.Info(id); {
	case mode == "-t":
		r.Stdout.Line(kind.String())
	case mode == "-s":
		r.Stdout.Printf("%d\n", size)
	case mode == "-p" && kind == object.TypeTree:
		for _, entry := range r.Objects.Tree(id) {
			r.Stdout.Printf("%s %s %s\t%s\n", entry.Mode, entry.Mode.Type(), entry.ID, r.Quote(entry.Name))
		}
	case mode == "-p":
		return printObject(r, id)
	}
	return nil
}

func catConverted(r *repo.Repo, mode, name, path string) error {
	id := mustResolve(r, name, 0)
	own, fileMode, hasPath := revision.PathOf(r, name)
	if path == "" && !hasPath {
		return fmt.Errorf("<object>:<path> required, only <object> '%s' given", name)
	}
	if kind, _ := r.Objects.Info(id); kind != object.TypeBlob || fileMode == object.ModeSymlink {
		return catOne(r, "-p", name)
	}
	r.Stdout.Bytes(convert(r, mode, cmp.Or(path, own), r.Objects.Blob(id)))
	return nil
}

// convert does the work of --textconv or --filters.
func convert(r *repo.Repo, mode, path string, data []byte) []byte {
	if mode == "--filters" {
		return worktree.Open(r).Smudge(path, data)
	}
	differ := changes.NewPlain(r.Session)
	differ.Textconv = true
	data, _ = differ.Convert(path, data)
	return data
}

func printObject(r *repo.Repo, id object.ID) error {
	content := r.Objects.Open(id)
	defer content.Close()
	if _, err := io.Copy(r.Stdout, content); err != nil {
		return command.Errorf("unable to read object %s: %w", id, err)
	}
	return nil
}
