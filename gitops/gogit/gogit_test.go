package gogit_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/gitops/gogit"
	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func expect(t *testing.T, store *sqlfs.Store, script, want string) {
	t.Helper()
	if answer, stderr := shelltest.Run(t, store, script, gitops.Command(gitops.Options{})); answer.Stdout != want || answer.Status != 0 {
		t.Errorf("%s\ngot %+v %s\nwant %q", script, answer, stderr, want)
	}
}

func TestBothGitsTakeTurns(t *testing.T) {
	t.Parallel()
	store := storetest.New(t)
	must(gogit.Init(store.FS(), "r", git.InitOptions{DefaultBranch: plumbing.Main}))
	expect(t, store, `cd r; mkdir d; seq 500 > d/f; echo x > run; chmod +x run; ln -s d/f link; git add .; git commit -qm one
git switch -qc side; git rm -qr d run link; seq 501 > g; git add g; git commit -qm two; git gc; git worktree add -q --detach ../w
git clone -q --bare . ../bare.git`, "")

	repository := must(gogit.Open(store.FS(), "r"))
	tree := must(repository.Worktree())
	if err := tree.Checkout(&git.CheckoutOptions{Branch: plumbing.Main}); err != nil {
		t.Fatal(err)
	}
	if status := must(tree.Status()); !status.IsClean() {
		t.Errorf("go-git's status: %s", status)
	}
	expect(t, store, "cd r; git status -sb; git fsck; readlink link; test -x run; find .git -name '*.lock'", "## main\nd/f\n")

	for _, dir := range []string{"w", "bare.git"} {
		var subjects []string
		err := must(must(gogit.Open(store.FS(), dir)).Log(&git.LogOptions{})).ForEach(func(commit *object.Commit) error {
			subjects = append(subjects, commit.Message)
			return nil
		})
		if got := strings.Join(subjects, ""); err != nil || got != "two\none\n" {
			t.Errorf("%s: %q, %v", dir, got, err)
		}
	}
	if _, err := gogit.Open(store.FS(), "r/d"); !errors.Is(err, git.ErrRepositoryNotExists) {
		t.Errorf("a directory that is no repository: %v", err)
	}
}

func TestALockKeepsOutTheOtherGit(t *testing.T) {
	t.Parallel()
	store := storetest.New(t)
	expect(t, store, "git init -q -b main; git commit -q --allow-empty -m one", "")
	files := must(gogit.Filesystem(store.FS(), ".git"))
	first, second := must(files.Open("refs/heads/main")), must(files.Open("refs/heads/main"))
	defer second.Close()
	if err := first.Lock(); err != nil {
		t.Fatal(err)
	}
	if err := second.Lock(); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second lock: %v", err)
	}
	expect(t, store, "! git commit -q --allow-empty -m two", "")
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	expect(t, store, "git commit -q --allow-empty -m two", "")
}
