//go:build linux

package mount_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/gittrust"
	"github.com/computerfs/computerfs/sqlfs"
)

// repository is a mounted repository that the host's git made, with a script's view of it. A program
// that was not to run leaves a file at ran.
type repository struct {
	*testing.T
	dir, ran string
	script   *sqlfs.FS
}

const gitSetup = `export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_EDITOR=true GIT_AUTHOR_NAME=a \
	GIT_AUTHOR_EMAIL=a@example.com GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@example.com
commit() { git commit -q --allow-empty -m "${1:-next}"; }
`

func newRepository(t *testing.T) *repository {
	t.Parallel()
	dir, other := mounted(t)
	r := &repository{t, dir, t.TempDir() + "/ran", other.FS()}
	r.host("git init -q -b main --template= .; mkdir .git/hooks; commit")
	return r
}

func (r *repository) host(script string) string { r.Helper(); return bash(r.T, r.dir, gitSetup+script) }

func (r *repository) program() string { return "#!/bin/sh\ntouch " + r.ran + "\n" }

func (r *repository) monitor() string {
	return "[core]\n\tfsmonitor = \"touch " + r.ran + "; false\"\n"
}

func (r *repository) write(name, content string) {
	r.Helper()
	must(r.T, r.script.MkdirAll(path.Dir(name), 0o755))
	must(r.T, r.script.WriteFile(name, []byte(content), 0o755))
}

func (r *repository) add(name, content string) {
	r.Helper()
	old, _ := r.script.ReadFile(name) // it may be new
	r.write(name, string(old)+content)
}

// bare makes the least that git takes for a repository.
func (r *repository) bare(dir string) {
	r.write(dir+"/HEAD", "ref: refs/heads/main\n")
	must(r.T, errors.Join(r.script.Mkdir(dir+"/objects", 0o755), r.script.Mkdir(dir+"/refs", 0o755)))
}

func (r *repository) hasRun() bool { return os.Remove(r.ran) == nil }

// wantWithheld runs git, which must say why and run nothing.
func (r *repository) wantWithheld(command, reason string) {
	r.Helper()
	output := r.host("(" + command + ") || true")
	if r.hasRun() {
		r.Fatalf("%s ran the script's program", command)
	}
	if !strings.Contains(output, reason) || !strings.Contains(output, "computerfs trust /workspace") {
		r.Fatalf("%s does not name %q and the remedy:\n%s", command, reason, output)
	}
}

func (r *repository) wantRun(command string) {
	r.Helper()
	output := r.host("(" + command + ") || true")
	if !r.hasRun() {
		r.Fatalf("%s did not run the program:\n%s", command, output)
	}
}

func (r *repository) trust() {
	r.Helper()
	_, err := gittrust.Trust(r.script, "/workspace", false)
	must(r.T, err)
}

