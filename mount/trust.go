package mount

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/gittrust"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// gitGuard keeps from the host's git the files that would make it run a script's program. Package
// gittrust judges them, by path. This file gets that done at the right times, and for few files:
//
//   - The kernel reaches a file only by a name that it was told. The ledger notes the few names that
//     may matter, so any other file costs no look at the store.
//   - The kernel asks at every open, whatever it has cached. A file that passes is then read from the
//     bytes that were judged, and never from the kernel's cache or the store.
//   - The kernel caches a symbolic link. So those that may matter are dropped at any other writer's commit.
//   - A file is the person's if it was empty or acceptable when they opened it, and no other writer has
//     touched it since. Closing or renaming such a file records it as trusted.
type gitGuard struct {
	gittrust.Guard
	warn func(message string)

	mutex sync.Mutex // guards the rest
	// links has the symbolic links that may matter, and that the kernel may have cached.
	links map[nodeID]bool
	// told is the latest refusal. Git tries one file several times.
	told told
}

func (f *fileSystem) guardGit(warn func(message string)) {
	f.guard = &gitGuard{Guard: gittrust.Guard{Files: f.view, Top: f.rootPath}, warn: warn, links: map[nodeID]bool{}}
	if real, err := f.view.RealPath(f.rootPath, sqlfs.MissingNone); err == nil {
		f.guard.Top = real
	}
	f.rootMayMatter = strings.Contains(f.guard.Top+"/", "/.git/") || strings.Contains(f.guard.Top+"/", "/hooks/")
}

type told struct {
	caller  uint32
	message string
}

// nameNotes is what the names of a file say about it. Only the place is ever cleared.
type nameNotes struct {
	// watched is set by a name that may matter, and by a second directory, as the ledger keeps only one.
	watched           bool
	isHooks, isDotGit bool
	// watchedAt is the latest place that had such a name.
	watchedAt *place
}

// noteName comes before the node's parent is set. The caller holds the ledger's mutex.
func (n *node) noteName(at place) {
	if n.parent != 0 && n.parent != at.dir {
		n.names.watched = true
	}
	if gittrust.IsWatchedName(at.name) {
		n.names.watched, n.names.watchedAt = true, &place{at.dir, at.name}
		n.names.isHooks = n.names.isHooks || at.name == "hooks"
		n.names.isDotGit = n.names.isDotGit || at.name == ".git"
	}
}

// mayMatter reports whether a file's path is worth finding.
func (f *fileSystem) mayMatter(id nodeID) bool {
	if f.guard == nil || lowlevel.FS.Unstored(f.ino(id)) {
		return false
	}
	l := &f.ledger
	l.mutex.Lock()
	defer l.mutex.Unlock()
	known := l.nodes[id]
	if known == nil || known.names.watched {
		return true
	}
	isLink := known.last != nil && known.last.Mode.IsSymlink()
	// Parents that are out of date may form a cycle.
	for range sqlfs.MaxPath {
		if known.parent == fuse.FUSE_ROOT_ID {
			return f.rootMayMatter
		}
		known = l.nodes[known.parent]
		if known == nil || known.names.isHooks || isLink && known.names.isDotGit {
			break
		}
	}
	return true
}

// guardedPaths returns the paths that give a file a meaning to git.
func (f *fileSystem) guardedPaths(id nodeID, isLink bool) ([]string, error) {
	paths, err := lowlevel.FS.Inodes(f.view).Paths(f.ino(id))
	if isLink {
		return paths, err
	}
	return slices.DeleteFunc(paths, func(name string) bool { return !f.guard.Covers(name) }), err
}

// lostWatchedName reports, once, that a file no longer has a name which the kernel may still use for it.
func (f *fileSystem) lostWatchedName(id nodeID) bool {
	var at *place
	f.ledger.with(id, func(known *node) { at = known.names.watchedAt })
	if at == nil || f.ledger.binding(*at).node != id {
		return false
	}
	if attr, err := lowlevel.FS.Inodes(f.view).Lookup(f.ino(at.dir), at.name); err == nil && attr.Ino == f.ino(id) {
		return false
	}
	f.ledger.with(id, func(known *node) { known.names.watchedAt = nil })
	return true
}

