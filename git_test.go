package computerfs_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/sqlfs"
)

func ExampleWorkspace_Git() {
	workspace, done := scratch(&computerfs.Options{GitIdentity: computerfs.Identity{Name: "Pat", Email: "pat@example.com"}})
	defer done()
	ctx := context.Background()
	must(workspace.Git().Run(ctx, "init", "--bare", "--initial-branch=main", "shared.git"))

	// An https URL works as well, if its host is in Options.AllowHosts.
	git := must(workspace.Git().Clone(ctx, "shared.git", gitops.CloneOptions{Dir: "app"}))
	check(workspace.FS().WriteFile("app/README", []byte("hello\n"), 0o644))
	check(git.Add(ctx))
	commit := must(git.Commit(ctx, gitops.CommitOptions{Message: "Add a README"}))
	for _, update := range must(git.Push(ctx, gitops.PushOptions{})) {
		fmt.Println(commit.Author.Name, "pushed", update.Name, update.New == commit.ID)
	}
	// Output: Pat pushed refs/heads/main true
}

func TestTypedGitCallsReportUpdatesAndAreObserved(t *testing.T) {
	t.Parallel()
	var spans []string
	workspace, done := scratch(&computerfs.Options{
		GitIdentity: computerfs.Identity{Name: "Pat", Email: "pat@example.com"},
		Observer: func(_ context.Context, span computerfs.Span) {
			if strings.HasPrefix(span.Name, "git.") {
				spans = append(spans, fmt.Sprint(span.Name, " ", span.Err == nil))
			}
		},
	})
	defer done()
	ctx := t.Context()
	must(workspace.Exec(ctx, computerfs.Request{Script: `git init -q --bare -b main o.git; git clone -q o.git a; cd a
		c() { touch $1; git add .; git commit -qm $1; }; c 1; git push -q; git clone -q ../o.git ../b
		c 2; git push -q; cd ../b; c 3`}))
	git := workspace.Git().In("b")

	refused, err := git.Push(ctx, gitops.PushOptions{})
	if failure, _ := errors.AsType[*gitops.Error](err); failure == nil || len(refused) != 1 || refused[0].Refusal != "fetch first" {
		t.Errorf("push: %+v, %v", refused, err)
	}
	if fetched := must(git.Fetch(ctx, gitops.FetchOptions{})); len(fetched) != 1 || fetched[0].New != refused[0].Old {
		t.Errorf("fetch: %+v", fetched)
	}
	must(git.Pull(ctx, gitops.PullOptions{Mode: gitops.PullRebase}))
	if state := must(git.Status(ctx)); state.Ahead != 1 || state.Behind != 0 {
		t.Errorf("status: %+v", state)
	}
	if want := []string{"git.Push false", "git.Fetch true", "git.Pull true", "git.Status true"}; !slices.Equal(spans, want) {
		t.Errorf("spans: %q", spans)
	}
}

// emptyRemote serves a repository with no references, to those who have the password.
func emptyRemote(t *testing.T, password string) (address string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/x-"+r.FormValue("service")+"-advertisement")
		service := "# service=" + r.FormValue("service") + "\n"
		fmt.Fprintf(w, "%04x%s00000000", 4+len(service), service)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestGitCredentialsReachWorkers(t *testing.T) {
	address, pool := emptyRemote(t, "p:w"), computerfs.NewPool(1)
	defer pool.Close()
	t.Setenv("COMPUTERFS_GIT_CREDENTIALS", "example.com=other "+address+"=me:p:w")
	workspace, done := scratch(&computerfs.Options{
		Workers: pool, AllowHosts: []string{address}, GitCredentials: must(computerfs.GitCredentialsFromEnv()),
	})
	defer done()
	result := must(workspace.Exec(t.Context(), computerfs.Request{Script: "env; git ls-remote http://" + address + "/r"}))
	if result.ExitCode != 0 || strings.Contains(result.Stdout, "p:w") {
		t.Errorf("%+v", result)
	}
	t.Setenv("COMPUTERFS_GIT_CREDENTIALS", "bare-token")
	if _, err := computerfs.GitCredentialsFromEnv(); err == nil || strings.Contains(err.Error(), "bare-token") {
		t.Errorf("a token with no host: %v", err)
	}
}

func TestExecGitGrantsItsURLToNothingThatItRuns(t *testing.T) {
	t.Parallel()
	url := "http://me:pw@" + emptyRemote(t, "pw") + "/r"
	workspace, done := scratch(nil)
	defer done()
	git := func(args ...string) (output string, status int) {
		var printed strings.Builder
		result := must(workspace.ExecGit(t.Context(), computerfs.GitRequest{Args: args, Stdout: &printed, Stderr: &printed}))
		return printed.String(), result.ExitCode
	}
	if output, status := git("clone", url, "$HOME *"); status != 0 {
		t.Fatal(output)
	}
	must(workspace.FS().Stat("$HOME */.git"))
	if logged := fmt.Sprint(must(workspace.Log(t.Context(), 1, 0))); !strings.Contains(logged, "git clone") || strings.Contains(logged, ":pw@") {
		t.Errorf("log: %s", logged)
	}
	if output, status := git("-c", "alias.x=!git ls-remote "+url, "x"); status == 0 || !strings.Contains(output, "--allow-host") {
		t.Errorf("an alias: status %d, %s", status, output)
	}
}

func TestARefreshedIndexIsNoChangeWorthAnUndo(t *testing.T) {
	t.Parallel()
	bothWays(t, func(t *testing.T, w *computerfs.Workspace) {
		exec(t, w, "git init -q; echo one > a; echo two > b")
		staged := exec(t, w, "git add a")
		ok(t, w.FS().Chtimes("a", time.Unix(1, 0), time.Unix(1, 0)))
		refreshed := exec(t, w, "git status")
		if !slices.Contains(refreshed.Changes, sqlfs.Change{Path: "/workspace/.git/index", Kind: sqlfs.Modified}) {
			t.Fatalf("git status changed %v", refreshed.Changes)
		}
		if undo := must(w.Undo(t.Context(), 0, false)); undo.Undoes != staged.ID {
			t.Errorf("command %d was undone, and not %d", undo.Undoes, staged.ID)
		}
		wantOutput(t, w, "git ls-files", "")
	})
}

func TestAnIndexThatStagesOtherFilesIsAChange(t *testing.T) {
	t.Parallel()
	w := open(t, computerfs.Options{})
	exec(t, w, "git init -q; echo same > a; echo same > b; git add a")
	staged := exec(t, w, "git add b")
	if len(staged.Changes) != 1 {
		t.Fatalf("git add changed more than the index: %v", staged.Changes)
	}
	if undo := must(w.Undo(t.Context(), 0, false)); undo.Undoes != staged.ID {
		t.Errorf("command %d was undone, and not %d", undo.Undoes, staged.ID)
	}
	wantOutput(t, w, "git ls-files", "a\n")
}
