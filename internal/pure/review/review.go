// Package review shows history to a person: changes as a patch in git's format or as counts, and the
// command that wrote each line of a file.
package review

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
)

const workspaceDir = "/workspace"

// Changes is what differs between two states of the files.
type Changes interface {
	// List returns the changed paths, in order.
	List() []wiring.ChangedPath
	// Load returns a file of the earlier state and one of the later. A number of 0 gives nil.
	Load(before, after uint64) (was, is *sqlfs.Version, err error)
}

// Options say what to show. Paths are absolute and clean.
type Options struct {
	// Paths, unless it is empty, keeps to the changes at and below them.
	Paths []string
	// Root is the directory that names start from. If it is empty, it is chosen by [rootOf].
	Root string
	Stat bool
	// NameBinaries leaves out the data of binary files.
	NameBinaries bool
	// Note is told of each change that the format cannot hold.
	Note func(text string)
}

// Write writes the changes, with one call of Write for each file. files tells where the repositories are.
func Write(ctx context.Context, to io.Writer, files *sqlfs.FS, changes Changes, options Options) error {
	list := slices.DeleteFunc(slices.Clone(changes.List()), func(changed wiring.ChangedPath) bool {
		return !options.selects(changed.Path)
	})
	if options.Root == "" {
		options.Root = rootOf(files, list)
	}
	list, outside := partition(list, options.Root)
	w := &writer{ctx: ctx, to: to, Options: options, parents: map[string]bool{}}
	for _, changed := range list {
		w.parents[path.Dir(changed.Path)] = true
	}
	for _, next := range PairRenames(list) {
		before, after, err := changes.Load(next.Before, next.After)
		if err != nil {
			return err
		}
		if before == nil && after == nil {
			w.unstored = append(w.unstored, w.name(side{path: next.To}))
		}
		if err := w.change(side{next.From, before}, side{next.To, after}); err != nil {
			return err
		}
	}
	if err := w.finish(); err != nil {
		return err
	}
	if len(w.unstored) > 0 {
		options.Note("the host's version is not shown, as git ignores it and it was never stored: " + someOf(w.unstored))
	}
	if len(outside) > 0 {
		options.Note(fmt.Sprintf("not shown, as outside %s: %s", quote(options.Root), someOf(outside)))
	}
	return nil
}

// selects leaves out a .git and its insides, unless a path that was asked for is among them.
func (o Options) selects(name string) bool {
	if len(o.Paths) == 0 {
		return !inDotGit(name)
	}
	return slices.ContainsFunc(o.Paths, func(dir string) bool {
		return pathname.IsWithin(name, dir) && (inDotGit(dir) || !inDotGit(name))
	})
}

func inDotGit(name string) bool { return strings.Contains(name+"/", "/.git/") }

// rootOf returns the directory in which a person would apply the changes. That is the top of the
// outermost checkout that has all those in /workspace, or else /workspace. If it has none, it is "/".
func rootOf(files *sqlfs.FS, list []wiring.ChangedPath) string {
	common := ""
	for _, changed := range list {
		if !pathname.IsWithin(changed.Path, workspaceDir) {
			continue
		}
		if common == "" {
			common = changed.Path
		}
		for !pathname.IsWithin(changed.Path, common) {
			common = path.Dir(common)
		}
	}
	if common == "" {
		return "/"
	}
	root := workspaceDir
	for dir := common; dir != "/"; dir = path.Dir(dir) {
		if _, err := files.Lstat(dir + "/.git"); err == nil {
			root = dir
		}
	}
	return root
}

func partition(list []wiring.ChangedPath, root string) (inside []wiring.ChangedPath, outside []string) {
	for _, changed := range list {
		if pathname.IsWithin(changed.Path, root) {
			inside = append(inside, changed)
		} else {
			outside = append(outside, changed.Path)
		}
	}
	return inside, outside
}

func someOf(names []string) string {
	const shown = 3
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, quote(name))
	}
	text := strings.Join(quoted, ", ")
	if len(names) > shown {
		text += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return text
}

// Pair is a file before and after, which may have moved.
type Pair struct {
	From, To      string
	Before, After uint64
}

// PairRenames joins each path that is gone with a new one that has the same file.
func PairRenames(list []wiring.ChangedPath) []Pair {
	gone, paired := map[uint64]string{}, map[string]bool{}
	for _, changed := range slices.Backward(list) {
		if changed.After == 0 {
			gone[changed.Before] = changed.Path
		}
	}
	pairs := make([]Pair, 0, len(list))
	for _, changed := range list {
		next := Pair{changed.Path, changed.Path, changed.Before, changed.After}
		if from, moved := gone[changed.After]; moved && changed.Before == 0 {
			next.From, next.Before, paired[from] = from, changed.After, true
			delete(gone, changed.After)
		}
		pairs = append(pairs, next)
	}
	return slices.DeleteFunc(pairs, func(next Pair) bool { return next.After == 0 && paired[next.From] })
}
