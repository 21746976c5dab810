package plumbing

import (
	"cmp"
	"fmt"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

func hashObject(git *repo.Session) error {
	var write, fromInput, pathsFromInput, noFilters, literally bool
	typeName, asPath := "blob", ""
	names := git.Parse(
		command.Flag("-w", &write, "store the object"),
		command.Text("-t TYPE", &typeName, "the object's type"),
		command.Flag("--stdin", &fromInput, "read the content from the input"),
		command.Flag("--stdin-paths", &pathsFromInput, "read the files' names from the input"),
		command.Text("--path=PATH", &asPath, "convert line endings as for this path"),
		command.Flag("--no-filters", &noFilters, "convert nothing"),
		command.Flag("--literally", &literally, "do not check the content"),
	)
	kind, ok := object.ParseType(typeName)
	r, err := git.FindRepo()
	switch {
	case !ok:
		return fmt.Errorf("invalid object type \"%s\"", typeName)
	case pathsFromInput && fromInput:
		return command.Usagef("Can't use --stdin-paths with --stdin")
	case pathsFromInput && len(names) > 0:
		return command.Usagef("Can't specify files with --stdin-paths")
	case pathsFromInput && asPath != "":
		return command.Usagef("Can't use --stdin-paths with --path")
	case noFilters && asPath != "":
		return command.Usagef("Can't use --path with --no-filters")
	case write && err != nil:
		return err
	case pathsFromInput:
		for _, line := range git.Records("-", false) {
			names = append(names, repo.Unquote(line, false))
		}
	case fromInput:
		names = append([]string{"-"}, names...)
	}
	for _, name := range names {
		data, err := git.ReadInput(name)
		if err != nil {
			return command.Errorf("could not open '%s' for reading: %w", name, err)
		}
		if !literally && !wellFormed(kind, data) {
			return fmt.Errorf("corrupt %s", kind)
		}
		if name = cmp.Or(asPath, name); r != nil && name != "-" && kind == object.TypeBlob && !noFilters && !literally {
			if inside, ok := pathspec.Resolve(r.WorkTree, r.Prefix, name); ok {
				data = worktree.Open(r).Clean(inside, data)
			}
		}
		git.Stdout.Line(object.Hash(kind, data).String())
		if write {
			r.Objects.Write(kind, data)
		}
	}
	return nil
}

func wellFormed(kind object.Type, data []byte) bool {
	var err error
	switch kind {
	case object.TypeCommit:
		_, err = object.ParseCommit(object.ID{}, data)
	case object.TypeTree:
		_, err = object.ParseTree(data)
	case object.TypeTag:
		_, err = object.ParseTag(object.ID{}, data)
	}
	return err == nil
}
