package gitops_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

// randomScript returns commands, each followed by a dump of the commits, the index and the files.
func randomScript(random *rand.Rand, length int) string {
	choose := func(words string) string {
		all := strings.Split(words, "|")
		return all[random.IntN(len(all))]
	}
	const edits = "mkdir -p d; seq -f 'FILE %g' 12 > FILE|sed -i LINEs/$/N/ FILE|sed -i LINEs/$/N/ FILE|rm -f FILE|chmod +x FILE"
	const commands = edits + "|" + edits + "|git add -A|git add FILE|git commit -m N|git commit -am N|" +
		"git add -A; git commit -m N|git add -A; git commit -m N|git commit -m N FILE|git commit --amend -m N|" +
		"git rm FILE|git rm --cached FILE|git mv FILE OTHER|git checkout BRANCH|git checkout BRANCH|git switch BRANCH|" +
		"git checkout -f BRANCH|git checkout BRANCH -- FILE|git restore FILE|git restore --staged FILE|git reset|" +
		"git reset --hard|git reset --soft BRANCH|git reset --keep BRANCH|git merge BRANCH|git merge BRANCH|git merge --abort|" +
		"git cherry-pick BRANCH|git cherry-pick --abort|git revert --no-edit HEAD|git rebase BRANCH || git rebase --abort|" +
		"git stash|git stash pop|git clean -fd|git gc --prune=now"
	script := `git init -q -b main; mkdir d; for f in a b d/c; do seq -f "$f %g" 12 > $f; done; git add .; git commit -qm 0
git branch x; git branch y
dump() { git show-ref --head; cat .git/HEAD; git ls-files -s; git status -s; grep -rc '' --exclude-dir=.git . | sort; cat a b e d/* | cksum; } 2> /dev/null
`
	for i := range length {
		line := strings.ReplaceAll(choose(strings.ReplaceAll(commands, "||", "OR")), "OR", "||")
		line = strings.NewReplacer("FILE", choose("a|b|e|d/c|d/f"), "OTHER", choose("e|d/f"), "BRANCH", choose("main|x|y"),
			"LINE", choose("1|6|12"), "N", strconv.Itoa(i), "$", `\$`).Replace(line)
		script += fmt.Sprintf("echo '== %d'; { %s; } > /dev/null 2>&1; echo $?; dump\n", i, line)
	}
	return script
}

func TestRandomCommandsAgreeWithRealGit(t *testing.T) {
	storetest.NeedPrograms(t, "git")
	for seed := range storetest.Seeds(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			script, store := randomScript(rand.New(rand.NewPCG(seed, 0)), 50), storetest.New(t)
			want, _ := shelltest.Bash(t, storetest.MemoryDir(t), script)
			got, _ := shelltest.Run(t, store, script, gitops.Command(gitops.Options{}))
			wanted, lines := strings.Split(want.Stdout, "== "), strings.Split(script, "\necho '== ")
			for i, step := range strings.Split(got.Stdout, "== ") {
				if step != wanted[i] {
					t.Fatalf("after %s\nfrom %s\ngot %s\nwant %s", lines[i], wanted[max(i-1, 0)], step, wanted[i])
				}
			}
			realGitSays(t, store, "git fsck --strict 2>&1 | grep -v ^dangling", "")
		})
	}
}

// realGitSays runs a script on a copy of the workspace.
func realGitSays(t *testing.T, store *sqlfs.Store, script, want string) {
	t.Helper()
	dir := storetest.MemoryDir(t)
	succeed(t, os.CopyFS(dir, store.FS().DirFS("/workspace")))
	if got, stderr := shelltest.Bash(t, dir, script); got.Stdout != want {
		t.Errorf("%s\ngot %q, want %q\n%s", script, got.Stdout, want, stderr)
	}
}

func oursSays(t *testing.T, store *sqlfs.Store, script, want string) {
	t.Helper()
	if got, stderr := shelltest.Run(t, store, script, gitops.Command(gitops.Options{})); got.Stdout != want {
		t.Errorf("%s\ngot %q, want %q\n%s", script, got.Stdout, want, stderr)
	}
}

// fromRealGit returns a workspace that holds what a script made with real git.
func fromRealGit(t *testing.T, script string) *sqlfs.Store {
	t.Helper()
	storetest.NeedPrograms(t, "git")
	dir, store := storetest.MemoryDir(t), storetest.New(t)
	shelltest.Bash(t, dir, script)
	succeed(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return errors.Join(err, store.FS().MkdirAll(name, 0o777))
		}
		data, err := os.ReadFile(dir + "/" + name)
		return errors.Join(err, store.FS().WriteFile(name, data, 0o666))
	}))
	return store
}

