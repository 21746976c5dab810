package mount

import (
	"errors"
	"io"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// The modes of fallocate, as FUSE carries them.
const (
	allocateKeepSize  = 1
	allocatePunchHole = 2
)

// maxCopy keeps a copy's length within the 32 bits of its answer, and on a chunk's edge.
const maxCopy = 1 << 30

func (f *fileSystem) Read(_ <-chan struct{}, in *fuse.ReadIn, buffer []byte) (fuse.ReadResult, fuse.Status) {
	opened := f.handles.find(in.Fh)
	opened.node.hasPages.Store(true)
	if opened.judged != nil {
		rest := opened.judged[min(in.Offset, uint64(len(opened.judged))):]
		return fuse.ReadResultData(buffer[:copy(buffer[:in.Size], rest)]), fuse.OK
	}
	n, err := opened.file.ReadAt(buffer[:in.Size], int64(in.Offset))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, status(err)
	}
	return fuse.ReadResultData(buffer[:n]), fuse.OK
}

func (f *fileSystem) Write(_ <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	opened := f.handles.find(in.Fh)
	if in.WriteFlags&fuse.WRITE_KILL_SUIDGID != 0 {
		if err := f.clearSetID(in.NodeId, opened.file); err != nil {
			return 0, status(err)
		}
	}
	// Pages of a mapping are written through any handle of the file.
	direct := opened.direct && in.WriteFlags&fuse.WRITE_CACHE == 0
	var n int
	var err error
	switch {
	case in.WriteFlags&fuse.WRITE_CACHE != 0 && f.hasSeveralMappers(opened):
		n, err = f.writeAsNobody(in, data)
	case direct && writeAppends(in):
		n, err = opened.file.Append(data)
	case direct:
		n, err = lowlevel.FS.WriteOn(opened.file, data, int64(in.Offset))
	default:
		n, err = opened.file.WriteAt(data, int64(in.Offset))
	}
	if n == 0 {
		return 0, status(err)
	}
	if !direct {
		opened.node.hasPages.Store(true)
	} else if opened.node.hasPages.Swap(false) {
		// The kernel does not know where an append landed, and older ones keep their pages regardless.
		f.dropPages(in.NodeId)
	}
	return uint32(n), status(f.noteWrite(opened))
}

func (f *fileSystem) Lseek(_ <-chan struct{}, in *fuse.LseekIn, out *fuse.LseekOut) fuse.Status {
	offset, err := f.handles.find(in.Fh).file.Seek(int64(in.Offset), int(in.Whence))
	out.Offset = uint64(offset)
	return status(err)
}

func (f *fileSystem) Fallocate(_ <-chan struct{}, in *fuse.FallocateIn) fuse.Status {
	opened := f.handles.find(in.Fh)
	var err error
	switch in.Mode {
	case 0, allocateKeepSize:
		err = opened.file.Allocate(int64(in.Offset), int64(in.Length), in.Mode == allocateKeepSize)
	case allocatePunchHole | allocateKeepSize:
		err = opened.file.PunchHole(int64(in.Offset), int64(in.Length))
	default:
		return fuse.ENOTSUP
	}
	if err != nil {
		return status(err)
	}
	return status(f.noteWrite(opened))
}

func (f *fileSystem) CopyFileRange(_ <-chan struct{}, in *fuse.CopyFileRangeIn) (uint32, fuse.Status) {
	source, target := f.handles.find(in.FhIn), f.handles.find(in.FhOut)
	if source.judged != nil {
		return 0, fuse.EXDEV // the kernel falls back on reads
	}
	n, err := target.file.CopyRange(source.file, int64(in.OffIn), int64(in.OffOut), int64(min(in.Len, maxCopy)))
	if n == 0 && errors.Is(err, sqlfs.ErrRewound) {
		return 0, fuse.EXDEV // the kernel falls back on plain writes, which can go at the end
	}
	if n == 0 {
		return 0, status(err)
	}
	return uint32(n), status(f.noteWrite(target))
}
