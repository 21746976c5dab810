package transfer

import (
	"archive/tar"
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// ExportTar writes what a first [Export] would, as a tar stream whose top is "./". It records no base.
func ExportTar(ctx context.Context, files *sqlfs.FS, source string, to io.Writer, options Options) (Report, error) {
	j := newJob(ctx, files, repository.Export, options)
	top, err := j.giveFrom(source)
	if err != nil {
		return Report{}, err
	}
	j.writer, j.targetTop = side.NewTar(to), "/"
	if !top.IsDir() {
		j.targetTop += top.Name()
	}
	j.guard = newGuard(j, nil)
	report, err := j.run(top, nil)
	report.Target = "-"
	return report, err
}

// ImportTar is a first [Import] of the tree in a tar stream, into the directory target. It records no
// base. It unpacks the stream into a temporary workspace, so that it can name every conflict before it
// writes, and so that no link in the stream leads anywhere.
func ImportTar(ctx context.Context, files *sqlfs.FS, from io.Reader, target string, options Options) (Report, error) {
	usage, err := files.Usage()
	if err != nil {
		return Report{}, err
	}
	dir, remove, err := side.PrivateDir()
	if err != nil {
		return Report{}, err
	}
	defer remove()
	store, err := sqlfs.Open(filepath.Join(dir, "unpacked.db"), sqlfs.Options{Create: true})
	if err != nil {
		return Report{}, err
	}
	defer store.Close()
	unpacked := unpacker{
		ctx: ctx, to: side.NewWorkspace(ctx, store.FS()),
		maxPaths: options.MaxPaths, maxSparse: max(usage.Quota, minSparseLimit),
	}
	if err := cmp.Or(store.SetQuota(usage.Quota), unpacked.unpack(from)); err != nil {
		return Report{}, err
	}
	j := newJob(ctx, files, repository.Import, options)
	j.source, j.sourceTop = unpacked.to, unpackedTop
	source, err := mustStat(j.source, unpackedTop)
	if err != nil {
		return Report{}, err
	}
	existing, err := j.receiveAt(target, source)
	if err != nil {
		return Report{}, err
	}
	return j.run(source, existing)
}

const unpackedTop = "/workspace"

// minSparseLimit is how large an archive's sparse files may be in all, unless the quota is more. Package
// tar gives each hole as zeros, so a few bytes of archive could otherwise take days to read.
const minSparseLimit = 100_000_000_000

// unpacker writes the members of a tar stream into an empty workspace.
type unpacker struct {
	ctx context.Context
	to  *side.Workspace
	// files counts the members so far that are not directories.
	files, maxPaths int
	// sparse is the size of the sparse files so far.
	sparse, maxSparse int64
	// dirs holds the directories that are there, with the attributes that a member gave them, if any.
	dirs map[string]*side.File
}

func (u *unpacker) unpack(from io.Reader) error {
	u.dirs = map[string]*side.File{unpackedTop: nil}
	buffered := bufio.NewReaderSize(from, 1<<20)
	if _, err := buffered.Peek(1); errors.Is(err, io.EOF) {
		return badArchive(syscall.EINVAL, "the input is empty, so it is not a tar archive")
	}
	archive := tar.NewReader(unended{buffered})
	for {
		member, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return badArchive(syscall.EINVAL, "the input is not a whole, uncompressed tar archive: %v", err)
		}
		err = u.add(member, stoppable{u.ctx, archive})
		if u.ctx.Err() != nil {
			return context.Cause(u.ctx)
		}
		if err != nil {
			code := syscall.EINVAL
			if errors.Is(err, syscall.ENOSPC) {
				code = syscall.ENOSPC
			}
			return badArchive(code, "%.300s in the archive: %s", wording.Quote(member.Name), wording.Reason(err))
		}
		if member.Typeflag != tar.TypeDir {
			u.files++
		}
		if err := checkPathCount(u.files+len(u.dirs), u.maxPaths); err != nil {
			return err
		}
	}
	// The writer may fail if its padding is not read.
	if _, err := buffered.WriteTo(io.Discard); err != nil {
		return err
	}
	for _, dir := range u.dirs {
		if dir != nil {
			if err := u.to.SetAttributes(dir); err != nil {
				return err
			}
		}
	}
	return u.to.FS.Flush()
}

