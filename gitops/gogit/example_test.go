package gogit_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-billy/v5/util"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/gitops/gogit"
	"github.com/computerfs/computerfs/sqlfs"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func Example() {
	dir := must(os.MkdirTemp("", "gogit"))
	defer os.RemoveAll(dir)
	workspace := must(computerfs.Open(filepath.Join(dir, "agent.db"), nil))
	defer workspace.Close()
	ctx := context.Background()
	run := func(script string) { fmt.Print(must(workspace.Exec(ctx, computerfs.Request{Script: script})).Stdout) }
	run("git init -q app; cd app; git -c user.name=Agent -c user.email=a@example.com commit -q --allow-empty -m Start")

	change := must(workspace.Change(ctx, "add a README with go-git", func(files *sqlfs.FS) error {
		repository, err := gogit.Open(files, "app")
		if err != nil {
			return err
		}
		tree, err := repository.Worktree()
		if err != nil {
			return err
		}
		if err := util.WriteFile(tree.Filesystem, "README", []byte("hello\n"), 0o644); err != nil {
			return err
		}
		if _, err := tree.Add("README"); err != nil {
			return err
		}
		author := &object.Signature{Name: "Pat", Email: "pat@example.com", When: time.Now()}
		_, err = tree.Commit("Add a README", &git.CommitOptions{Author: author})
		return err
	}))
	run("git -C app log --format='%an: %s'")

	must(workspace.Undo(ctx, change.ID, false))
	run("echo undone; ls app; git -C app log --format='%an: %s'")
	// Output:
	// Pat: Add a README
	// Agent: Start
	// undone
	// Agent: Start
}
