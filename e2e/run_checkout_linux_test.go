package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func TestRunKeepsANewEnvFileUntilItIsAskedFor(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	mustHave(t, p.do("computerfs run -- sh -c 'echo KEY=1 > .env' 2>&1"), ".env")
	p.expect("computerfs export >/dev/null; test ! -e .env; computerfs run -- cat .env", "KEY=1\n")
	p.expect("computerfs export --include .env >/dev/null; cat .env", "KEY=1\n")
}

func TestExportAfterTheUndoOfAnEditKeepsTheHostsIgnoredFile(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.do("echo A=1 > .env; echo tracked > src/.env; git add -f src/.env; git commit -qm tracked")
	p.do("computerfs run -- sh -c 'echo B=2 >> .env'; computerfs export --force --include .env; computerfs undo")
	p.do("computerfs run -- rm src/.env; computerfs export")
	p.expect("cat .env; computerfs run -- cat .env; ls -A src", "A=1\nB=2\nA=1\nB=2\na\n")
}

func TestExportAfterAnUndoKeepsAFileThatItMakesIgnoredAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.do("echo A=1 > .env")
	p.do("computerfs run -- sh -c ': > .gitignore; echo B=2 >> .env'; computerfs export; computerfs export --force")
	p.expect("computerfs undo >&2; computerfs export >&2; cat .gitignore .env", ".env\nA=1\nB=2\n")
}

func TestExportFindsAnIgnoredFileThatIsEditedAgainAfterAnUndo(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.do("echo A=1 > .env; computerfs run -- sh -c 'echo B=2 >> .env'; computerfs undo")
	p.do("computerfs run -- rm list; computerfs export; computerfs run -- sh -c 'echo C=3 >> .env'")
	p.expect("computerfs export --force --include .env >&2; cat .env", "A=1\nC=3\n")
}

func TestRunCoversTheWholeCheckoutFromAnywhereInIt(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.expect("cd src; computerfs run -- sh -c 'pwd; rm ../list; git commit -qam gone'", p.dir+"/src\n")
	p.expect("ls; git log --format=%s", "list\nsrc\nstart\n")
	p.expect("cd /; computerfs run --dir ~/app -- sh -c 'echo $PWD; ls'", p.dir+"\nsrc\n")
	p.expect("computerfs run --drop; computerfs run -- ls", "list\nsrc\n")
}

func TestRunLeavesALinkedWorktreesRepositoryAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.do("git worktree add -q ../side -b side")
	const fingerprint = "find .git ../side -printf '%p %T@ %s\n' | sort | md5sum"
	before := p.do(fingerprint)
	p.expect(`cd ../side; computerfs run -- sh -c 'rm list; git commit -qam gone; git branch --show-current
		touch ~/app/.git/worktrees/side/HEAD 2>/dev/null || echo refused'`, "side\nrefused\n")
	p.expect(fingerprint, before)
	p.expect("cd ../side; computerfs export >/dev/null; git status -s; git -C ../app log --format=%s side", "gone\nstart\n")
}

