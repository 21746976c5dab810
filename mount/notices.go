package mount

import (
	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// The kernel raises inotify's events only for what is done through its own mount, so a dev server
// would never see an edit by a tool, or an undo. A machine therefore touches each such path itself,
// with a time that the mount knows and does not store.

// maxNotices bounds the work after a change so large that its paths are not known.
const maxNotices = 20_000

// announce passes on the paths that other writers have changed, once the kernel has forgotten them.
func (f *fileSystem) announce(stale wiring.Stale, nodes []nodeID) {
	if f.onChange == nil {
		return
	}
	f.onChange(func() []string {
		if stale.All {
			stale.Inodes = nodes[:min(len(nodes), maxNotices)]
		}
		paths, _ := lowlevel.FS.PathsOf(f.view, stale) // if the store cannot be read, nor can the files
		return paths
	})
}

func (f *fileSystem) isNotice(in *fuse.SetAttrIn) bool {
	mtime, setsMtime := in.GetMTime()
	return f.onChange != nil && setsMtime && mtime.UnixNano() == wiring.NoticeTime
}