// judge returns the content of a file that has a meaning to git, and nil for any other.
func (f *fileSystem) judge(id nodeID) ([]byte, error) {
	paths, err := f.guardedPaths(id, false)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 && f.lostWatchedName(id) {
		return nil, syscall.ENOENT
	}
	if len(paths) == 0 {
		return nil, nil
	}
	content, err := f.readToJudge(id)
	if errors.Is(err, syscall.EFBIG) {
		return nil, errors.Join(f.guard.Check(paths[0]), err)
	}
	for i := 0; err == nil && i < len(paths); i++ {
		err = f.guard.CheckContent(paths[i], content)
	}
	return content, err
}

func (f *fileSystem) readToJudge(id nodeID) ([]byte, error) {
	file, err := lowlevel.FS.Inodes(f.view).Open(f.ino(id), syscall.O_RDONLY)
	if err != nil {
		return nil, err
	}
	content, err := gittrust.ReadAll(file)
	return content, errors.Join(err, file.Close())
}

// admit decides on an open, before it is made. If it returns content, the reader must get just that.
func (f *fileSystem) admit(in *fuse.OpenIn) (content []byte, code fuse.Status) {
	known := f.ledger.find(in.NodeId)
	access := in.Flags & syscall.O_ACCMODE
	if f.guard == nil || known == nil {
		return nil, fuse.OK
	}
	if in.Flags&syscall.O_TRUNC != 0 {
		known.persons.Store(true)
		return nil, fuse.OK
	}
	if !f.mayMatter(in.NodeId) {
		return nil, fuse.OK
	}
	// It is set first, so that another writer's change after the judgement clears it.
	wasPersons := access != syscall.O_RDONLY && known.persons.Swap(true)
	content, err := f.judge(in.NodeId)
	if access != syscall.O_RDONLY && (err != nil || content == nil && !wasPersons) {
		known.persons.Store(false)
	}
	switch {
	case err != nil && access != syscall.O_WRONLY:
		return nil, f.refuse(&in.InHeader, in.Flags, err)
	case access == syscall.O_RDONLY:
		return content, fuse.OK
	}
	return nil, fuse.OK
}

// admitLink decides whether the kernel may follow a symbolic link.
func (f *fileSystem) admitLink(in *fuse.InHeader) fuse.Status {
	if !f.mayMatter(in.NodeId) {
		return fuse.OK
	}
	f.guard.mutex.Lock()
	f.guard.links[in.NodeId] = true
	f.guard.mutex.Unlock()
	paths, err := f.guardedPaths(in.NodeId, true)
	for i := 0; err == nil && i < len(paths); i++ {
		err = f.guard.Check(paths[i])
	}
	if err == nil && f.lostWatchedName(in.NodeId) {
		err = syscall.ENOENT
	}
	if err != nil {
		return f.refuse(in, 0, err)
	}
	return fuse.OK
}

func (f *fileSystem) refuse(in *fuse.InHeader, openFlags uint32, err error) fuse.Status {
	refusal, refused := errors.AsType[*gittrust.Refusal](err)
	if !refused {
		return f.nodeStatus(in.Pid, err)
	}
	g, next := f.guard, told{in.Pid, refusal.Error()}
	g.mutex.Lock()
	last := g.told
	g.told = next
	g.mutex.Unlock()
	if next != last && in.Uid == f.owner.uid {
		tellCaller(in.Pid, openFlags, "computerfs: "+next.message+"\n")
	}
	if next.message != last.message && g.warn != nil {
		g.warn(next.message)
	}
	return fuse.EACCES
}

// distrust notes another writer's commit, before the kernel hears of it.
func (f *fileSystem) distrust(changed []nodeID) {
	if f.guard == nil {
		return
	}
	for _, id := range changed {
		if known := f.ledger.find(id); known != nil {
			known.persons.Store(false)
		}
	}
	f.guard.mutex.Lock()
	links := f.guard.links
	f.guard.links = map[nodeID]bool{}
	f.guard.mutex.Unlock()
	for id := range links {
		f.dropPages(id)
	}
}