func TestTheHostsGitRunsAScriptsProgramOnlyOnceItIsTrusted(t *testing.T) {
	t.Parallel()
	const setting, hook = "the setting core.fsmonitor", "the hook pre-commit"
	for name, c := range map[string]struct {
		plant           func(r *repository)
		command, reason string
	}{
		"a setting": {func(r *repository) { r.add(".git/config", r.monitor()) }, "git status", setting},
		"a key cut short by a NUL": {func(r *repository) {
			r.add(".git/config", "[remote \"x.uploadpack\x00\"]\nfetch = touch "+r.ran+"\n[remote \"x\"]\nurl = .\n")
		}, "git fetch x", "not a valid config"},
		"config.worktree": {func(r *repository) {
			r.add(".git/config", "[extensions]\nworktreeConfig\n")
			r.write(".git/config.worktree", r.monitor())
		}, "git status", setting},
		"an include": {func(r *repository) {
			r.add(".git/config", "[include]\npath = ../more\n")
			r.write("more", r.monitor())
		}, "git status", "include.path"},
		"a config that is a link": {func(r *repository) {
			r.write("more", r.monitor())
			must(r.T, errors.Join(r.script.Remove(".git/config"), r.script.Symlink("../more", ".git/config")))
		}, "git status", "a symbolic link"},
		"a .git file": {func(r *repository) {
			r.bare("store")
			r.write("store/config", r.monitor())
			r.write("sub/.git", "gitdir: ../store\n")
		}, "git -C sub status", setting},
		"a .git link": {func(r *repository) {
			r.bare("sub/store")
			r.write("sub/store/config", r.monitor())
			must(r.T, r.script.Symlink("store", "sub/.git"))
		}, "git -C sub status", setting},
		"a common directory with no HEAD": {func(r *repository) {
			r.bare("store")
			must(r.T, r.script.Remove("store/HEAD"))
			r.write("store/hooks/pre-commit", r.program())
			r.write(".git/commondir", "../store\n")
		}, "commit", hook},
		"a bare repository": {func(r *repository) {
			r.bare("store")
			r.write("store/hooks/update", r.program())
		}, "git push ./store main", "the hook update"},
		"a hook": {func(r *repository) { r.write(".git/hooks/pre-commit", r.program()) }, "commit", hook},
		"a hard link to a cached file": {func(r *repository) {
			r.write("tool", r.program())
			r.host("cat tool")
			must(r.T, r.script.Link("tool", ".git/hooks/pre-commit"))
		}, "commit", hook},
		"a cached directory, renamed": {func(r *repository) {
			r.write("tools/pre-commit", r.program())
			r.host("cat tools/*")
			must(r.T, r.script.Rename("tools", ".git/hooks"))
		}, "commit", hook},
		"a cached link, renamed": {func(r *repository) {
			r.write("tool", r.program())
			must(r.T, r.script.Symlink("../../tool", "link"))
			r.host("readlink link")
			must(r.T, r.script.Rename("link", ".git/hooks/pre-commit"))
		}, "commit", "a symbolic link"},
		"a cached link in a renamed directory": {func(r *repository) {
			r.write("a/b/other", "")
			r.write("tool", r.program())
			must(r.T, r.script.Symlink("../../tool", "a/b/pre-commit"))
			r.host("cat a/b/pre-commit")
			must(r.T, r.script.Rename("a/b", ".git/hooks"))
		}, "commit", "a symbolic link"},
		"hooks that are a link": {func(r *repository) {
			r.write("tools/pre-commit", r.program())
			must(r.T, errors.Join(r.script.Remove(".git/hooks"), r.script.Symlink("../tools", ".git/hooks")))
		}, "commit", "a symbolic link"},
		"core.hooksPath": {func(r *repository) {
			r.write("tools/pre-commit", r.program())
			r.add(".git/config", "[core]\nhooksPath = tools\n")
		}, "commit", "core.hookspath"},
		"a rebase's exec": {func(r *repository) {
			r.host(`commit; GIT_SEQUENCE_EDITOR='sed -i 1ibreak' git rebase -qi HEAD^`)
			r.add(".git/rebase-merge/git-rebase-todo", "exec touch "+r.ran+"\n")
		}, "git rebase --continue", "an exec line"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t)
			c.plant(r)
			r.wantWithheld(c.command, c.reason)
			r.trust()
			r.wantRun(c.command)
		})
	}
}

