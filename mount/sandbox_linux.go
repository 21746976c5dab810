package mount

import (
	"errors"
	"strings"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/host/fusedevice"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// ServeSandbox serves the whole of a view as a machine's root, and returns the mount's own view too.
//
// viewOf gives the view that a thread's changes are made through, which must have come from ActFor, or
// nil for the mount's own. An open file keeps the view that opened it, which covers mapped writes.
//
// Closing a file makes no commit. The machine dies with this process, so nobody can have counted on a
// close until something leaves the machine, and the caller flushes before that.
func (internals) ServeSandbox(view *sqlfs.FS, sandbox wiring.Sandbox, viewOf func(thread uint32) *sqlfs.FS,
) (server *Server, watched *sqlfs.FS, err error) {
	files, err := newFileSystem(view, "/", owner{uid: sandbox.User, gid: sandbox.User, ownsAll: true})
	if err != nil {
		return nil, nil, errors.Join(err, syscall.Close(sandbox.Device))
	}
	files.mayReadLinks = sandbox.Isolated
	files.viewOf = viewOf
	files.locks.procDir = sandbox.ProcDir
	files.onChange = sandbox.OnChange
	files.commitsLater = true
	files.fixed = fixedNames{map[place]*fixedNode{}, map[nodeID]*fixedNode{}, map[nodeID][]sqlfs.Entry{}}
	for _, name := range sandbox.Fixed {
		files.addFixed(name)
	}
	connection, err := fusedevice.NewConnection(sandbox.Device, files, protocolOptions(), files.locks.procDir)
	if err != nil {
		return nil, nil, errors.Join(err, files.close())
	}
	server = serve(files, connection, sandbox.Dir, func() error { return nil })
	return server, files.view, nil
}

// addFixed also adds the directories on the way that the workspace lacks.
func (f *fileSystem) addFixed(name wiring.FixedName) {
	parts := strings.Split(strings.TrimPrefix(name.Path, "/"), "/")
	dir := nodeID(fuse.FUSE_ROOT_ID)
	for _, part := range parts[:len(parts)-1] {
		dir = f.dirOnTheWay(place{dir, part})
	}
	mode := sqlfs.TypeRegular | 0o444
	if name.IsDir {
		mode = sqlfs.TypeDir | 0o555
	} else if name.Target != "" {
		mode = sqlfs.TypeSymlink | 0o777
	}
	f.fix(place{dir, parts[len(parts)-1]}, mode, name.Target)
}

func (f *fileSystem) dirOnTheWay(at place) nodeID {
	if f.fixed.byPlace[at] == nil && !isFixed(at.dir) {
		stored, err := lowlevel.FS.Inodes(f.view).Lookup(f.ino(at.dir), at.name)
		if err == nil && stored.Mode.IsDir() {
			return f.node(stored.Ino)
		}
	}
	return f.fix(at, sqlfs.TypeDir|0o555, "")
}

func (f *fileSystem) fix(at place, mode sqlfs.Mode, target string) nodeID {
	if known := f.fixed.byPlace[at]; known != nil {
		return nodeID(known.attr.Ino)
	}
	id, now := nodeID(firstFixedID+len(f.fixed.byID)), time.Now()
	fixed := &fixedNode{target: target, attr: sqlfs.Attr{
		Ino: sqlfs.Ino(id), Mode: mode, Links: 1, Size: int64(len(target)), Atime: now, Mtime: now, Ctime: now,
	}}
	f.fixed.byPlace[at], f.fixed.byID[id] = fixed, fixed
	f.fixed.listings[at.dir] = append(f.fixed.listings[at.dir], sqlfs.Entry{Name: at.name, Attr: fixed.attr})
	return id
}
