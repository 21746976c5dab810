package mount

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/sqlfs"
)

// How long the kernel may trust an answer.
const (
	storedTimeout = time.Hour
	// absentTimeout bounds the ledger too: the kernel never says when it drops an absent name.
	absentTimeout = time.Minute
	// Nothing announces a change in an attached bucket, or in a lower layer.
	unstoredTimeout = time.Second
	// flightTime is the longest that we expect an answer to take to reach the kernel's caches.
	flightTime = 250 * time.Millisecond
)

// ledger records what the kernel has been told, so that it can be invalidated.
//
// The kernel caches names, attributes, listings and content for up to an hour. It keeps them right
// for changes made through this mount. For any other writer's, the store calls
// [fileSystem.invalidate], which uses the ledger to skip what the kernel does not hold, and to list
// all that it does when the store cannot say what changed.
//
// # What it holds
//
// nodes has each file that the kernel holds. Every answer that names a file adds one to its lookups,
// whether or not it may be cached, and FORGET subtracts. The node goes at zero, so the count must
// match the kernel's exactly. names has each name that the kernel may have cached, absent ones too.
// The kernel does not say when it drops a name, so [ledger.sweep] removes those that cannot be in use.
//
// # An answer can race with an invalidation
//
// A request that answers with a name takes four steps:
//
//  1. It loads round.
//  2. It reads the store.
//  3. It calls [ledger.record].
//  4. Its answer reaches the kernel's caches. Nothing tells us when.
//
// If another writer commits after step 2, the answer is stale. The invalidation adds one to round
// before it looks at the ledger, and then one of these holds:
//
//   - It came before step 3. record sees that the round has changed, and the answer goes out with no
//     timeout, so the kernel uses it once.
//   - It came between steps 3 and 4. The kernel says ENOENT, having nothing to drop yet. The ledger
//     shows a recent answer, so the invalidation tries again, for up to flightTime.
//   - It came after step 4. The kernel drops the entry.
//
// So a new kind of request that answers with a name must load round before it reads the store, and
// answer through [fileSystem.answerEntry].
//
// A listing spans many requests, and has no timeout to withhold. An invalidation marks a directory
// that was listed within flightTime as doubtful, and [fileSystem.list] drops the kernel's copy when
// a listing of it next ends.
//
// # Locking
//
// Never hold mutex while calling the store or notifying the kernel. A notification may wait for a
// request in progress, and that request may need the ledger.
type ledger struct {
	// round counts invalidations. An answer that was read in an earlier round than it is recorded in
	// may have been missed by one, and must not be cached.
	round atomic.Uint64
	start time.Time

	// mutex guards the maps, sweepAt, and each node's plain fields.
	mutex   sync.Mutex
	nodes   map[nodeID]*node
	names   map[place]binding
	sweepAt int
}

// node is a file that the kernel holds.
type node struct {
	// lookups counts the answers that named the file, less those that the kernel has forgotten.
	lookups uint64
	// parent is the directory where it was last seen, which a listing shows as "..".
	parent nodeID
	// told is when the latest of those answers was recorded, by [ledger.now].
	told time.Duration
	// last lets a removed directory or FIFO that is still open answer fstat. An open regular file
	// needs none, since the store keeps it.
	last *sqlfs.Attr
	// target is that of a pinned symbolic link.
	target string
	names  nameNotes
	// onHost is what the kernel was last told of a file that a lower layer supplies.
	onHost *hostVersion
	// mappers counts, for each command of a machine, its handles that could write through a mapping.
	mappers map[*sqlfs.FS]int

	// persons is set while no other writer has had a hand in the content. See [gitGuard].
	persons atomic.Bool
	// hasPages is set while the kernel may hold some of the content.
	hasPages atomic.Bool
	// writtenOnce is set if the latest change was the first through its handle.
	writtenOnce atomic.Bool
	// listed is when a directory was last listed. doubtful marks a cached listing that may be old.
	listed   atomic.Int64
	doubtful atomic.Bool
	// expiring is set while a listing is due to be dropped. See [fileSystem.expireListing].
	expiring atomic.Bool
	// attached marks a directory that has shown an unstored entry.
	attached atomic.Bool
}