func TestWhatThePersonWritesNeedsNoTrust(t *testing.T) {
	r := newRepository(t)
	r.host("git config core.fsmonitor 'touch " + r.ran + "; false'")
	r.add(".git/config", "[user]\n\tname = Agent\n")
	r.wantRun("git status")
	r.host("git config --unset core.fsmonitor")

	r.write("tool", r.program())
	for _, install := range []string{
		"cp tool $hook",
		"echo '#!/bin/sh' > $hook; tail -1 tool >> $hook; echo : >> $hook; chmod +x $hook",
		"cp tool made; echo '# moved' >> made; mv made $hook",
		"cp tool $hook; sed -i '$a# edited' $hook",
		"ln -s ../../tool $hook",
	} {
		r.wantRun("hook=.git/hooks/pre-commit; rm -f $hook; " + install + "; commit")
	}
	r.add("tool", "# a script's change\n")
	r.wantWithheld("commit", "the hook pre-commit in /workspace/tool")

	r.write(".git/hooks/post-commit.sample", r.program())
	must(t, gittrust.Accept(r.script, "/workspace/.git/hooks/post-commit.sample"))
	r.wantRun("cd .git/hooks; rm pre-commit; mv post-commit.sample post-commit; cd ../..; commit")
	r.wantRun("mkdir moved; mv .git moved; cd moved; commit")
}

func TestThePersonsWriteDoesNotMakeAScriptsWorkTheirs(t *testing.T) {
	r := newRepository(t)
	r.write(".git/hooks/pre-commit", r.program())
	r.wantWithheld("echo : >> .git/hooks/pre-commit; chmod 700 .git/hooks/pre-commit; commit", "pre-commit")
	r.wantWithheld("mv .git/hooks/pre-commit .git/hooks/post-commit; commit", "post-commit")
	r.host("rm .git/hooks/post-commit")

	r.bare("store")
	r.write("store/hooks/update", r.program())
	r.write("copy", r.program())
	r.wantWithheld("cp copy store/hooks/update; git push ./store main", "update") // as a checkout could

	lock, err := os.Create(r.dir + "/.git/config.lock")
	must(t, err)
	r.write(".git/config.lock", "# padding\n"+r.monitor())
	_, err = lock.WriteString("# person\n")
	must(t, errors.Join(err, lock.Close(), os.Rename(lock.Name(), r.dir+"/.git/config")))
	r.wantWithheld("git status", "core.fsmonitor")
	r.wantWithheld("git config user.name me; git status", "core.fsmonitor")
	r.wantWithheld("echo '[user]' >> .git/config; git status", "core.fsmonitor")
}

func TestAnOpenConfigGivesOnlyWhatWasJudged(t *testing.T) {
	r := newRepository(t)
	file, err := os.Open(r.dir + "/.git/config")
	must(t, err)
	defer file.Close()
	r.add(".git/config", r.monitor())
	if got, err := io.ReadAll(file); err != nil || len(got) == 0 || strings.Contains(string(got), "fsmonitor") {
		t.Errorf("read %q, %v", got, err)
	}
	if _, err := os.ReadFile(file.Name()); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("a second open gave %v", err)
	}
}

func TestOrdinaryRepositoriesNeedNoTrust(t *testing.T) {
	r := newRepository(t)
	for _, name := range []string{"src/hooks/update", "config", "hooks/pre-commit"} {
		r.write(name, r.monitor())
	}
	output := r.host(`git add .; commit; git branch config; git branch hooks/update; git clone -q . app
		cd app; git config user.name me; git remote add up git@example.com:a/b.git; git switch -qc topic origin/config
		git -c protocol.file.allow=always submodule -q add ../ lib; commit; git -C lib status -s
		git worktree add -q ../second; git -C ../second status -s; cat .git/hooks/*.sample > /dev/null`)
	if output != "" {
		t.Errorf("git said %s", output)
	}
	// A copy has none of the first one's trust, just as if a script had made it.
	r.host("rm -r app/.git/worktrees; cp -r app " + path.Dir(r.ran))
	must(t, fs.WalkDir(os.DirFS(path.Dir(r.ran)), "app", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return errors.Join(err, r.script.MkdirAll("copy/"+name, 0o755))
		}
		content, err := os.ReadFile(path.Dir(r.ran) + "/" + name)
		return errors.Join(err, r.script.WriteFile("copy/"+name, content, 0o755))
	}))
	if output := r.host("cd copy/app; git diff --stat --ignore-submodules HEAD -- config; git -C lib status -s"); output != "" {
		t.Errorf("in the copy, git said %s", output)
	}
}
