package checkout

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/status"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

var errHasSubmodules = errors.New("working trees containing submodules cannot be moved or removed")

func runWorktree(git *repo.Session) error {
	words := git.ParseWith(command.Parser{InOrder: true})
	if len(words) == 0 {
		return command.Usagef("need a subcommand")
	}
	git.Args = words[1:]
	r := git.Repo()
	switch words[0] {
	case "add":
		return addWorktree(r)
	case "list":
		return listWorktrees(r)
	case "remove":
		return removeWorktree(r)
	case "move":
		return moveWorktree(r)
	case "prune":
		return pruneWorktrees(r)
	case "repair":
		return repairWorktrees(r)
	case "lock", "unlock":
		return lockWorktree(r, words[0] == "lock")
	default:
		return command.Usagef("unknown subcommand: `%s'", words[0])
	}
}

// findWorktree returns the linked working tree that the first operand names, by its path or the end of it.
func findWorktree(r *repo.Repo, operands []string, count int) repo.Checkout {
	if len(operands) != count {
		fatal.Check(command.Usagef("wrong number of paths"))
	}
	name := operands[0]
	found := slices.DeleteFunc(r.Checkouts(), func(c repo.Checkout) bool { return !strings.HasSuffix(c.Dir, "/"+name) })
	if len(found) != 1 {
		found = slices.DeleteFunc(r.Checkouts(), func(c repo.Checkout) bool { return c.Dir != r.RealPath(name) })
	}
	if len(found) == 0 {
		fatal.Stopf("'%s' is not a working tree", name)
	} else if found[0].GitDir == r.CommonDir {
		fatal.Stopf("'%s' is a main working tree", name)
	}
	return found[0]
}

func refuseLocked(r *repo.Repo, checkout repo.Checkout, verb string, force int) {
	if reason, locked := lockReason(r, checkout); locked && force < 2 {
		why := ";"
		if reason != "" {
			why = ", lock reason: " + reason
		}
		fatal.Stopf("cannot %s a locked working tree%s\nuse '%[1]s -f -f' to override or unlock first", verb, why)
	}
}

func removeWorktree(r *repo.Repo) error {
	force := 0
	operands := r.Parse(command.Do("-f --force", func() { force++ }, "discard its changes; twice, ignore its lock"))
	checkout := findWorktree(r, operands, 1)
	refuseLocked(r, checkout, "remove", force)
	if !r.Exists(checkout.Dir) && mayBeOnHost(r, checkout) && force == 0 {
		return fmt.Errorf("'%s' may be in use outside the workspace, use --force to forget it", operands[0])
	}
	if r.Exists(checkout.Dir) {
		other, err := r.OpenRepo(checkout.Dir)
		if err != nil || other.GitDir != checkout.GitDir {
			return fmt.Errorf("validation failed, cannot remove working tree: '%s' does not point back", checkout.Dir)
		}
		if force == 0 && r.Exists(checkout.GitDir+"/modules") {
			return errHasSubmodules
		}
		report := status.Collect(worktree.Open(other), status.Query{Untracked: "normal"})
		if force == 0 && len(report.Files)+len(report.Others.Untracked) > 0 {
			return fmt.Errorf("'%s' contains modified or untracked files, use --force to delete it", operands[0])
		}
		fatal.Check(r.FS.RemoveAll(checkout.Dir))
	}
	unregister(r, checkout.GitDir)
	return nil
}

func moveWorktree(r *repo.Repo) error {
	force := 0
	operands := r.Parse(command.Do("-f --force", func() { force++ }, "twice, ignore its lock"))
	checkout := findWorktree(r, operands, 2)
	refuseLocked(r, checkout, "move", force)
	if r.Exists(checkout.GitDir + "/modules") {
		return errHasSubmodules
	}
	to := r.RealPath(operands[1])
	if r.Exists(to + "/") {
		to += "/" + path.Base(checkout.Dir)
	}
	if r.Exists(to) {
		return fmt.Errorf("'%s' already exists", operands[1])
	}
	if err := reclaim(r, to, operands[1], "move", force); err != nil {
		return err
	}
	if err := r.FS.Rename(checkout.Dir, to); err != nil {
		return command.Errorf("failed to move '%s' to '%s': %w", checkout.Dir, operands[1], err)
	}
	link(r, to, checkout.GitDir)
	return nil
}

func lockWorktree(r *repo.Repo, lock bool) error {
	var reason string
	operands := r.Parse(command.Text("--reason=TEXT", &reason, "say why it is locked"))
	checkout := findWorktree(r, operands, 1)
	file := checkout.GitDir + "/locked"
	switch _, locked := lockReason(r, checkout); {
	case lock && locked:
		return fmt.Errorf("'%s' is already locked", operands[0])
	case lock && reason != "":
		return r.FS.WriteFile(file, []byte(reason+"\n"), 0o666)
	case lock:
		return r.FS.WriteFile(file, nil, 0o666)
	case !locked:
		return fmt.Errorf("'%s' is not locked", operands[0])
	case isOwn(r, checkout):
		return r.FS.WriteFile(file, []byte(shield), 0o666)
	}
	return r.FS.Unlink(file)
}
