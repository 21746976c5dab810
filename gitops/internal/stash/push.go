package stash

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/stage"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// pusher puts local changes away.
type pusher struct {
	*repo.Repo
	message                                  string
	untracked, ignored, staged, patch, quiet bool
	keepIndex                                *bool
	paths                                    pathspec.Set

	// others lists the untracked files that are stashed.
	others []string
}

// push is the actions "push" and "save", and "" for a command line that names none.
func push(git *repo.Session, action string) error {
	var p pusher
	var file repo.PathspecFile
	words, paths, _ := git.ParseDashes(file.Options(
		command.Text("-m --message=MESSAGE", &p.message, "describe the stash"),
		command.Flag("-u --include-untracked", &p.untracked, "stash untracked files too"),
		command.Flag("-a --all", &p.ignored, "and ignored ones"),
		command.Set("-k --keep-index", &p.keepIndex, new(true), "leave what is staged in place"),
		command.Flag("-p --patch", &p.patch, "ask about each hunk"),
		command.Flag("-S --staged", &p.staged, "stash only what is staged"),
		quietOption(&p.quiet),
	)...)
	p.Repo = git.WorkRepo()
	if action == "" && len(words) > 0 && !p.patch {
		return unexpected(words[0])
	}
	words, p.staged = append(words, paths...), p.staged && !p.patch
	p.keepIndex = cmp.Or(p.keepIndex, new(p.patch))
	if action == "save" && len(words) > 0 {
		p.message, words = strings.Join(words, " "), nil
	}
	if (p.staged || p.patch) && (p.untracked || p.ignored) {
		git.Notef("Can't use %s and --include-untracked or --all at the same time",
			map[bool]string{true: "--patch", false: "--staged"}[p.patch])
		return command.Exit(1)
	}
	file.Excludes("--patch", p.patch)
	file.Excludes("--staged", p.staged)
	p.paths, p.untracked = p.Pathspec(file.Words(git, words)), p.untracked || p.ignored
	report := "No local changes to save"
	err := worktree.Edit(p.Repo, func(tx *worktree.Transaction) error {
		if !p.untracked && p.RequireKnown(p.paths, tx.Staged.Paths()) != nil {
			p.Notef("Did you forget to 'git add'?")
			return command.Exit(1)
		}
		made, err := p.snapshot(tx.Tree)
		if made == nil {
			return err
		}
		report = "Saved working directory and index state " + made.Message
		tx.Finally(func() error { return p.record(made) })
		return p.clear(tx, made.Tree)
	})
	if err == nil && !p.quiet {
		p.Stdout.Line(report)
	}
	return err
}

func create(r *repo.Repo) error {
	p := pusher{Repo: r, message: strings.Join(r.Args, " ")}
	made, err := p.snapshot(worktree.Open(r))
	if made != nil {
		r.Stdout.Line(made.ID.String())
	}
	return err
}

// snapshot stores the stash's commits. It returns nil if there is nothing to stash.
func (p *pusher) snapshot(files *worktree.Tree) (*object.Commit, error) {
	branch, head := p.Head()
	if files.ListUnmerged() {
		return nil, command.Exit(1)
	}
	if head.IsZero() {
		return nil, p.decline("You do not have the initial commit yet")
	}
	staged := slices.DeleteFunc(merge.StagedPaths(files, p.HeadTree()), func(path string) bool {
		return !p.paths.Match(path)
	})
	outdated := files.Outdated(p.paths)
	p.findOthers(files, slices.Concat(staged, outdated))
	switch {
	case len(staged)+len(outdated)+len(p.others) == 0:
		return nil, nil
	case p.staged && len(staged) == 0:
		return nil, p.decline("No staged changes")
	case !p.patch && slices.ContainsFunc(files.Staged.Entries, func(entry *index.Entry) bool { return entry.IntentToAdd }):
		p.Notef("error: a file is only intended to be added\nCannot save the current worktree state")
		return nil, command.Exit(1)
	}
	working := files.Scratch(files.Staged.Clone())
	if p.staged && len(p.paths) > 0 {
		working.ResetIndex(files.Files(p.HeadTree()), nil)
		working.ResetIndex(files.StagedFiles(), p.paths)
	}
	if p.patch {
		var err error
		if working.Staged, err = p.chooseHunks(files); err != nil {
			return nil, err
		}
	} else if !p.staged {
		// A file that left the index but not the tree is about to be overwritten, so it is saved too.
		working.Stage(append(outdated, slices.DeleteFunc(staged, func(path string) bool {
			return files.Staged.Has(path) || files.IsDir(path)
		})...))
	}
	place := cmp.Or(strings.TrimPrefix(branch, refs.Heads), "(no branch)")
	title := place + ": " + p.Oneline(head)
	parents := []object.ID{head, p.commit(files.Staged, "index on "+title+"\n", head).ID}
	if len(p.others) > 0 {
		parents = append(parents, p.commit(&index.Index{Entries: files.Store(p.others)}, "untracked files on "+title+"\n").ID)
	}
	if p.message != "" {
		return p.commit(working.Staged, "On "+place+": "+p.message, parents...), nil
	}
	return p.commit(working.Staged, "WIP on "+title, parents...), nil
}

