package side

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/transfer/internal/base"
)

// filesPerTask lets several goroutines share one large directory.
const filesPerTask = 1024

// MarkQuiet is that of a [Side]. It takes one stat for each node, on all processors, and lists no
// directory. What it cannot look at is left unmarked, for the caller to meet the error.
func (h *Host) MarkQuiet(ctx context.Context, dir *File, node *base.Node, slot base.Slot) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var scan func(name string, node *base.Node)
	scan = func(name string, node *base.Node) {
		for children := range slices.Chunk(node.Children, filesPerTask) {
			if ctx.Err() != nil {
				return
			}
			group.Go(func() error {
				markHostFiles(name, children, slot)
				return nil
			})
		}
		for _, child := range node.Children {
			if child.IsDir() {
				scan(Join(name, child.Name), child)
			}
		}
	}
	scan(dir.Path, node)
	_ = group.Wait() // no task fails
	spreadNoise(node)
	return ctx.Err()
}

func markHostFiles(dir string, nodes []*base.Node, slot base.Slot) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer func() { _ = unix.Close(fd) }() // it was opened for reading
	var stat unix.Stat_t
	for _, node := range nodes {
		if unix.Fstatat(fd, node.Name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil {
			node.Quiet = isUnchanged(node, slot, hostStamp(&stat))
		}
	}
}

// isUnchanged reports whether a file that has that stamp is as its node says. For a directory that
// covers its names, and not what they lead to.
func isUnchanged(node *base.Node, slot base.Slot, stamp base.Stamp) bool {
	if node.IsDir() {
		return node.HasSameNames(slot, stamp)
	}
	return node.IsFile() && node.Stamps[slot].Matches(stamp)
}

// spreadNoise takes Quiet from each directory that has a node without it below.
func spreadNoise(dir *base.Node) {
	for _, child := range dir.Children {
		if child.IsDir() {
			spreadNoise(child)
		}
		dir.Quiet = dir.Quiet && child.Quiet
	}
}
