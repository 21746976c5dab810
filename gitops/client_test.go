package gitops_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
)

func newClient(t *testing.T) (*gitops.Client, *sqlfs.FS) {
	store := storetest.New(t)
	return gitops.Internal(wiring.Key{}).NewClient(func(_ context.Context, _, _ string, call command.Command) error {
		shelltest.Run(t, store, call.Name, call, gitops.Command(gitops.Options{}))
		return nil
	}, gitops.Options{}), store.FS()
}

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestClientCommitsAndReadsBack(t *testing.T) {
	git, files := newClient(t)
	ctx := t.Context()
	_, err := git.Run(ctx, "init", "-b", "main", "r")
	git = git.In("r")
	succeed(t, err, files.WriteFile("r/a", []byte("1\n"), 0o666), git.Add(ctx))
	first, err := git.Commit(ctx, gitops.CommitOptions{Message: "one", Author: gitops.Signature{Name: "Pat"}})
	succeed(t, err, git.Checkout(ctx, "", gitops.CheckoutOptions{NewBranch: "side"}),
		files.WriteFile("r/a", []byte("2\n"), 0o666), files.WriteFile("r/new", nil, 0o666))

	state, err := git.Status(ctx)
	want := []gitops.FileStatus{{Path: "a", Staged: ' ', Unstaged: 'M'}, {Path: "new", Staged: '?', Unstaged: '?'}}
	if err != nil || state.Branch != "side" || state.Head != first.ID || !slices.Equal(state.Files, want) {
		t.Errorf("status: %+v, %v", state, err)
	}
	changed, err := git.Diff(ctx, gitops.DiffOptions{})
	if err != nil || len(changed) != 1 || changed[0].Insertions != 1 || !strings.HasSuffix(changed[0].Patch, "-1\n+2\n") {
		t.Errorf("diff: %+v, %v", changed, err)
	}
	_, err = git.Commit(ctx, gitops.CommitOptions{Message: "two", All: true})
	succeed(t, err)
	log, err := git.Log(ctx, gitops.LogOptions{})
	if err != nil || len(log) != 2 || log[0].Parents[0] != first.ID || log[1].Author.Name != "Pat" {
		t.Errorf("log: %+v, %v", log, err)
	}
}

func TestClientErrorCarriesStatusAndCause(t *testing.T) {
	git, _ := newClient(t)
	_, err := git.Status(t.Context())
	if failed, ok := errors.AsType[*gitops.Error](err); !ok || failed.Status != 128 ||
		!strings.Contains(failed.Message, "not a git repository") {
		t.Errorf("got %v", err)
	}
}