func (p *pusher) decline(reason string) error {
	if !p.quiet {
		p.Notef("%s", reason)
	}
	return command.Exit(1)
}

// chooseHunks returns an index of HEAD with the changes that the user picks.
func (p *pusher) chooseHunks(files *worktree.Tree) (*index.Index, error) {
	start := index.FromFiles(files.Files(p.HeadTree()))
	start.Add(files.Placeholders(slices.DeleteFunc(files.Staged.Paths(), func(path string) bool {
		return start.Has(path) || files.Mode(path) == 0
	}))...)
	chosen, err := stage.ChooseInCopy(p.Repo, start, p.paths, stage.StashHunks)
	if err == nil && p.WriteTree(chosen) == p.HeadTree() {
		return nil, p.decline("No changes selected")
	}
	return chosen, err
}

// findOthers chooses the untracked files to stash. Those that the changed paths would be restored
// over are always among them, where git would lose them.
func (p *pusher) findOthers(files *worktree.Tree, changed []string) {
	if !p.staged && !p.patch {
		p.others = files.InTheWay(changed)
	}
	if p.untracked {
		search := worktree.Search{Pathspec: p.paths, NoStandardRules: p.ignored}
		p.others = append(p.others, files.Others(search).Untracked...)
	}
	slices.Sort(p.others)
	// A repository within the tree cannot be stashed, so it stays.
	p.others = slices.DeleteFunc(slices.Compact(p.others), func(path string) bool { return strings.HasSuffix(path, "/") })
}

func (p *pusher) commit(files *index.Index, message string, parents ...object.ID) *object.Commit {
	made := &object.Commit{Tree: p.WriteTree(files), Parents: parents, Message: message}
	made.Author, made.Committer = p.Stasher("Author"), p.Stasher("Committer")
	p.WriteCommit(made)
	return made
}

// clear takes what was stashed out of the index and the files.
func (p *pusher) clear(tx *worktree.Transaction, stashed object.ID) error {
	committed, staged := tx.Files(p.HeadTree()), tx.StagedFiles()
	if p.staged || p.patch {
		return p.clearPart(tx, stashed, committed)
	}
	tx.Remove(p.others...)
	if *p.keepIndex {
		committed = staged
	}
	tx.Restore(committed, p.paths, true)
	return nil
}

// clearPart takes the stashed changes out of the files, and leaves the others.
func (p *pusher) clearPart(tx *worktree.Transaction, stashed object.ID, committed []object.Entry) error {
	before := tx.Staged.Clone()
	tx.Stage(tx.Outdated(nil))
	result := merge.Trees(tx.Tree, stashed, p.WriteTree(tx.Staged), p.HeadTree(), merge.Options{})
	if !result.Clean() || result.Apply(tx, true) != nil {
		return p.decline("Cannot remove worktree changes")
	}
	tx.Staged = before
	if !*p.keepIndex {
		tx.ResetIndex(committed, p.paths)
	}
	tx.Changes(p.paths) // it notes the times of the files that were rewritten
	return nil
}

func (p *pusher) record(made *object.Commit) error {
	head := made.Parents[0]
	if len(p.paths) == 0 && !p.staged && !p.patch {
		if err := p.JumpHead(head, head, "reset: moving to HEAD"); err != nil {
			return err
		}
		commit.ClearOperation(p.Repo)
	}
	return p.Refs.Update(refs.Update{Name: refs.Stash, New: made.ID, Message: made.Message, StartLog: true})
}
