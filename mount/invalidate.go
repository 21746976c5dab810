package mount

import (
	"path"
	"slices"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// invalidate drops from the kernel's caches what another writer has changed. The store makes one
// call at a time, outside any transaction, and a writer that waits for mounts goes on when it returns.
//
// An answer read before that change may still be on its way: [ledger] explains how each is caught,
// and why the round must change before the ledger is read. No lock is held here, since the kernel may
// wait for requests in progress.
func (f *fileSystem) invalidate(stale wiring.Stale) {
	if f.kernel.Load() == nil {
		return
	}
	rootMoved := f.followRoot(stale)
	f.ledger.round.Add(1)
	var places []place
	var nodes []nodeID
	if stale.All || rootMoved {
		places, nodes = f.ledger.everything()
	} else {
		for _, entry := range stale.Entries {
			places = append(places, place{f.node(sqlfs.Ino(entry.Dir)), entry.Name})
		}
		for _, ino := range stale.Inodes {
			nodes = append(nodes, f.node(sqlfs.Ino(ino)))
		}
	}
	f.distrust(nodes)
	for _, at := range places {
		f.dropName(at)
	}
	for _, id := range nodes {
		f.dropNode(id)
	}
	f.announce(stale, nodes)
}

// followRoot reports whether the root's path has come to name another directory.
func (f *fileSystem) followRoot(stale wiring.Stale) bool {
	onPath := func(entry wiring.StaleEntry) bool {
		for dir := f.rootPath; dir != "/"; dir = path.Dir(dir) {
			if path.Base(dir) == entry.Name {
				return true
			}
		}
		return false
	}
	if !stale.All && !slices.ContainsFunc(stale.Entries, onPath) {
		return false
	}
	root, err := f.view.Stat(f.rootPath)
	return err == nil && root.Mode.IsDir() && f.root.Swap(uint64(root.Ino)) != uint64(root.Ino)
}

// dropName makes the kernel look a name up again. ENOENT means that it has not cached the name: either
// it has dropped it already, or a recent answer has yet to arrive, which is worth waiting for.
func (f *fileSystem) dropName(at place) {
	if f.ledger.find(at.dir) == nil || lowlevel.FS.Unstored(f.ino(at.dir)) || f.fixed.byPlace[at] != nil {
		return
	}
	f.cursors.add(at.name)
	retry(flightTime, func() bool {
		bound := f.ledger.binding(at)
		if f.stillBound(at, bound) {
			return true
		}
		if (*f.kernel.Load()).EntryNotify(at.dir, at.name) == fuse.ENOENT {
			return f.ledger.now()-bound.told > flightTime || f.ledger.find(at.dir) == nil
		}
		f.ledger.unbind(at, bound)
		return true
	})
}

// stillBound reports whether a name needs no dropping. Dropping one that is right would break
// getcwd for the programs working below it, and detach the mounts there.
func (f *fileSystem) stillBound(at place, bound binding) bool {
	if bound.node == 0 {
		return false
	}
	if lowlevel.FS.Unstored(f.ino(bound.node)) {
		return true // it soon expires, and asking the bucket could take long
	}
	attr, err := lowlevel.FS.Inodes(f.view).Lookup(f.ino(at.dir), at.name)
	if err != nil || f.node(attr.Ino) != bound.node || attr.Generation != bound.generation {
		return false
	}
	// The kernel may not have the right answer yet, and a file loses nothing by being dropped.
	return attr.Mode.IsDir() || f.ledger.now()-bound.told > flightTime
}

// dropNode makes the kernel forget a file's attributes, and its content or listing. Like dropName, it
// waits for a recent answer to arrive.
func (f *fileSystem) dropNode(id nodeID) {
	known := f.ledger.find(id)
	if known == nil {
		return
	}
	if f.ledger.now()-time.Duration(known.listed.Load()) < flightTime {
		known.doubtful.Store(true)
	}
	retry(flightTime, func() bool {
		inFlight := false
		if f.dropPages(id) == fuse.ENOENT {
			f.ledger.with(id, func(known *node) { inFlight = f.ledger.now()-known.told < flightTime })
		}
		return !inFlight
	})
}

// dropPages makes the kernel forget a file's content, or a directory's listing. Within a request,
// that is safe only if the request's caller holds none of those pages.
func (f *fileSystem) dropPages(id nodeID) fuse.Status {
	return (*f.kernel.Load()).InodeNotify(id, 0, 0)
}

func (f *fileSystem) dropAttributes(id nodeID) { (*f.kernel.Load()).InodeNotify(id, -1, 0) }
