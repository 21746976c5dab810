package archive

import (
	"archive/tar"
	"bufio"
	"cmp"
	"io"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/shellbackend/internal/codec"
	"github.com/computerfs/computerfs/shellbackend/internal/draft"
	"github.com/computerfs/computerfs/sqlfs"
)

// revise writes a new archive from the old one, which stays as it was if that fails.
func (t *tarRun) revise() error {
	if t.archive == "-" {
		return misuse("Options '-Aru' are incompatible with '-f -'")
	}
	if t.format != codec.Plain {
		return misuse("Cannot update compressed archives")
	}
	old, err := t.env.FS.OpenFile(t.archive, syscall.O_RDONLY|syscall.O_CREAT, 0o666)
	if err != nil {
		return t.cannotOpen(err)
	}
	defer old.Close()
	attr, err := old.Stat()
	if err != nil {
		return err
	}
	revised, err := draft.Create(t.env.FS, t.archive, 0o666)
	if err != nil {
		return t.cannotOpen(err)
	}
	defer revised.Discard()
	fresh, err := revised.Stat()
	t.own = []sqlfs.Ino{attr.Ino, fresh.Ino}
	if err != nil {
		return err
	}
	if err := t.write(revised, func() error { return t.carryOver(old, attr.Size) }); err != nil {
		return err
	}
	if err := revised.Keep(sqlfs.AttrChange{Perm: new(attr.Mode.Perm())}); err != nil {
		return t.writeFailure(err)
	}
	t.removeAdded()
	return nil
}

func (t *tarRun) carryOver(old io.Reader, size int64) error {
	buffered := bufio.NewReaderSize(old, chunkSize)
	if format, _ := codec.Detect(buffered); format != codec.Plain {
		return fatalf("Cannot update compressed archives")
	}
	t.stored = map[string]time.Time{}
	if size > 0 {
		err := t.eachMember(buffered, func(header *tar.Header, content io.Reader) error {
			if t.operation == 'D' && len(t.operands) > 0 && t.selecting(header.Name) != nil {
				return nil
			}
			if t.operation == 'u' {
				t.stored[header.Name] = header.ModTime
			}
			return t.copyMember(header, content)
		})
		if err != nil || t.failed {
			return cmp.Or(err, fatalf("%s: Left as it was", t.archive))
		}
	}
	if t.operation == 'D' {
		t.reportMissing()
		return nil
	}
	return t.addOperands()
}