// place is a name in a directory.
type place struct {
	dir  nodeID
	name string
}

// binding is what the kernel was told about a place. The node is 0 for an absent name.
type binding struct {
	node       nodeID
	generation uint32
	told       time.Duration
}

func (l *ledger) init() {
	l.start = time.Now().Add(-storedTimeout) // so that a zero time is long ago
	l.nodes = map[nodeID]*node{fuse.FUSE_ROOT_ID: {lookups: 1, parent: fuse.FUSE_ROOT_ID}}
	l.names = map[place]binding{}
}

func (l *ledger) now() time.Duration { return time.Since(l.start) }

// record notes that a place is about to be shown to hold a file, or nothing if id is 0. It reports
// whether the answer, read in the given round, may be cached.
func (l *ledger) record(at place, id nodeID, attr *sqlfs.Attr, round uint64) bool {
	now := l.now()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if id != 0 {
		known := l.nodes[id]
		if known == nil {
			known = &node{}
			l.nodes[id] = known
		}
		known.lookups++
		known.noteName(at)
		known.parent, known.told = at.dir, now
		known.keep(attr)
	}
	if l.round.Load() != round {
		return false
	}
	l.names[at] = binding{node: id, generation: attr.Generation, told: now}
	if len(l.names) > l.sweepAt {
		l.sweep(now)
	}
	return true
}

// keep sets last. The caller holds the ledger's mutex.
func (n *node) keep(attr *sqlfs.Attr) {
	if !attr.Mode.IsRegular() {
		n.last = new(*attr)
	}
}

// sweep drops the names that the kernel can no longer trust. It runs each time their number doubles.
func (l *ledger) sweep(now time.Duration) {
	maps.DeleteFunc(l.names, func(at place, bound binding) bool {
		if bound.node == 0 {
			return now-bound.told > absentTimeout+flightTime || l.nodes[at.dir] == nil
		}
		return l.nodes[bound.node] == nil
	})
	l.sweepAt = 2*len(l.names) + 1024
}

func (l *ledger) forget(id nodeID, lookups uint64) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if known := l.nodes[id]; known != nil && id != fuse.FUSE_ROOT_ID {
		if known.lookups -= min(lookups, known.lookups); known.lookups == 0 {
			delete(l.nodes, id)
		}
	}
}

// remove notes that the kernel has removed a name, and trusts nothing about it.
func (l *ledger) remove(at place) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.names, at)
}

// unbind notes that the kernel has dropped a name, unless it has been told of it again since.
func (l *ledger) unbind(at place, dropped binding) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.names[at] == dropped {
		delete(l.names, at)
	}
}

// move follows a rename, after which the kernel trusts the new name as it did the old.
func (l *ledger) move(from, to place, exchange bool) {
	now := l.now()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	rebind := func(at place, bound binding) {
		if known := l.nodes[bound.node]; known != nil {
			known.noteName(at)
			known.parent = at.dir
		}
		bound.told = now
		l.names[at] = bound
	}
	moved, replaced := l.names[from], l.names[to]
	delete(l.names, from)
	rebind(to, moved)
	if exchange {
		rebind(from, replaced)
	}
}

// find returns the record of a node, or nil if the kernel does not hold it.
func (l *ledger) find(id nodeID) *node {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.nodes[id]
}

// with calls use, under the lock, with the record of a node that the kernel holds.
func (l *ledger) with(id nodeID, use func(known *node)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if known := l.nodes[id]; known != nil {
		use(known)
	}
}

func (l *ledger) binding(at place) binding {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.names[at]
}

func (l *ledger) everything() ([]place, []nodeID) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Collect(maps.Keys(l.names)), slices.Collect(maps.Keys(l.nodes))
}
