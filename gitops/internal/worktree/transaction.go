package worktree

import (
	"crypto/rand"
	"maps"
	"slices"
	"strconv"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/sqlfs"
)

// Transaction changes the index, which it holds locked, and working files. A file that it removes
// or replaces is only moved aside until the end.
type Transaction struct {
	// Tree.Staged is the index that will be written. Change it freely.
	*Tree
	// Leaving, if set, is called before a switch or a reset removes a submodule's entry.
	Leaving func(submodule *index.Entry)
	// IsReset tells the post-index-change hook that the index has been filled from a tree.
	IsReset bool
	// steady ignores interruption, for taking changes back.
	steady *sqlfs.FS
	undo   []func() error
	// aside is the directory of displaced files, once there is one.
	aside string
	// dirs holds the paths that are known to be directories.
	dirs map[string]bool
	last []func() error
	// startsAfresh is set once the whole tree has been switched or reset, which forgets old conflicts.
	startsAfresh bool
}

// Edit runs change, and writes the index. If either fails, or the command is stopped, the index and
// the files are left as they were.
func Edit(r *repo.Repo, change func(tx *Transaction) error) error {
	r.Refuse("core.ignoreStat", "false")
	r.Refuse("core.sharedRepository", "false", "umask")
	lock, err := lockfile.Take(r.FS, r.IndexPath())
	if err != nil {
		return err
	}
	defer lock.Release()
	tx := &Transaction{Tree: Open(r), steady: r.Steady(), dirs: map[string]bool{}}
	before := tx.Staged
	tx.Staged = before.Clone()
	defer tx.finish()
	if err := change(tx); err != nil {
		return err
	}
	if tx.startsAfresh {
		tx.Staged.Resolved = nil
	} else {
		tx.Staged.NoteResolved(before)
	}
	changed := !slices.EqualFunc(before.Entries, tx.Staged.Entries, (*index.Entry).Equal) ||
		!maps.Equal(before.Resolved, tx.Staged.Resolved)
	if changed {
		if err := lock.Write(tx.encodeIndex()); err != nil {
			return err
		}
	}
	for _, step := range tx.last {
		if err := step(); err != nil {
			return err
		}
	}
	if changed {
		if err := lock.Commit(); err != nil {
			return err
		}
	}
	tx.undo = nil
	if changed {
		digit := map[bool]string{false: "0", true: "1"}
		tx.Hook("post-index-change", "", digit[tx.startsAfresh], digit[tx.IsReset])
	}
	return nil
}

// Finally adds a step, such as moving HEAD, that runs when nothing else can fail. If it fails, the
// transaction does.
func (tx *Transaction) Finally(step func() error) { tx.last = append(tx.last, step) }

// encodeIndex first checks the entries that real git doubts only because they date from the same
// second as the old index. A newer index would make it trust them.
func (t *Tree) encodeIndex() []byte {
	var doubted []*index.Entry
	for _, entry := range t.Staged.Entries {
		isRecent := int64(max(entry.Stat.MtimeSeconds, entry.Stat.CtimeSeconds)) >= t.Staged.Written.Unix()
		if entry.Verified || !isRecent || entry.Stat == (index.Stat{}) {
			continue
		}
		if attr, _ := t.Lstat(entry.Path); uint32(attr.Mtime.Unix()) == entry.Stat.MtimeSeconds {
			doubted = append(doubted, entry)
		}
	}
	t.compare(doubted)
	return t.Staged.Encode()
}

// SaveRefreshed writes the index if comparing has refreshed it, so that the next command need not
// read those files again. As that only saves time, any failure is ignored.
func (t *Tree) SaveRefreshed() {
	if !t.refreshed || t.Getenv("GIT_OPTIONAL_LOCKS") == "0" {
		return
	}
	lock, err := lockfile.Take(t.FS, t.IndexPath())
	if err != nil {
		return
	}
	defer lock.Release()
	if t.Index() == t.Staged && lock.Write(t.encodeIndex()) == nil && lock.Commit() == nil {
		t.refreshed = false
	}
}

// finish takes back what has not been committed, and drops the displaced files.
func (tx *Transaction) finish() {
	for _, step := range slices.Backward(tx.undo) {
		if err := step(); err != nil {
			tx.Notef("warning: could not put the files back: %s; those displaced are in %s", err.Error(), tx.aside)
			return
		}
	}
	if tx.aside != "" {
		if err := tx.steady.RemoveAll(tx.aside); err != nil {
			tx.Notef("warning: unable to remove %s: %w", tx.aside, err)
		}
	}
}

// displace moves a file or directory aside.
func (tx *Transaction) displace(path string) {
	if tx.aside == "" {
		aside := tx.GitDir + "/displaced-" + rand.Text()[:8]
		fatal.Check(tx.FS.Mkdir(aside, 0o700))
		tx.aside = aside
	}
	tx.rename(tx.FullPath(path), tx.aside+"/"+strconv.Itoa(len(tx.undo)))
}

func (tx *Transaction) rename(from, to string) {
	tx.CheckInterrupt()
	fatal.Check(tx.steady.Rename(from, to))
	tx.undo = append(tx.undo, func() error { return tx.steady.Rename(to, from) })
}
