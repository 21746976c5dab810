package files

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// copier does the work of cp.
type copier struct {
	placement
	follow                              command.Follow
	preserve                            attributes
	recursive, force, removeFirst       bool
	hardLinks, symbolicLinks, noContent bool
	// defaultMode gives a new file the mode that the umask allows, not its source's.
	defaultMode bool

	// open holds the target directories on the way down to the current file.
	open []targetDirectory
	// copies says where each source file went, for keeping hard links.
	copies map[sqlfs.Ino]string
	// given holds the operands that have been copied.
	given map[string]bool
}

type targetDirectory struct {
	path string
	ino  sqlfs.Ino
	// view starts there, so that a deep tree is not walked again for each directory.
	view *sqlfs.FS
	// fresh says that this command made it, so that nothing in it needs a look first.
	fresh bool
}

func (c *copier) copyOperand(source, target string) error {
	if c.given == nil {
		c.copies, c.given = map[sqlfs.Ino]string{}, map[string]bool{}
	}
	if c.keepPaths {
		made, err := c.copyAncestors(source)
		defer c.finishAncestors(made)
		if err != nil {
			return err
		}
	}
	c.open = c.open[:0]
	return command.Walker{
		FS: c.env.FS, Follow: c.follow, Leave: c.leave, OnError: c.unreachable,
		Enter: func(node *command.Node) error {
			depth := len(c.open)
			err := c.enter(node, source, target)
			report(c.env, err)
			if len(c.open) == depth {
				return fs.SkipDir
			}
			return nil
		},
	}.Walk(source)
}

func (c *copier) unreachable(name string, err error) error {
	if sqlfs.Errno(err) == syscall.ELOOP && isDirectory(c.env, name) {
		c.env.Fail(command.Errorf("cannot copy cyclic symbolic link %s", wording.Quote(name)))
	} else {
		c.env.Fail(failed("cannot stat", name, err))
	}
	return nil
}

// copyAncestors makes the directories of --parents, and returns the sources of those that were new.
func (c *copier) copyAncestors(source string) (made []*command.Node, err error) {
	for _, dir := range ancestors(source) {
		attr, err := c.env.FS.Stat(dir)
		if err != nil {
			return made, failed("failed to get attributes of", dir, err)
		}
		if !attr.Mode.IsDir() {
			return made, failed("failed to get attributes of", dir, syscall.ENOTDIR)
		}
		target := join(c.directory, dir)
		if isDirectory(c.env, target) {
			continue
		}
		if err := c.env.FS.Mkdir(target, c.newPerm(attr.Mode)); err != nil {
			return made, failed("cannot make directory", target, err)
		}
		made = append(made, &command.Node{Entry: sqlfs.Entry{Attr: attr}, Path: dir})
		if c.verbose {
			c.env.Stdout.Line(dir + " -> " + target)
		}
	}
	return made, nil
}

func (c *copier) finishAncestors(made []*command.Node) {
	for _, node := range made {
		if err := c.copyAttributes(node, join(c.directory, node.Path)); err != nil && c.env.Context.Err() == nil {
			c.env.Fail(err)
		}
	}
}

// enter copies a file, or opens the directory that will take a directory's entries.
func (c *copier) enter(node *command.Node, rootSource, rootTarget string) error {
	target, fresh := rootTarget, false
	if node.Depth > 0 {
		parent := c.open[node.Depth-1]
		target, fresh = join(parent.path, node.Name), parent.fresh
	}
	followed := c.follow == command.FollowAll || c.follow == command.FollowRoot && node.Depth == 0
	switch {
	case followed && node.Mode.IsSymlink():
		return failed("cannot stat", node.Path, syscall.ENOENT)
	case node.Mode.IsDir() && !c.recursive:
		return command.Errorf("-r not specified; omitting directory %s", wording.Quote(node.Path))
	case node.Depth > 0 && node.Ino == c.open[0].ino:
		return command.Errorf("cannot copy a directory, %s, into itself, %s",
			wording.Quote(rootSource), wording.Quote(rootTarget))
	case node.Mode.IsDir():
		return c.openDirectory(node, target, fresh)
	case fresh:
		return c.create(node, target, "")
	case node.Depth > 0:
		return c.replace(node, target)
	case c.given[node.Path]:
		c.env.Warnf("warning: source file %s specified more than once", wording.Quote(node.Path))
		return nil
	}
	err := c.replace(node, target)
	c.given[node.Path], c.created[target] = true, c.created[target] || err == nil
	return err
}

