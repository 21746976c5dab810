package side

import (
	"archive/tar"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/computerfs/computerfs/sqlfs"
)

// Tar is a [Writer] whose tree starts empty, and goes out as a tar stream. Its top is "/".
type Tar struct {
	buffer  *bufio.Writer
	archive *tar.Writer
}

// NewTar starts an archive, which Sync ends.
func NewTar(to io.Writer) *Tar {
	buffer := bufio.NewWriterSize(to, blockSize)
	return &Tar{buffer, tar.NewWriter(buffer)}
}

func memberName(name string) string { return "." + name }

func header(file *File, kind byte) *tar.Header {
	return &tar.Header{
		Typeflag: kind, Name: memberName(file.Path), Mode: int64(file.Mode & 0o777), ModTime: file.Mtime,
		Format: tar.FormatPAX,
	}
}

// Mkdir is that of a [Writer].
func (t *Tar) Mkdir(dir *File) error {
	member := header(dir, tar.TypeDir)
	member.Name = strings.TrimSuffix(member.Name, "/") + "/"
	member.Mode = int64(dir.Mode.Perm())
	return t.archive.WriteHeader(member)
}

// SetAttributes has nothing to do, as Mkdir wrote them.
func (t *Tar) SetAttributes(*File) error { return nil }

// Put is that of a [Writer]. A hole goes out as zeros. What is appended while a file goes out is left out.
func (t *Tar) Put(file *File, content Content, _ bool) error {
	if file.Mode.IsSymlink() {
		member := header(file, tar.TypeSymlink)
		member.Linkname = string(content.Data)
		return t.archive.WriteHeader(member)
	}
	if !file.Mode.IsRegular() {
		return t.archive.WriteHeader(header(file, tar.TypeFifo))
	}
	member := header(file, tar.TypeReg)
	member.Size = file.Size
	if content.Stream == nil {
		member.Size = int64(len(content.Data))
	}
	if err := t.archive.WriteHeader(member); err != nil {
		return err
	}
	var written int64
	write := func(data []byte, offset int64) (int, error) {
		start := min(offset, member.Size)
		for ; written < start; written += min(start-written, blockSize) {
			if _, err := t.archive.Write(zeros[:min(start-written, blockSize)]); err != nil {
				return 0, err
			}
		}
		written += int64(len(data))
		return t.archive.Write(data) // this writes what fits, before it says that the rest does not
	}
	size, err := content.writeTo(write)
	if errors.Is(err, tar.ErrWriteTooLong) {
		return nil
	}
	if err == nil && size < member.Size {
		return fmt.Errorf("%s shrank while it was being archived", member.Name)
	}
	if unread, ok := errors.AsType[ReadError](err); ok { // part of it has gone out, so there is no going on
		return fmt.Errorf("%s: %w", member.Name, unread.Err)
	}
	if err == nil {
		_, err = write(nil, size)
	}
	return err
}

// Link is that of a [Writer].
func (t *Tar) Link(existing string, file *File, _ bool) error {
	member := header(file, tar.TypeLink)
	member.Linkname = memberName(existing)
	return t.archive.WriteHeader(member)
}

// Chmod, Rename and Remove are for files that a tree had before, and an archive has none.

func (t *Tar) Chmod(string, sqlfs.Mode) error { return errors.ErrUnsupported }
func (t *Tar) Rename(_, _ string) error       { return errors.ErrUnsupported }
func (t *Tar) Remove(*File) error             { return errors.ErrUnsupported }

// Sync ends the archive.
func (t *Tar) Sync() error { return cmp.Or(t.archive.Close(), t.buffer.Flush()) }
