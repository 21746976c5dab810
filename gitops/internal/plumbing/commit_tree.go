package plumbing

import (
	"errors"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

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
	commit.Message = strings.Join(paragraphs, "\n")
	if paragraphs == nil {
		commit.Message = string(fatal.Must(git.ReadInput("-")))
	}
	git.Stdout.Line(r.WriteCommit(&commit).String())
	return nil
}
