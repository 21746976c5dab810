// Package handover answers what import, export and merge ask of a repository, to carry its commits to
// another that may be on the host. It changes nothing.
package handover

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
)

// Inspect calls use with the repository whose git directory is at that path.
func Inspect(ctx context.Context, files *sqlfs.FS, gitDir string, use func(wiring.Repository) error) (err error) {
	inspect := command.Command{Name: "git", Run: func(env *command.Env) error {
		session := repo.NewSession(env, repo.Defaults{}, nil)
		defer session.Close()
		err = fatal.Catch(func() error { return use(repository{fatal.Must(session.OpenRepo(gitDir))}) })
		return nil
	}}
	var said strings.Builder
	status := inspect.Execute(command.Process{
		Context: ctx, FS: files, Shell: noShell{}, Stdin: strings.NewReader(""), Stdout: &said, Stderr: &said,
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if status != 0 {
		return errors.New(strings.TrimSpace(said.String()))
	}
	return err
}

// noShell runs no program. Its one variable makes history what the objects say, as the receiver sees it.
type noShell struct{}

const noReplacements = "GIT_NO_REPLACE_OBJECTS"

func (noShell) LookupEnv(name string) (string, bool) {
	if name == noReplacements {
		return "1", true
	}
	return "", false
}

func (noShell) Environ() []string             { return []string{noReplacements + "=1"} }
func (noShell) LookPath(string) []string      { return nil }
func (noShell) Run(command.Call) (int, error) { return command.StatusCannotRun, errors.ErrUnsupported }

type repository struct{ *repo.Repo }

func parse(texts ...string) (ids []object.ID) {
	for _, text := range texts {
		if id, ok := object.ParseID(text); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

func (r repository) Has(text string) bool {
	id, ok := object.ParseID(text)
	return ok && r.Objects.Has(id)
}

func (r repository) IsAncestor(ancestor, tip string) bool {
	commits := packing.Commits(r.Repo, parse(ancestor, tip))
	return len(commits) == 2 && revision.IsAncestor(r.Repo, commits[0], commits[1])
}

func (r repository) Pack(tips, known []string) wiring.Pack {
	items, _ := packing.Beyond(r.Repo, parse(tips...), parse(known...))
	if len(items) == 0 {
		return wiring.Pack{}
	}
	var pack wiring.Pack
	name := sha1.New()
	for _, item := range items {
		name.Write(item.ID[:])
		if item.Type == object.TypeCommit && r.Objects.IsShallow(item.ID) {
			pack.Shallow = append(pack.Shallow, item.ID.String())
		}
	}
	pack.Name = fmt.Sprintf("pack-%x", name.Sum(nil))
	pack.Write = func(to io.Writer) (index []byte, err error) {
		contents := packing.Plan(r.Repo, items)
		// A script may have written any pack here, so no entry is copied unread.
		contents.Fresh = true
		err = fatal.Catch(func() error {
			index = objectstore.EncodePackIndex(r.Objects.SendPack(to, contents))
			return nil
		})
		return index, err
	}
	return pack
}
