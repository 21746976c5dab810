package plumbing

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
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
	case write && err != nil:
		return err
	case pathsFromInput:
		names = git.Records("-", false)
	case fromInput:
		names = append([]string{"-"}, names...)
	}
	for _, name := range names {
		data, err := git.ReadInput(name)
		if err != nil {
			return command.Errorf("could not open '%s' for reading: %w", name, err)
		} else if !literally && !wellFormed(kind, data) {
			return fmt.Errorf("corrupt %s", kind)
		}
		if name = cmp.Or(asPath, name); r != nil && name != "-" && kind == object.TypeBlob && !noFilters {
			if inside, ok := pathspec.Resolve(r.WorkTree, r.Prefix, name); ok {
				data = worktree.Open(r).Clean(inside, data)
			}
		}
		if git.Stdout.Line(object.Hash(kind, data).String()); write {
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

func commitTree(git *repo.Session) error {
	var parents, paragraphs []string
	operands := git.Parse(
		command.List("-p PARENT", &parents, "add a parent"),
		command.Func("-m MESSAGE", func(text string) error {
			paragraphs = append(paragraphs, strings.TrimSuffix(text, "\n")+"\n")
			return nil
		}, "add a paragraph to the message"),
		command.Func("-F FILE", func(name string) error {
			text, err := git.ReadInput(name)
			paragraphs = append(paragraphs, string(text))
			return err
		}, "add a file to the message"),
		command.Implied("--no-gpg-sign", "commits are never signed"),
	)
	r := git.Repo()
	if len(operands) != 1 {
		return errors.New("must give exactly one tree")
	}
	commit := object.Commit{Tree: mustResolve(r, operands[0], object.TypeTree), Author: r.Author(),
		Committer: r.Committer()}
	for _, name := range parents {
		if parent := mustResolve(r, name, object.TypeCommit); !slices.Contains(commit.Parents, parent) {
			commit.Parents = append(commit.Parents, parent)
		}
	}
	if commit.Message = strings.Join(paragraphs, "\n"); paragraphs == nil {
		commit.Message = string(fatal.Must(git.ReadInput("-")))
	}
	git.Stdout.Line(r.WriteCommit(&commit).String())
	return nil
}

func makeTree(git *repo.Session) error {
	var nul, missing bool
	git.Parse(command.Flag("-z", &nul, "lines end in NUL"), command.Flag("--missing", &missing, "allow absent objects"))
	r := git.Repo()
	var tree object.Tree
	for _, line := range git.Records("-", nul) {
		head, name, _ := strings.Cut(line, "\t")
		fields := append(strings.Fields(head), "", "", "")
		mode, err := strconv.ParseUint(fields[0], 8, 32)
		id, ok := object.ParseID(fields[2])
		if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' && !nul {
			name = unquoted
		}
		entry := object.Entry{Name: name, Mode: object.Mode(mode).Canonical(), ID: id}
		if err != nil || !ok || name == "" || strings.Contains(name, "/") {
			return fmt.Errorf("input format error: %s", line)
		} else if !missing && entry.Mode != object.ModeSubmodule && !r.Objects.Has(id) {
			return fmt.Errorf("entry '%s' object %s is unavailable", name, id)
		}
		tree = append(tree, entry)
	}
	slices.SortFunc(tree, object.CompareEntries)
	git.Stdout.Line(r.Objects.Write(object.TypeTree, tree.Encode()).String())
	return nil
}

func countObjects(git *repo.Session) error {
	var verbose, human bool
	git.Parse(
		command.Flag("-v --verbose", &verbose, "count the packed ones too"),
		command.Flag("-H --human-readable", &human, "print sizes with units"),
	)
	r := git.Repo()
	var loose, packs, looseBytes, packBytes int64
	for _, dir := range lockfile.List(r.FS, r.Objects.Dir()) {
		for _, file := range lockfile.List(r.FS, r.Objects.Dir()+"/"+dir.Name) {
			switch extension := path.Ext(file.Name); {
			case len(dir.Name) == 2:
				loose, looseBytes = loose+1, looseBytes+512*file.Blocks
			case extension == ".pack":
				packs, packBytes = packs+1, packBytes+file.Size
			case extension == ".idx":
				packBytes += file.Size
			}
		}
	}
	size := func(bytes int64) string { return strconv.FormatInt(bytes/1024, 10) }
	unit := " kilobytes"
	if human {
		size, unit = humanSize, ""
	}
	if !verbose {
		git.Stdout.Printf("%d objects, %s%s\n", loose, size(looseBytes), unit)
		return nil
	}
	git.Stdout.Printf("count: %d\nsize: %s\nin-pack: %d\npacks: %d\nsize-pack: %s\n",
		loose, size(looseBytes), r.Objects.PackedCount(), packs, size(packBytes))
	return nil
}

func humanSize(bytes int64) string {
	for i, unit := range [...]string{"GiB", "MiB", "KiB"} {
		if scale := int64(1) << (30 - 10*i); bytes > scale {
			return fmt.Sprintf("%.2f %s", float64(bytes)/float64(scale), unit)
		}
	}
	return repo.Plural(int(bytes), "byte")
}
