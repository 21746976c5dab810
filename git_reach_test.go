package computerfs_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/sshtest"
)

// gitHost serves empty repositories to whoever logs in, and notes what it is asked for.
type gitHost struct {
	url   string
	lock  sync.Mutex
	asked []string
}

func newGitHost(t *testing.T) *gitHost {
	host := &gitHost{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		host.lock.Lock()
		defer host.lock.Unlock()
		host.asked = append(host.asked, strings.TrimSpace(strings.TrimSuffix(r.URL.Path, "/info/refs")+" "+password))
		if elsewhere, moves := strings.CutPrefix(r.URL.RequestURI(), "/moved/"); moves {
			http.Redirect(w, r, "http://"+elsewhere, http.StatusFound)
			return
		}
		if password == "" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/x-"+r.FormValue("service")+"-advertisement")
		fmt.Fprint(w, "0000")
	}))
	t.Cleanup(server.Close)
	host.url = server.URL
	return host
}

func (h *gitHost) address() string { return strings.TrimPrefix(h.url, "http://") }

func (h *gitHost) take() string {
	h.lock.Lock()
	defer h.lock.Unlock()
	asked := strings.Join(slices.Compact(h.asked), ", ")
	h.asked = nil
	return asked
}

func TestATypedCallUsesSSHOnAGrantedHost(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, t.TempDir(), "")
	w := open(t, computerfs.Options{
		AllowHosts: []string{server.Address},
		GitSSH:     computerfs.GitSSH{Key: must(os.ReadFile(server.Key)), KnownHosts: must(os.ReadFile(server.KnownHosts))},
	})
	if _, err := w.Git().Run(t.Context(), "clone", server.Repository); err != nil {
		t.Error(err)
	}
}

func TestTheOperatorsGitReachesOnlyWhatTheOperatorTyped(t *testing.T) {
	t.Parallel()
	const reached = "/app, /app token"
	for _, test := range []struct {
		name, script string
		// typed holds the operator's lines. Only the last may ask the host for anything.
		typed   []string
		granted bool
		want    string
	}{
		{name: "nothing planted", typed: []string{"push -n origin main"}, want: reached},
		{name: "a typed URL", typed: []string{"ls-remote HOME/new"}, want: "/new, /new token"},
		{name: "a renamed remote", typed: []string{"remote rename origin o", "fetch o"}, want: reached},
		{name: "a changed URL", typed: []string{"remote set-url origin HOME/new", "fetch"}, want: "/new, /new token"},
		{name: "a typed setting", typed: []string{"-c url.HOME/new.insteadOf=HOME/app fetch"}, want: "/new, /new token"},
		{name: "a linked worktree", script: "git worktree add -q w", typed: []string{"-C w fetch"}, want: reached},
		{name: "pushurl", script: "git config remote.origin.pushurl OTHER/x", typed: []string{"push origin main"}},
		{name: "url", script: "git remote set-url origin HOME/private", typed: []string{"pull origin main"}},
		{name: "insteadOf", script: "git config --global url.HOME/private.insteadOf HOME/app", typed: []string{"clone HOME/app c"}},
		{name: "pushInsteadOf", script: "git config url.OTHER/.pushInsteadOf HOME/", typed: []string{"push origin main"}},
		{name: "an include", script: "git config -f x url.OTHER/.insteadOf HOME/; git config include.path ../x", typed: []string{"fetch"}},
		{name: "an alias", script: "git config alias.st '-c remote.o.url=OTHER/x fetch o'", typed: []string{"st"}},
		{name: "an alias that adds", script: "git config alias.st 'remote add o'", typed: []string{"st OTHER/x", "fetch o"}},
		{name: "an option's value", script: "git config remote.pushDefault OTHER/x", typed: []string{"push -o OTHER/x --all"}},
		{name: "a branch's remote", script: "git config branch.main.remote OTHER/x", typed: []string{"fetch"}},
		{name: "a remote named as the URL", script: "git config remote.HOME/app.url HOME/private", typed: []string{"fetch HOME/app"}},
		{name: "a new remote", script: "git remote add o OTHER/x", typed: []string{"fetch --all"}, want: reached},
		{name: "a planted URL beside a typed one", script: "git config remote.origin.pushurl OTHER/x",
			typed: []string{"remote set-url --add --push origin HOME/app", "push origin main"}},
		{name: "another remote's URL", script: "git remote set-url origin HOME/private",
			typed: []string{"remote add p HOME/private", "fetch origin"}},
		{name: "another repository's URL", script: "git init -q r; git -C r remote add origin HOME/app", typed: []string{"-C r fetch"}},
		{name: "a removed remote", typed: []string{"remote remove origin", "config remote.origin.url HOME/app", "fetch"}},
		{name: "a submodule", typed: []string{"submodule update --init"}, script: `git config -f .gitmodules submodule.s.path s
git config -f .gitmodules submodule.s.url ../private; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),s`},
		{name: "a redirect", typed: []string{"ls-remote HOME/moved/ADDRESS/x"}, want: "/moved/ADDRESS/x"},
		{name: "a swap on a granted host", script: "git remote set-url origin HOME/private", typed: []string{"fetch"},
			granted: true, want: "/private"},
		{name: "a script's remote on a granted host", script: "git remote add o HOME/new", typed: []string{"fetch o"},
			granted: true, want: "/new, /new token"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			home, other := newGitHost(t), newGitHost(t)
			fill := strings.NewReplacer("HOME", home.url, "OTHER", other.url, "ADDRESS", other.address()).Replace
			options := computerfs.Options{
				GitIdentity:    computerfs.Identity{Name: "Pat", Email: "pat@example.com"},
				GitCredentials: computerfs.GitCredentials{home.address(): {Password: "token"}},
			}
			if test.granted {
				options.AllowHosts = []string{home.address()}
			}
			w := open(t, options)
			var printed strings.Builder
			git := func(line string) {
				must(w.ExecGit(t.Context(), computerfs.GitRequest{Args: strings.Fields(fill(line)), Stderr: &printed}))
			}
			git("clone HOME/app .")
			if result := exec(t, w, "set -e; git switch -qc main; git commit -q --allow-empty -m one\n"+fill(test.script)); result.ExitCode != 0 {
				t.Fatal(result.Stderr)
			}
			home.take()
			for _, line := range test.typed {
				git(line)
			}
			if got, strayed := home.take(), other.take(); got != fill(test.want) || strayed != "" {
				t.Errorf("its host was asked for %q, and the other for %q\n%s", got, strayed, &printed)
			}
			if test.want == "" && !strings.Contains(printed.String(), "--allow-host") {
				t.Errorf("it was not refused for want of a grant:\n%s", &printed)
			}
		})
	}
}
