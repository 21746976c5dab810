package stage

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

type indexUpdate struct {
	add, remove, forceRemove, refresh, quiet bool
	chmod                                    string
	// mark, if set, changes an entry's flags, and no file is read.
	mark    func(entry *index.Entry)
	literal []*index.Entry
}

func updateIndex(git *repo.Session) error {
	var u indexUpdate
	var fromInput, nul bool
	var info []string
	marker := func(spelling string, mark func(entry *index.Entry), help string) command.Option {
		return command.Set(spelling, &u.mark, mark, help)
	}
	names := git.Parse(
		command.Flag("--add", &u.add, "allow new files"),
		command.Flag("--remove", &u.remove, "drop files that are gone"),
		command.Flag("--force-remove", &u.forceRemove, "drop the files even if they exist"),
		command.Flag("--refresh --really-refresh", &u.refresh, "check every file, and name those that differ"),
		command.Flag("-q", &u.quiet, "with --refresh, name none"),
		command.Text("--chmod=(+|-)x", &u.chmod, "set the staged executable bit"),
		command.List("--cacheinfo=MODE,OBJECT,PATH", &info, "stage an object"),
		command.Flag("--stdin", &fromInput, "read the paths from the input"),
		command.Flag("-z", &nul, "those paths end in NUL"),
		marker("--assume-unchanged", func(e *index.Entry) { e.AssumeUnchanged = true }, "stop checking the files"),
		marker("--no-assume-unchanged", func(e *index.Entry) { e.AssumeUnchanged = false }, "check them again"),
		marker("--skip-worktree", func(e *index.Entry) { e.SkipWorktree = true }, "leave the files alone"),
		marker("--no-skip-worktree", func(e *index.Entry) { e.SkipWorktree = false }, "use them again"),
	)
	if fromInput {
		names = git.Records("-", nul)
	}
	for _, text := range info {
		fields := strings.SplitN(text, ",", 3)
		if len(fields) == 1 && len(names) >= 2 {
			fields, names = []string{text, names[0], names[1]}, names[2:]
		}
		entry, err := parseCacheInfo(fields)
		if err != nil {
			return err
		}
		u.literal = append(u.literal, entry)
	}
	return worktree.Edit(git.Repo(), func(tx *worktree.Transaction) error { return u.run(tx, names) })
}

func parseCacheInfo(fields []string) (*index.Entry, error) {
	if len(fields) == 3 {
		mode, err := strconv.ParseUint(fields[0], 8, 32)
		if id, ok := object.ParseID(fields[1]); ok && err == nil && object.SafePath(fields[2]) {
			return &index.Entry{Path: fields[2], ID: id, Mode: object.Mode(mode).Canonical()}, nil
		}
	}
	return nil, command.Usagef("option 'cacheinfo' expects <mode>,<sha1>,<path>")
}

func (u *indexUpdate) run(tx *worktree.Transaction, names []string) error {
	for _, entry := range u.literal {
		if !u.add && !tx.Staged.Has(entry.Path) {
			return fmt.Errorf("git update-index: --cacheinfo cannot add %s", entry.Path)
		}
		tx.Staged.Add(entry)
	}
	for _, name := range names {
		if err := u.update(tx, tx.TreePath(name)); err != nil {
			return err
		}
	}
	if u.refresh {
		for _, name := range tx.Outdated(nil) {
			if tx.Staged.Find(name) == nil {
				tx.Stdout.Line(name + ": needs merge")
				tx.Status = 1
			} else if !u.quiet {
				tx.Stdout.Line(name + ": needs update")
				tx.Status = 1
			}
		}
	}
	return nil
}

func (u *indexUpdate) update(tx *worktree.Transaction, name string) error {
	switch entry := tx.Staged.Find(name); {
	case u.mark != nil && entry == nil:
		return fmt.Errorf("Unable to mark file %s", name)
	case u.mark != nil:
		u.mark(entry)
		return nil
	case u.forceRemove, u.remove && tx.Mode(name) == 0:
		tx.Staged.Remove(name)
		return nil
	case tx.Mode(name) == 0:
		tx.Notef("error: %s: does not exist and --remove not passed", name)
	case !u.add && !tx.Staged.Has(name):
		tx.Notef("error: %s: cannot add to the index - missing --add option?", name)
	default:
		tx.Stage([]string{name})
		if u.chmod != "" {
			setExecutable(tx.Staged.Find(name), u.chmod)
		}
		return nil
	}
	return fmt.Errorf("Unable to process path %s", name)
}
