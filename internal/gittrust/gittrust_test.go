package gittrust_test

import (
	"errors"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/gittrust"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

func write(t *testing.T, files *sqlfs.FS, name, content string) {
	t.Helper()
	if err := errors.Join(files.MkdirAll(path.Dir(name), 0o755), files.WriteFile(name, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// wantRefusal checks for a refusal that has the reason, or for none if that is empty.
func wantRefusal(t *testing.T, err error, reason string) {
	t.Helper()
	_, refused := errors.AsType[*gittrust.Refusal](err)
	if reason == "" && err != nil || reason != "" && (!refused || !strings.Contains(err.Error(), reason)) {
		t.Errorf("got %v, want a refusal for %q", err, reason)
	}
}

func TestOnlyWhatCouldRunAProgramIsRefused(t *testing.T) {
	t.Parallel()
	files := storetest.New(t).FS().Batched()
	write(t, files, "/home/me/.git/HEAD", "")
	for _, c := range [][3]string{
		{".git/config", "[remote \"o\"]\nurl = https://example.com/a\npushurl = me@example.com:a\n", ""},
		{".git/config", "[remote \"o\"]\nurl = ext::sh -c x\n", "remote.o.url"},
		{".git/config", "[remote \"o\"]\nurl = odd://x\n", "remote.o.url"},
		{".git/config", "[submodule \"s\"]\nupdate = !x\n", "submodule.s.update"},
		{".git/config", "[pull]\ntwohead = a/b\n", "pull.twohead"},
		{".git/config", "[commit]\ngpgsign = false\n[core]\nfsmonitor = no\n", ""},
		{".git/config", "[core]\nfsmonitor\n", "core.fsmonitor"},
		{".git/config", "[core]\nworktree = /home/me\n", "core.worktree"},
		{".git/config", "[core]\nworktree = hooks\n", "core.worktree"},
		{".git/config", "[alias \"\x1b[2J\"]\nx = y\n", `"alias.\x1b[2J.x"`},
		{".git/modules/a/b/config", "[core]\nworktree = ../../../../a/b\n", ""},
		{".git/modules/a/b/config", "[core]\npager = x\n", "core.pager"},
		{".git/modules/a/refs/heads/config", "0123\n", ""},
		{".git/refs/heads/update", "0123\n", ""},
		{".git/mine/pre-push", "x", "pre-push"},
		{".git/hooks/pre-push.sample", "x", ""},
		{".git/hooks/pre-push.d/one", "x", "the hook one"},
		{"upper/.GIT/Config", "[core]\npager = x\n", "core.pager"},
		{".git/rebase-merge/git-rebase-todo", "pick 0123 exec\n# exec x\n", ""},
		{".git/rebase-merge/git-rebase-todo", " x\tmake\n", "exec line"},
		{".git/rebase-merge/strategy", "a/b\n", "strategy"},
		{".git/sequencer/opts", "[options]\nstrategy = a/b\n", "options.strategy"},
		{"second/.git", "gitdir: /workspace/.git/worktrees/second\n", ""},
		{"second/.git", "gitdir: /home/me/.git\n", "the host's own files"},
		{"second/.git", "gitdir: ../../home/me/.git\n", "the host's own files"},
		{"second/.git", "gitdir: /workspace/../home/me/.git\n", "the host's own files"},
		{".husky/pre-commit", "x", ""},
	} {
		write(t, files, c[0], c[1])
		wantRefusal(t, gittrust.Check(files, c[0]), c[2])
		write(t, files, c[0], "")
	}
}

func TestTrustIsForOneContentInOneRepository(t *testing.T) {
	t.Parallel()
	files := storetest.New(t).FS().Batched()
	const config = "[core]\n\tpager = less\n[include]\n\tpath = ../shared\n"
	write(t, files, "a/.git/config", config)
	write(t, files, "a/shared", "[alias]\nst = status\n[include]\npath = shared\n")
	write(t, files, "a/.git/hooks/pre-push", "make test")
	trusted, err := gittrust.Trust(files, "a", false)
	if err != nil || !slices.Contains(trusted, gittrust.Trusted{Path: "/workspace/a/shared", What: "the setting alias.st = status"}) {
		t.Fatalf("trusted %v, %v", trusted, err)
	}
	write(t, files, "a/.git/config", config+"[user]\n\tname = x\n")
	wantRefusal(t, gittrust.Check(files, "a/.git/config"), "")

	write(t, files, "b/.git/config", config)
	wantRefusal(t, gittrust.Check(files, "b/.git/config"), "core.pager")
	write(t, files, "a/.git/hooks/post-index-change", "make test")
	wantRefusal(t, gittrust.Check(files, "a/.git/hooks/post-index-change"), "post-index-change")

	// To accept the config again is not to accept what a script has since put in the included file.
	write(t, files, "a/shared", "[core]\neditor = x\n")
	wantRefusal(t, gittrust.Accept(files, "a/.git/config"), "")
	wantRefusal(t, gittrust.Check(files, "a/.git/config"), "core.editor in /workspace/a/shared")

	write(t, files, "a/.git/config", config+"[core]\n\tpager = other\n\tbare = false\n")
	kept, withheld, err := gittrust.HarmlessConfig(files, "a/.git/config")
	if string(kept) != "[core]\n\tpager = less\n[include]\n[core]\n\tbare = false\n" || err != nil ||
		!slices.Equal(withheld, []string{"core.pager", "include.path"}) {
		t.Errorf("kept %q and withheld %q, %v", kept, withheld, err)
	}
}