const diverged = `git init -q -b main; seq 500 > a; git add .; git commit -qm base; git switch -qc side
sed -i 1s/1/side/ a; git commit -qam side; git switch -q main; sed -i 1s/1/main/ a; git commit -qam main
`

func TestConcludesRealGitsMergeAfterGC(t *testing.T) {
	store := fromRealGit(t, diverged+"git tag -am t v; git gc -q --aggressive; git update-index --index-version 4; git merge side")
	oursSays(t, store, "git status -s; git cat-file -p v~:a | wc -l; git checkout -q --theirs a; git commit -qam merged\n"+
		"git branch -qd side; git tag -d v > /dev/null; git show-ref | wc -l", "UU a\n500\n1\n")
	realGitSays(t, store, "git fsck --strict --no-dangling 2>&1; git log --format=%s HEAD^2; git status -s", "side\nbase\n")
}

func TestEitherGitFinishesTheOthersRebase(t *testing.T) {
	const finish = "echo both > a; git add a; GIT_EDITOR=true git rebase --continue > /dev/null; git status -sb; git rev-list --count HEAD"
	oursSays(t, fromRealGit(t, diverged+"git rebase side"), finish, "## main\n3\n")
	store := storetest.New(t)
	oursSays(t, store, diverged+"git rebase side > /dev/null", "")
	realGitSays(t, store, finish, "## main\n3\n")
}

func TestRealGitAcceptsThePackOfALargeAdd(t *testing.T) {
	storetest.NeedPrograms(t, "git")
	store := storetest.New(t)
	oursSays(t, store, "git init -q; for n in {1..100}; do seq $n > f$n; done; seq 1500000 > big; git add .; git commit -qm all\n"+
		"ls .git/objects/pack | wc -l; rm f* big; git restore .; git status -s", "2\n")
	realGitSays(t, store, "git fsck --strict 2>&1; git verify-pack .git/objects/pack/*.idx 2>&1; git status -s", "")
}

func TestFailedCheckoutPutsEverythingBack(t *testing.T) {
	store := storetest.New(t)
	oursSays(t, store, diverged+"git switch -q side; mkdir d; seq 300000 > d/big; git add .; git commit -qm big; git switch -q main", "")
	const state = "git switch -q side; echo $?; git branch --show-current; git status -s; ls; head -1 a; ls .git | grep -c -e index.lock -e displaced"
	oursSays(t, store, "touch .git/HEAD.lock; "+state+"; rm .git/HEAD.lock", "128\nmain\na\nmain\n0\n")
	usage, err := store.FS().Usage()
	succeed(t, err, store.SetQuota(usage.Used+500_000))
	oursSays(t, store, state, "128\nmain\na\nmain\n0\n")
}

func TestHostileTreesAreRefused(t *testing.T) {
	for _, name := range []string{".git", "..", ".GIT"} {
		oursSays(t, storetest.New(t), `mkdir r; cd r; git init -q; blob=$(echo x | git hash-object -w --stdin)
inner=$(printf '100644 blob %s\tplanted\n' $blob | git mktree)
git checkout $(git commit-tree -m x $(printf '040000 tree %s\t`+name+`\n' $inner | git mktree)) 2>&1; find .. -name planted`,
			"fatal: invalid path '"+name+"'\n")
	}
}

func TestGCKeepsRealGitsDeltasAndDropsWhatIsLost(t *testing.T) {
	store := fromRealGit(t, `git init -q -b main
for n in {1..12}; do seq ${n}000 > a; git add a; git commit -qm $n; done
git -c repack.writeBitmaps=true repack -adq; git commit-graph write --reachable`)
	oursSays(t, store, `git reset -q --hard HEAD~2; echo new > b; git add b; git commit -qm new
git reflog expire --expire=now --all; git gc --prune=now; git count-objects -v | grep -e ^count -e ^in-pack -e ^packs`,
		"count: 0\nin-pack: 33\npacks: 1\n")
	realGitSays(t, store, "git fsck --strict --unreachable 2>&1; git show HEAD~5:a | wc -l; ls .git/objects/pack | wc -l\n"+
		"git verify-pack -v .git/objects/pack/*.idx | grep -c 'chain length = 1:'", "6000\n2\n1\n")
}
