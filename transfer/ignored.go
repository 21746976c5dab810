package transfer

import (
	"context"

	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
	"github.com/computerfs/computerfs/transfer/internal/lower"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// WithIgnored returns a view for a mount, which also shows what an [Import] of the directory hostPath
// to target leaves out because git ignores it. Those files are read from the host as they are used.
// Changes to them go into the workspace, and from now on its forks leave out what git ignores.
//
// The mount must not cover hostPath for this process. Call release once it has gone.
func WithIgnored(files *sqlfs.FS, hostPath, target string) (view *sqlfs.FS, release func() error, err error) {
	if hostPath, err = realHostPath(hostPath); err != nil {
		return nil, nil, err
	}
	rules := newCheckouts(newHost(files), hostPath)
	tree, err := lower.New(hostPath, lowlevel.FS.OwnFiles(files), func(name string, isDir bool) bool {
		return rules.ignores(side.Join(hostPath, name), isDir)
	})
	if err != nil {
		return nil, nil, err
	}
	if view, err = lowlevel.FS.WithLower(files, target, hostPath, tree); err != nil {
		_ = tree.Close() // it was only read
		return nil, nil, err
	}
	return view, tree.Close, nil
}

// wasIgnoredOnHost reports whether a file was written under [WithIgnored] where the host's git ignored it.
// That holds though the workspace's rules do not say so, unless they spare the file by name, or git tracks it.
func (j *job) wasIgnoredOnHost(s *spot) bool {
	marked := s
	for marked.parent != nil && !marked.source.IgnoredOnHost {
		marked = marked.parent
	}
	if marked.parent == nil || j.checkouts.tracks(j.sourcePath(s)) ||
		j.checkouts.spares(j.sourcePath(marked), marked.source.IsDir()) {
		return false
	}
	// The checkout itself can say whether its rules have changed since.
	return !j.isInLower(j.targetTop) || j.guard.hostIgnores(s)
}

// isInLower reports whether a path of the host lies in the checkout that was given to [WithIgnored].
func (j *job) isInLower(hostPath string) bool {
	_, lowerPath, _ := lowlevel.FS.LowerPaths(j.own.FS) // if it cannot be read, more is left out
	return lowerPath != "" && pathname.IsWithin(hostPath, lowerPath)
}

// hidesHostsFile reports whether an import meets a file that both sides have had, in such a checkout.
// The stored one is what a program sees there, so it must follow the host's, though git ignores it.
func (j *job) hidesHostsFile(s *spot) bool {
	return j.direction == repository.Import && s.was.IsFile() && !s.source.IsDir() && j.isInLower(j.sourceTop)
}

// isHostsToKeep reports whether an export meets an ignored file of such a checkout. That the workspace
// lacks it does not mean that it was deleted: the undo of an edit also removes the stored copy.
func (j *job) isHostsToKeep(s *spot) bool {
	if j.guard == nil || j.guard.host == nil || !j.isInLower(j.targetTop) {
		return false
	}
	// The same undo may have brought back the rule that ignores it.
	willBeIgnored := j.checkouts.ignores(j.sourcePath(s), false) && !j.guard.hostCheckouts.tracks(j.targetPath(s))
	return willBeIgnored || j.guard.hostIgnores(s)
}

// mayShowMore reports whether an export must list a directory each time, as its stamp would not tell
// that one of the host's files in it has since been stored.
func (j *job) mayShowMore(s *spot) bool {
	if j.direction != repository.Export {
		return false
	}
	found, err := lowlevel.FS.MayShowMore(j.own.FS, sqlfs.Ino(s.source.ID.Inode))
	return found || err != nil
}

// pruneIgnored removes from a new fork what git ignores in the tree that has had a lower layer. What
// the user has carried to or from the host by name stays.
func pruneIgnored(ctx context.Context, fork *sqlfs.FS) error {
	root, hostPath, err := lowlevel.FS.LowerPaths(fork)
	if err != nil {
		return err
	}
	j := newJob(ctx, fork, repository.Export, Options{DryRun: true})
	top, err := j.own.Stat(root)
	if !top.IsDir() {
		return err
	}
	j.loadHostBase(root, hostPath)
	j.checkouts = newCheckouts(j.own, root)
	var ignored []string
	if err := j.findIgnored(top, j.base.Find(j.baseTop), false, &ignored); err != nil {
		return err
	}
	for _, name := range ignored {
		if err := j.own.FS.RemoveAll(name); err != nil {
			return err
		}
	}
	return j.own.FS.Flush()
}

// findIgnored gathers the ignored paths below a directory. marked says that the host ignored it.
func (j *job) findIgnored(dir *side.File, was *base.Node, marked bool, ignored *[]string) error {
	listing, err := j.own.List(dir)
	if err != nil {
		return err
	}
	for _, file := range listing.Files {
		if file.Name() == repository.DotGit || file.IsDir() && j.own.IsAttached(file) {
			continue
		}
		known := was.Child(file.Name())
		isMarked := marked || file.IgnoredOnHost && !j.checkouts.spares(file.Path, file.IsDir())
		if known == nil && (isMarked && !j.checkouts.tracks(file.Path) || j.checkouts.ignores(file.Path, file.IsDir())) {
			*ignored = append(*ignored, file.Path)
			continue
		}
		if file.IsDir() {
			if err := j.findIgnored(file, known, isMarked, ignored); err != nil {
				return err
			}
		}
	}
	return nil
}
