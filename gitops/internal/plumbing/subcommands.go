// Package plumbing holds the low-level subcommands for objects, references and names.
package plumbing

import (
	"errors"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{
		Name: "rev-parse", Usage: "[OPTION]... [REVISION]...", Summary: "Resolve names and find the repository.",
		Run: revParse,
	},
	{Name: "cat-file", Usage: "(-p | -t | -s | -e | TYPE) OBJECT", Summary: "Print an object.", Run: catFile},
	{Name: "hash-object", Usage: "[OPTION]... [FILE]...", Summary: "Name or store a file's object.", Run: hashObject},
	{Name: "ls-tree", Usage: "[OPTION]... TREE [PATH]...", Summary: "List a tree.", Run: listTree},
	{Name: "commit-tree", Usage: "[OPTION]... TREE", Summary: "Store a commit.", Run: commitTree},
	{Name: "mktree", Usage: "[-z]", Summary: "Store a tree from a listing.", Run: makeTree},
	{Name: "merge-base", Usage: "[OPTION]... COMMIT COMMIT...", Summary: "Find common ancestors.", Run: mergeBase},
	{Name: "show-ref", Usage: "[OPTION]... [PATTERN]...", Summary: "List references.", Run: showRef},
	{
		Name: "symbolic-ref", Usage: "[OPTION]... NAME [TARGET]", Summary: "Read or set a symbolic reference.",
		Run: symbolicRef,
	},
	{Name: "update-ref", Usage: "[OPTION]... NAME NEW [OLD]", Summary: "Set or delete a reference.", Run: updateRef},
	{Name: "check-ref-format", Usage: "[OPTION]... NAME", Summary: "Check a reference's name.", Run: checkRefFormat},
	{Name: "check-mailmap", Usage: "[--stdin] CONTACT...", Summary: "Correct names by .mailmap.", Run: checkMailmap},
	{Name: "replace", Usage: "[OPTION]... [OLD NEW]", Summary: "Stand one object in for another.", Run: replace},
	{Name: "var", Usage: "VARIABLE", Summary: "Print an identity or the editor.", Run: printVariable},
}

// modeOption returns one of some options of which only one may be given. It stores its last name.
func modeOption(spelling string, mode *string, help string) command.Option {
	name := spelling[strings.LastIndexByte(spelling, ' ')+1:]
	return command.Func(spelling, func(string) error {
		if *mode != "" && *mode != name {
			return command.Usagef("%s is incompatible with %s", name, *mode)
		}
		*mode = name
		return nil
	}, help)
}

// mustResolve returns the object that a name stands for, peeled to a type unless that is zero.
func mustResolve(r *repo.Repo, name string, kind object.Type) object.ID {
	if id, err := revision.As(r, name, kind); kind != 0 && err == nil {
		return id
	}
	id, err := revision.Resolve(r, name)
	if errors.Is(err, revision.ErrUnknown) || err == nil && id != object.EmptyTree && !r.Objects.Has(id) {
		fatal.Stopf("Not a valid object name %s", name)
	}
	fatal.Check(err)
	if kind != 0 {
		fatal.Stopf("not a %s object", kind)
	}
	return id
}