func (c *copier) openDirectory(node *command.Node, target string, fresh bool) error {
	above, name := c.env.FS, target
	if node.Depth > 0 && len(target) < sqlfs.MaxPath {
		above, name = c.open[node.Depth-1].view, node.Name
	}
	push := func(ino sqlfs.Ino, fresh bool) error {
		view, err := above.Chdir(name)
		if err == nil {
			c.open = append(c.open, targetDirectory{path: target, ino: ino, view: view, fresh: fresh})
		}
		return failed("cannot access", target, err)
	}
	if !fresh {
		switch existing, err := above.Lstat(name); {
		case isMissing(err):
		case err != nil:
			return failed("cannot stat", target, err)
		case existing.Ino == node.Ino:
			return sameFileError(node.Path, target)
		case !existing.Mode.IsDir():
			return c.checkReplacement(node.Path, target, node.Attr, existing)
		default:
			return push(existing.Ino, false)
		}
	}
	if err := above.Mkdir(name, c.newPerm(node.Mode)); err != nil {
		return failed("cannot create directory", target, err)
	}
	made, err := above.Lstat(name)
	if err != nil {
		return failed("cannot stat", target, err)
	}
	c.announce("", node.Path, target, "")
	return push(made.Ino, true)
}

func (c *copier) leave(node *command.Node) error {
	dir := c.open[node.Depth]
	report(c.env, failed("preserving attributes for", dir.path, c.applyAttributes(node, dir.view, ".")))
	c.open = c.open[:node.Depth]
	return nil
}

func (c *copier) newPerm(source sqlfs.Mode) sqlfs.Mode {
	switch {
	case c.defaultMode && source.IsDir():
		return 0o777
	case c.defaultMode:
		return 0o666
	case source.IsDir():
		return source & (sqlfs.Sticky | 0o777)
	}
	return source & 0o777
}

// copiesContent reports whether a file is read and written, and not made anew as a link or node.
func (c *copier) copiesContent(node *command.Node) bool {
	return !c.hardLinks && !c.symbolicLinks && !node.Mode.IsSymlink() && (node.Mode.IsRegular() || !c.recursive)
}

// replace copies a file other than a directory to a name that may be taken.
func (c *copier) replace(node *command.Node, target string) error {
	existing, err := c.env.FS.Lstat(target)
	if isMissing(err) {
		return c.create(node, target, "")
	}
	_, linked := c.copies[node.Ino]
	inPlace := c.copiesContent(node) && !c.removeFirst && c.backup.method == noBackup && !linked &&
		!c.mustUnshare(node, existing)
	if err == nil && inPlace && existing.Mode.IsSymlink() && !c.noClobber {
		if existing, err = c.env.FS.Stat(target); isMissing(err) {
			return command.Errorf("not writing through dangling symlink %s", wording.Quote(target))
		}
	}
	switch {
	case err != nil:
		return failed("cannot stat", target, err)
	case c.noClobber || c.hardLinks && existing.Ino == node.Ino:
		return nil
	case inPlace && existing.Ino == node.Ino || !inPlace && leadsTo(c.env, node.Path, target):
		return sameFileError(node.Path, target)
	case c.update && !existing.Mode.IsDir() && !node.Mtime.After(existing.Mtime):
		return c.keepUpToDate(node, target, existing)
	case c.spares(node.Attr, existing, target):
		return nil
	}
	if err := c.checkReplacement(node.Path, target, node.Attr, existing); err != nil {
		return err
	}
	backup, err := c.backup.make(c.env, node.Path, target)
	if err != nil {
		return err
	}
	if !inPlace && backup == "" && c.mayRemove(linked) {
		if err := c.env.FS.Unlink(target); err != nil {
			return failed("cannot remove", target, err)
		}
		if c.verbose && !c.hardLinks && !c.symbolicLinks {
			c.env.Stdout.Line("removed " + wording.Quote(target))
		}
	}
	return c.create(node, target, backup)
}

// mustUnshare reports whether writing into a target would change other names, whose links are to be
// those of the source.
func (c *copier) mustUnshare(node *command.Node, existing sqlfs.Attr) bool {
	return c.preserve&keepLinks != 0 && existing.Links > 1 && existing.Ino != node.Ino && !c.noContent
}

// mayRemove reports whether a target that cannot be written into is removed, or else makes the copy fail.
func (c *copier) mayRemove(linked bool) bool {
	return c.force || c.removeFirst || linked || !c.hardLinks && !c.symbolicLinks && !c.noContent
}