func badArchive(code syscall.Errno, format string, args ...any) error {
	return &sqlfs.Failure{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// unended makes the end of a stream an error. An archive marks its own end, and package tar takes one
// that is cut short between two members for whole.
type unended struct{ io.Reader }

func (r unended) Read(data []byte) (int, error) {
	count, err := r.Reader.Read(data)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return count, err
}

// stoppable ends with a context. Nothing else would look at that while a hole is read.
type stoppable struct {
	ctx context.Context
	io.Reader
}

func (r stoppable) Read(data []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(data)
}

// countSparse refuses a sparse file that is past the limit.
func (u *unpacker) countSparse(member *tar.Header) error {
	isSparse := member.Typeflag == tar.TypeGNUSparse
	for key := range member.PAXRecords {
		isSparse = isSparse || strings.HasPrefix(key, "GNU.sparse.")
	}
	if !isSparse {
		return nil
	}
	if member.Size > u.maxSparse-u.sparse {
		return fmt.Errorf("the sparse files exceed the limit of %d bytes in all", u.maxSparse)
	}
	u.sparse += member.Size
	return nil
}

// place returns a member's path, having made the directories above it.
func (u *unpacker) place(name string) (string, error) {
	if slices.Contains(strings.Split(name, "/"), "..") {
		return "", errors.New("its path points outside the target directory")
	}
	name = path.Join(unpackedTop, name)
	if name == unpackedTop {
		return name, nil
	}
	if len(name) >= sqlfs.MaxPath {
		return "", syscall.ENAMETOOLONG
	}
	return name, u.makeDirectory(path.Dir(name))
}

// makeDirectory fails where a member has put a symlink.
func (u *unpacker) makeDirectory(name string) error {
	if _, made := u.dirs[name]; made {
		return nil
	}
	if err := u.makeDirectory(path.Dir(name)); err != nil {
		return err
	}
	u.dirs[name] = nil
	return u.to.FS.Mkdir(name, 0o755)
}

var memberTypes = map[byte]sqlfs.Mode{
	tar.TypeReg: sqlfs.TypeRegular, tar.TypeGNUSparse: sqlfs.TypeRegular, tar.TypeCont: sqlfs.TypeRegular,
	tar.TypeLink: sqlfs.TypeRegular, tar.TypeSymlink: sqlfs.TypeSymlink, tar.TypeDir: sqlfs.TypeDir,
	tar.TypeFifo: sqlfs.TypeFIFO,
}

func (u *unpacker) add(member *tar.Header, content io.Reader) error {
	if member.Typeflag == tar.TypeXGlobalHeader { // git archive starts with one
		return nil
	}
	kind, known := memberTypes[member.Typeflag]
	if !known {
		return fmt.Errorf("a member of type %q is not supported", member.Typeflag)
	}
	if err := u.countSparse(member); err != nil {
		return err
	}
	name, err := u.place(member.Name)
	if err != nil {
		return err
	}
	mode := kind | sqlfs.Mode(member.Mode).Perm()
	file := &side.File{Path: name, Mode: mode, Atime: member.ModTime, Mtime: member.ModTime}
	switch member.Typeflag {
	case tar.TypeDir:
		err := u.makeDirectory(name)
		u.dirs[name] = file
		return err
	case tar.TypeLink:
		existing, err := u.place(member.Linkname)
		if err != nil {
			return err
		}
		return u.to.Link(existing, file, true)
	case tar.TypeSymlink:
		return u.to.Put(file, side.Content{Data: []byte(member.Linkname)}, true)
	}
	return u.to.Put(file, side.Streamed(content), true)
}
