package checkout

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Each git sees paths that the other does not, and would prune a working tree that is still in use.
// So ours are locked against real git, and we prune only what is known to lie in the workspace.

// shield is the reason of that lock, which this git does not count as one.
const shield = "its path is one in a computerfs workspace\n"

const prunableReason = "gitdir file points to non-existent location"

// lockReason returns why the user has locked a working tree.
func lockReason(r *repo.Repo, checkout repo.Checkout) (reason string, locked bool) {
	text, locked := lockfile.Read(r.FS, checkout.GitDir+"/locked")
	if !locked || string(text) == shield {
		return "", false
	}
	return strings.TrimSpace(string(text)), true
}

func isOwn(r *repo.Repo, checkout repo.Checkout) bool {
	return r.Exists(checkout.GitDir + "/" + repo.OwnWorktreeMark)
}

// mayBeOnHost reports whether a working tree that is missing here may exist for real git.
func mayBeOnHost(r *repo.Repo, checkout repo.Checkout) bool {
	link, _ := lockfile.Read(r.FS, checkout.GitDir+"/gitdir")
	// An absolute path proves nothing, since the host may have a /workspace of its own.
	isInside := !path.IsAbs(string(link)) && strings.HasPrefix(checkout.Dir, "/workspace/")
	// Real git rewrites the link when it moves or repairs a working tree.
	mark, _ := lockfile.Read(r.FS, checkout.GitDir+"/"+repo.OwnWorktreeMark)
	return !isInside && string(mark) != string(link)
}

func isPrunable(r *repo.Repo, checkout repo.Checkout) bool {
	_, locked := lockReason(r, checkout)
	return checkout.GitDir != r.CommonDir && !r.Exists(checkout.Dir+"/.git") && !locked && !mayBeOnHost(r, checkout)
}

func isIdleSince(r *repo.Repo, checkout repo.Checkout, cutoff time.Time) bool {
	index, err := r.FS.Stat(checkout.GitDir + "/index")
	if err != nil && isOwn(r, checkout) {
		// A working tree with no files has no index yet.
		index, err = r.FS.Stat(checkout.GitDir + "/HEAD")
	}
	return err != nil || !index.Mtime.After(cutoff)
}

// link writes the files by which a working tree and its git directory find each other.
func link(r *repo.Repo, dir, gitDir string) {
	// A relative path leads to the same place on a mount.
	relative := fatal.Must(filepath.Rel(dir, gitDir))
	fatal.Check(r.FS.WriteFile(dir+"/.git", []byte("gitdir: "+relative+"\n"), 0o666))
	for _, name := range [...]string{"gitdir", repo.OwnWorktreeMark} {
		fatal.Check(r.FS.WriteFile(gitDir+"/"+name, []byte(dir+"/.git\n"), 0o666))
	}
	if !r.Exists(gitDir + "/locked") {
		fatal.Check(r.FS.WriteFile(gitDir+"/locked", []byte(shield), 0o666))
	}
}

func pruneWorktrees(r *repo.Repo) error {
	var dryRun, verbose bool
	expiry := "now"
	operands := r.Parse(
		command.Flag("-n --dry-run", &dryRun, "remove nothing"),
		command.Flag("-v --verbose", &verbose, "list them"),
		command.Text("--expire=DATE", &expiry, "remove only those that were last used before"),
	)
	cutoff, ok := r.ParseExpiry(expiry)
	if len(operands) > 0 {
		return command.Usagef("too many arguments")
	}
	if !ok {
		return fmt.Errorf("malformed expiration date '%s'", expiry)
	}
	remove := func(gitDir, reason string) {
		if dryRun || verbose {
			r.Notef("Removing worktrees/%s: %s", path.Base(gitDir), reason)
		}
		if !dryRun {
			unregister(r, gitDir)
		}
	}
	for _, checkout := range r.Checkouts() {
		if isPrunable(r, checkout) && isIdleSince(r, checkout, cutoff) {
			remove(checkout.GitDir, prunableReason)
		}
	}
	for _, entry := range lockfile.List(r.FS, r.CommonDir+"/worktrees") {
		gitDir := r.CommonDir + "/worktrees/" + entry.Name
		switch link, err := r.FS.Stat(gitDir + "/gitdir"); {
		case !entry.Mode.IsDir():
			remove(gitDir, "not a valid directory")
		case r.Exists(gitDir + "/locked"):
		case lockfile.IsAbsent(err):
			remove(gitDir, "gitdir file does not exist")
		case err == nil && link.Size == 0:
			remove(gitDir, "invalid gitdir file")
		}
	}
	return nil
}

// reclaim forgets a missing working tree at the place where another is to go, if force allows that.
func reclaim(r *repo.Repo, dir, shown, verb string, force int) error {
	for _, other := range r.Checkouts() {
		switch _, locked := lockReason(r, other); {
		case other.Dir != dir:
		case locked && force < 2:
			return fmt.Errorf("'%s' is a missing but locked worktree;\n"+
				"use '%s -f -f' to override, or 'unlock' and 'prune' or 'remove' to clear", shown, verb)
		case force == 0 || other.GitDir == r.CommonDir || mayBeOnHost(r, other):
			return fmt.Errorf("'%s' is a missing but already registered worktree;\n"+
				"use '%s -f' to override, or 'prune' or 'remove' to clear", shown, verb)
		default:
			unregister(r, other.GitDir)
		}
	}
	return nil
}

func unregister(r *repo.Repo, gitDir string) {
	steady := r.Steady()
	fatal.Check(steady.RemoveAll(gitDir))
	_ = steady.Rmdir(path.Dir(gitDir)) // it stays while there are others
}

// repairWorktrees links each working tree anew: those that are named, or else the current one, and
// then those that the repository can find.
func repairWorktrees(r *repo.Repo) (failure error) {
	dirs := r.Parse()
	if len(dirs) == 0 && r.GitDir != r.CommonDir {
		dirs = []string{r.WorkTree}
	}
	for _, name := range dirs {
		dir := r.RealPath(name)
		text, _ := lockfile.Read(r.FS, dir+"/.git")
		gitDir := r.CommonDir + "/worktrees/" + path.Base(strings.TrimRight(string(text), "\r\n"))
		if !strings.Contains(string(text), "/worktrees/") || !r.Exists(gitDir+"/HEAD") {
			failure = r.Failf("unable to locate repository; .git file broken: %s/.git", dir)
			continue
		}
		link(r, dir, gitDir)
	}
	for _, checkout := range r.Checkouts()[1:] {
		_, works := r.FollowGitDir(checkout.Dir + "/.git")
		if !works && r.Exists(checkout.Dir+"/") && !r.Exists(checkout.Dir+"/.git/") && !mayBeOnHost(r, checkout) {
			r.Notef("repair: .git file broken: %s", checkout.Dir)
			link(r, checkout.Dir, checkout.GitDir)
		}
	}
	return failure
}