// keepUpToDate leaves a target that -u spares, but still joins it to the copies of its other names.
func (c *copier) keepUpToDate(node *command.Node, target string, existing sqlfs.Attr) error {
	first, linked := c.copies[node.Ino]
	if !linked {
		c.noteCopy(node, target)
		return nil
	}
	if earlier, err := c.env.FS.Lstat(first); err != nil || earlier.Ino == existing.Ino {
		return failed("cannot stat", first, err)
	}
	if err := c.env.FS.Unlink(target); err != nil {
		return failed("cannot remove", target, err)
	}
	if c.verbose {
		c.env.Stdout.Line("removed " + wording.Quote(target))
	}
	return c.hardLink(first, target)
}

func (c *copier) noteCopy(node *command.Node, target string) {
	if c.preserve&keepLinks != 0 && (node.Links > 1 || c.follow != command.FollowNone) {
		c.copies[node.Ino] = target
	}
}

func (c *copier) create(node *command.Node, target, backup string) error {
	c.announce("", node.Path, target, backup)
	first, linked := c.copies[node.Ino]
	var err error
	switch {
	case linked:
		return c.hardLink(first, target)
	case c.hardLinks:
		return c.hardLinkToSource(node, target)
	case c.symbolicLinks:
		return c.symbolicLinkToSource(node, target)
	case node.Mode.IsSymlink():
		err = c.copyLink(node, target)
	case c.copiesContent(node):
		err = c.copyRegular(node, target)
	default:
		mode := node.Mode.Type() | c.newPerm(node.Mode)
		action := "cannot create special file"
		if node.Mode.Type() == sqlfs.TypeFIFO {
			action = "cannot create fifo"
		}
		err = failed(action, target, c.env.FS.Mknod(target, mode, node.Rdev))
	}
	if err != nil {
		restoreBackup(c.env, backup, target)
		return err
	}
	c.noteCopy(node, target)
	return c.copyAttributes(node, target)
}

func (c *copier) hardLink(existing, target string) error {
	return failed("cannot create hard link "+wording.Quote(target)+" to", existing, c.env.FS.Link(existing, target))
}

func (c *copier) hardLinkToSource(node *command.Node, target string) error {
	if node.Mode.IsSymlink() || !endsInLink(c.env, node.Path) {
		return c.hardLink(node.Path, target)
	}
	resolved, err := c.env.FS.RealPath(node.Path, sqlfs.MissingNone)
	if err != nil {
		return failed("cannot stat", node.Path, err)
	}
	return c.hardLink(resolved, target)
}

func (c *copier) symbolicLinkToSource(node *command.Node, target string) error {
	if !path.IsAbs(node.Path) && !isSameEntry(c.env, lastPart(target), target) {
		return command.Errorf("%s: can make relative symbolic links only in current directory",
			wording.QuoteIfNeeded(target))
	}
	err := c.env.FS.Symlink(node.Path, target)
	return failed("cannot create symbolic link "+wording.Quote(target)+" to", node.Path, err)
}

func (c *copier) copyLink(node *command.Node, target string) error {
	text, err := lowlevel.FS.Inodes(c.env.FS).Readlink(node.Ino)
	if err != nil {
		return failed("cannot read symbolic link", node.Path, err)
	}
	return failed("cannot create symbolic link", target, c.env.FS.Symlink(text, target))
}

func (c *copier) copyRegular(node *command.Node, target string) error {
	if c.noContent {
		return failed("cannot create regular file", target, createEmpty(c.env, target, c.newPerm(node.Mode)))
	}
	return copyContent(c.env, node.Path, target, c.newPerm(node.Mode))
}

// copyContent gives target, which is made if it is missing, the bytes of source.
func copyContent(env *command.Env, source, target string, perm sqlfs.Mode) error {
	if strings.HasSuffix(target, "/") {
		return failed("cannot create regular file", target, syscall.ENOTDIR)
	}
	env.Stdout.Flush() // the target may be the same stream
	err := env.FS.CopyFile(source, target, perm)
	switch cause, _ := errors.AsType[*fs.PathError](err); {
	case cause != nil && cause.Path == source:
		return failed("error reading", source, err)
	case sqlfs.Errno(err) == syscall.ENOSPC:
		return failed("error writing", target, err)
	}
	return failed("cannot create regular file", target, err)
}
