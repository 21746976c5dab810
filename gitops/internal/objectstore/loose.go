package objectstore

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/sqlfs"
)

func loosePath(dir string, id object.ID) string {
	name := id.String()
	return dir + "/" + name[:2] + "/" + name[2:]
}

func (s *Store) openLoose(id object.ID) (*Reader, bool) {
	for _, dir := range s.dirs() {
		if reader := s.openLooseIn(dir, id); reader != nil {
			return reader, true
		}
	}
	return nil, false
}

// openLooseIn returns nil if the directory has no file for the object.
func (s *Store) openLooseIn(dir string, id object.ID) *Reader {
	file, err := s.fs.Open(loosePath(dir, id))
	if lockfile.IsAbsent(err) {
		return nil
	}
	reader, err := readLooseHeader(fatal.Must(file, err))
	if err != nil {
		_ = file.Close() // it was only read
		fatal.Stopf("loose object %s (stored in %s) is corrupt: %w", id, loosePath(dir, id), err)
	}
	return reader
}

func readLooseHeader(file *sqlfs.File) (*Reader, error) {
	stream, err := inflate(file)
	if err != nil {
		return nil, err
	}
	content := bufio.NewReaderSize(stream, 32)
	header, err := content.ReadSlice(0)
	if err != nil {
		return nil, err
	}
	name, digits, _ := strings.Cut(string(header[:len(header)-1]), " ")
	kind, known := object.ParseType(name)
	size, err := strconv.ParseUint(digits, 10, 63)
	if err != nil || !known {
		return nil, errors.New("malformed header")
	}
	return &Reader{Reader: content, Type: kind, Size: int64(size), close: func() {
		stream.release()
		_ = file.Close() // it was only read
	}}, nil
}

func (s *Store) listLoose(first byte) []object.ID {
	ids, ok := s.listings.get(first)
	if ok {
		return ids
	}
	digits := fmt.Sprintf("%02x", first)
	for _, dir := range s.dirs() {
		for _, entry := range lockfile.List(s.fs, dir+"/"+digits) {
			if id, ok := object.ParseID(digits + entry.Name); ok {
				ids = append(ids, id)
			}
		}
	}
	s.listings.put(first, ids, len(ids)*len(object.ID{}))
	return ids
}

// Write stores an object, unless it is stored already, and returns its name.
func (s *Store) Write(kind object.Type, data []byte) object.ID {
	id := object.Hash(kind, data)
	if !s.Has(id) {
		s.WriteStream(kind, int64(len(data)), bytes.NewReader(data))
	}
	return id
}

// WriteStream is Write for content that is too large to load. It must have the given size.
func (s *Store) WriteStream(kind object.Type, size int64, content io.Reader) (id object.ID) {
	temporary := s.createTemporary(s.dir, "tmp_obj_*")
	defer temporary.discard()
	hasher := object.NewHasher(kind, size)
	buffer := bufio.NewWriterSize(temporary, int(min(size+128, 1<<20)))
	err := deflate(&fastDeflaters, buffer, func(compressor io.Writer) error {
		if _, err := compressor.Write(object.Header(kind, size)); err != nil {
			return err
		}
		return copyContent(io.MultiWriter(hasher, compressor), size, content)
	})
	if err == nil {
		err = buffer.Flush()
	}
	if err != nil {
		fatal.Stopf("unable to write loose object file: %w", err)
	}
	id = hasher.ID()
	temporary.keepAs(loosePath(s.dir, id))
	s.listings.clear()
	return id
}

// HashStream returns the name that WriteStream would give.
func HashStream(kind object.Type, size int64, content io.Reader) object.ID {
	hasher := object.NewHasher(kind, size)
	fatal.Check(copyContent(hasher, size, content))
	return hasher.ID()
}

func copyContent(to io.Writer, size int64, content io.Reader) error {
	copied, err := io.Copy(to, content)
	if err == nil && copied != size {
		return errors.New("the file changed while it was read")
	}
	return err
}

// temporary is a file that gets its name once it is whole.
type temporary struct {
	*sqlfs.File
	// fs ignores interruption, which must not leave the file behind.
	fs   *sqlfs.FS
	name string
}

func (s *Store) createTemporary(dir, pattern string) *temporary {
	file, err := s.fs.CreateTemp(dir, pattern, 0o444)
	if errors.Is(err, fs.ErrNotExist) && s.fs.Mkdir(dir, 0o777) == nil {
		file, err = s.fs.CreateTemp(dir, pattern, 0o444)
	}
	if err != nil {
		fatal.Stopf("unable to create temporary file: %w", err)
	}
	return &temporary{File: file, fs: s.fs.WithContext(context.Background()), name: file.Name()}
}

func (t *temporary) keepAs(name string) {
	fatal.Check(t.Close())
	err := t.fs.Rename(t.name, name)
	if errors.Is(err, fs.ErrNotExist) {
		fatal.Check(t.fs.MkdirAll(path.Dir(name), 0o777))
		err = t.fs.Rename(t.name, name)
	}
	fatal.Check(err)
	t.name = ""
}

// discard removes the file unless it was kept.
func (t *temporary) discard() {
	if t.name != "" {
		// The command is failing already.
		_ = t.Close()
		_ = t.fs.Unlink(t.name)
		t.name = ""
	}
}
