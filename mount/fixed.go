package mount

import (
	"slices"
	"strings"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/sqlfs"
)

// fixedNames are the mount points and links of a machine's root, which the workspace does not store.
// They are made before the first request, and never change. The ledger does not know them, so they are
// never taken back from the kernel, which would detach what is mounted on them.
type fixedNames struct {
	byPlace map[place]*fixedNode
	byID    map[nodeID]*fixedNode
	// listings has each directory's entries, in order.
	listings map[nodeID][]sqlfs.Entry
}

type fixedNode struct {
	attr   sqlfs.Attr
	target string
}

const (
	// firstFixedID lies above every stored inode, and below those of attached buckets.
	firstFixedID = 1 << 60
	fixedTimeout = 365 * 24 * time.Hour
)

func isFixed(id nodeID) bool { return id>>60 == firstFixedID>>60 }

func (f *fileSystem) answerFixed(fixed *fixedNode, out *fuse.EntryOut) fuse.Status {
	out.NodeId = uint64(fixed.attr.Ino)
	f.fillAttr(&out.Attr, &fixed.attr)
	out.SetEntryTimeout(fixedTimeout)
	out.SetAttrTimeout(fixedTimeout)
	return fuse.OK
}

// merge adds a directory's fixed entries to a page of its stored ones, those after a name.
func (n *fixedNames) merge(dir nodeID, after string, stored []sqlfs.Entry, isLastPage bool) []sqlfs.Entry {
	fixed := n.listings[dir]
	if fixed == nil {
		return stored
	}
	last := ""
	if len(stored) > 0 {
		last = stored[len(stored)-1].Name
	}
	merged := slices.DeleteFunc(stored, func(entry sqlfs.Entry) bool { return n.byPlace[place{dir, entry.Name}] != nil })
	for _, entry := range fixed {
		if entry.Name > after && (isLastPage || entry.Name <= last) {
			merged = append(merged, entry)
		}
	}
	slices.SortFunc(merged, func(a, b sqlfs.Entry) int { return strings.Compare(a.Name, b.Name) })
	return merged
}
