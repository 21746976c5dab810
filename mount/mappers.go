package mount

import (
	"errors"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// The kernel writes a mapped page back through any handle that has mapped the file, and names no
// process. So when two commands of a machine could have, the write is credited to neither: undoing
// one must never take back the other's data.

func (f *fileSystem) countMapper(opened *handle, change int) {
	f.ledger.mutex.Lock()
	defer f.ledger.mutex.Unlock()
	known := opened.node
	if known.mappers == nil {
		known.mappers = map[*sqlfs.FS]int{}
	}
	known.mappers[opened.mapper] += change
	if known.mappers[opened.mapper] == 0 {
		delete(known.mappers, opened.mapper)
	}
	if len(known.mappers) == 0 {
		known.mappers = nil
	}
}

func (f *fileSystem) hasSeveralMappers(opened *handle) bool {
	f.ledger.mutex.Lock()
	defer f.ledger.mutex.Unlock()
	return len(opened.node.mappers) > 1
}

func (f *fileSystem) writeAsNobody(in *fuse.WriteIn, data []byte) (int, error) {
	file, err := lowlevel.FS.Inodes(f.view).Open(f.ino(in.NodeId), syscall.O_WRONLY)
	if err != nil {
		return 0, err
	}
	count, err := file.WriteAt(data, int64(in.Offset))
	return count, errors.Join(err, file.Close())
}