func TestRunGivesGitTheUsersSettingsHooksAndCredentials(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.do(`git remote add origin https://me:hunter2@example.com/app; git config credential.helper mine
		computerfs run -- git config inside.only yes
		git init -q --bare ~/up.git; git remote add up ../up.git
		printf '#!/bin/sh\necho hooked > ~/hooked\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	p.expect(`computerfs run -- sh -c 'git commit -q --allow-empty -m next; git push -q up main; git config inside.only
		git remote get-url origin; git config credential.helper; git -C ~/up.git config credential.helper || echo none'
		cat ~/hooked; git -C ~/up.git log -1 --format=%an/%s main`,
		"yes\nhttps://me:hunter2@example.com/app\nmine\nnone\nhooked\nMe/next\n")
	p.expect("grep -rl hunter2 ~/.local || computerfs trust --dry-run / | grep -v inside.only || :", "")
	p.expect("rm .git/hooks/pre-commit; computerfs run -- sh -c 'test -e .git/hooks/pre-commit || echo gone'", "gone\n")
}

func TestRunPutsGitsCredentialsNeitherOnTheDiskNorInTheCheckout(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.install("agent", evaluator)
	p.do("git remote add origin https://me:hunter2@example.com/app; mkdir ~/temporary")
	r := p.start("agent", "XDG_RUNTIME_DIR="+p.dir+"/src", "TMPDIR="+p.home+"/temporary")
	r.expect("git remote get-url origin", "https://me:hunter2@example.com/app")
	p.expect("ls src; ls ~/temporary | wc -l; find ~/temporary -type f", "a\n1\n")
	r.end()
	p.expect("ls ~/temporary", "")
}

func TestRunListsAnAgentsHousekeepingOnlyIfItChangesSomething(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.install("agent", `git -c core.hooksPath=/dev/null log; sh -c 'unset -v __cc_lib_rest'
		sh -c 'git -c core.hooksPath=/dev/null log'; git -c core.hooksPath=/dev/null tag new; :`)
	p.do("computerfs run -- agent")
	p.expectCommands("git -c core.hooksPath=/dev/null log:",
		"git -c 'core.hooksPath=/dev/null' tag new: added .git/refs/tags/new")
}

func TestRunAgainBringsTheHostsEditsAndKeepsItsOwnSideOfAConflict(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.do("computerfs run -- sh -c 'echo agent > src/a; echo agent > \"odd [1]\"'")
	p.do("echo host > src/a; echo host > 'odd [1]'; echo host > list")
	got := p.do("computerfs run -- cat src/a 'odd [1]' list 2>&1")
	mustHave(t, got, "agent\nagent\nhost\n", "imported 1 change", "    src/a: ", "    odd [1]: ",
		"this run changed nothing", "import --force --only FILE")
	p.expect("! computerfs export 2>/dev/null; computerfs import --force --only src/a >/dev/null; computerfs export --force >/dev/null; cat src/a odd*", "host\nagent\n")
}

func TestRunTellsOfCommitsOnBothSides(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	got := p.do("computerfs run -- sh -c 'touch $(seq 50); rm -r src; git add .; git commit -qm agent' 2>&1")
	mustHave(t, got, " more\n", "branch main: fast-forward")
	p.do("git commit -q --allow-empty -m host")
	mustHave(t, p.do("computerfs run -- true 2>&1"), "branch main is stored as computerfs-host/main")
	mustHave(t, p.do("cd src; ! computerfs run -- true 2>&1"), "start in "+p.dir+" instead")
}

func TestRunsShareAWorkspaceAndSeeAnUndoAtOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.install("agent", evaluator)
	first, second := p.start("agent"), p.start("agent")
	first.ask("sh -c 'echo first > src/a'")
	eventually(t, "the second run sees it", func() bool { return second.ask("echo $(< src/a)") == "first" })
	second.ask("echo second >> src/a")
	p.awaitCommand("[own writes] agent: modified src/a")
	p.do("computerfs undo")
	first.expect("echo $(< src/a)", "first")
	second.expect("echo $(< src/a)", "first")
	mustHave(t, first.ask("computerfs log"), "echo first > src/a")
	mustHave(t, first.ask("computerfs export 2>&1 || :"), "inside a run")
	mustHave(t, first.ask("computerfs run -- true 2>&1 || :"), "already shows a workspace")
	mustHave(t, p.do("! computerfs run --drop 2>&1"), "still running")
	first.end()
	second.expect("echo $(< src/a)", "first")
	second.end()
}

func TestRunRaisesInotifyForAnUndo(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "inotifywait")
	p := newProject(t)
	p.install("agent", evaluator)
	r := p.start("agent")
	r.ask("sh -c 'echo two > src/a'")
	p.awaitCommand("echo two > src/a: modified src/a")
	r.ask("exec 3< <(inotifywait -e modify src 2>&1); read -r _ <&3; read -r _ <&3")
	p.do("computerfs undo")
	r.expect("read -r event <&3; echo $event", "src/ MODIFY a")
	r.end()
}

func TestRunTakesAWorkspaceThatIsNamed(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	mustHave(t, p.do("computerfs -w ~/w.db run -- rm list 2>&1"), "-w "+p.home+"/w.db export")
	p.expect("test ! -e ~/.local; computerfs -w ~/w.db export >/dev/null; ls", "src\n")
	mustHave(t, p.do("mkdir ~/other; cd ~/other; computerfs -w ~/w.db run -- true 2>&1 || echo $?"), "is for "+p.dir, "125")
	mustHave(t, p.do("cd; computerfs run -- true 2>&1 || echo $?"), "contains your state directory", "125")
}

func TestAWorkspaceInTheCurrentDirectoryComesBeforeThatOfRun(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.do("cd src; computerfs exec 'echo local > which'; echo 'workspace.db*' >> ../.git/info/exclude")
	mustHave(t, p.do("cd src; computerfs run -- sh -c 'echo run > ../which' 2>&1"), "computerfs -w "+p.home+"/.local/")
	p.expect("computerfs exec 'cat which'; cd src; computerfs exec 'cat which'", "run\nlocal\n")
}

func TestRunUnderAnotherListenerStillGivesUndo(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	got := p.do("mkdir ~/outer; cd ~/outer; computerfs run -- computerfs run --dir ~/app -- sh -c 'rm list; :' 2>&1")
	mustHave(t, got, "writes are grouped by the pauses")
	p.expectCommands("[own writes] sh -c 'rm list; :': deleted list")
}

func TestRunSuggestsAnExportOnlyIfThereIsSomethingToExport(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	got := p.do(`computerfs run -- bash -c 'touch brief; rm brief; :' 2>&1`)
	mustHave(t, got, "changed files, and there is nothing to export", "review:", "drop:")
	if strings.Contains(got, "keep:") {
		t.Errorf("got %s", got)
	}
	mustHave(t, p.do("computerfs run -- touch lasting 2>&1"), "keep:    computerfs export")
}

func TestRunKeepsAnOrdinaryUsersIdentityOrSaysWhyItCannot(t *testing.T) {
	t.Parallel()
	_, shell := asNobody(t)
	const prepare = "export HOME=$PWD; mkdir app; cd app; "
	if _, err := try(shell("test -w /dev/fuse")); err != nil {
		t.Log("/dev/fuse is closed to ordinary users: only the refusal is tested")
		mustHave(t, output(t, shell(prepare+"computerfs run -- true 2>&1 || echo $?")), "/dev/fuse", "125")
		return
	}
	if _, err := try(shell("unshare --user --map-root-user --mount true")); err != nil {
		storetest.Lacks(t, "user namespaces for ordinary users")
	}
	got := output(t, shell(prepare+`computerfs run -- bash -c 'sh -c "touch a"; id -u; stat -c %u a; grep CapEff /proc/self/status'
		ls; computerfs log | grep -c 'touch a  ('`))
	if want := "65534\n65534\nCapEff:\t0000000000000000\n1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// BenchmarkRunAgain times the whole of a run that does nothing, in a checkout of 50,000 files of which
// the host has edited one.
func BenchmarkRunAgain(b *testing.B) {
	p := newProject(b)
	for n := range 50_000 {
		name := filepath.Join(p.dir, fmt.Sprint(n/1000), fmt.Sprint(n/20), fmt.Sprint(n))
		must(b, os.MkdirAll(filepath.Dir(name), 0o755))
		must(b, os.WriteFile(name, []byte(strings.Repeat(fmt.Sprintln("a line of file", n), 1+n%120)), 0o644))
	}
	p.do("git -c core.bigFileThreshold=1 add .; git -c gc.auto=0 commit -qm many") // straight into one pack
	b.ReportMetric(timeOf(func() { p.do("computerfs run -- true") }).Seconds(), "s/first")
	var times []time.Duration
	for range 9 {
		p.do("echo host >> 1/50/1000")
		times = append(times, timeOf(func() { p.do("exec computerfs run -- true") }))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds(), "s/again")
}
