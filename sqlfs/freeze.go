package sqlfs

import (
	"io"
	"syscall"
)

// frozenTail is how many of a file's last blocks Freeze copies. Appending replaces the last chunk,
// and a short file is then safe from any writer.
const frozenTail = 16

var errVersionGone = &Failure{syscall.ESTALE, "the file changed while it was being read; read it again"}

// Freeze returns a reader of the content as it is now, whatever is written later. The reader works
// while the file is open. It stores nothing and holds up no writer, so a read fails with ESTALE
// if it needs a part that has since been overwritten, and that history does not keep.
func (f *File) Freeze() (*io.SectionReader, error) {
	switch {
	case f.closed.Load() || !f.readable():
		return nil, f.fail("read", syscall.EBADF)
	case f.mode.IsDir():
		return nil, f.fail("read", syscall.EISDIR)
	case f.stream != nil:
		return nil, f.fail("read", syscall.ESPIPE)
	case f.content != nil || f.view.snapshot != 0:
		return f.freezeUnchanging()
	}
	frozen := &frozenFile{file: f, chunks: map[int64]frozenChunk{}, copies: map[int64][]byte{}}
	// A scan commits the open batch first, so no block is in memory alone.
	err := f.view.store.scan(f.view.ctx, func(t *transaction) error {
		node, err := t.inode(f.ino)
		if err == nil {
			frozen.note(t, node)
		}
		return err
	})
	if err != nil {
		return nil, f.fail("read", err)
	}
	return io.NewSectionReader(frozen, 0, frozen.size), nil
}

// freezeUnchanging is Freeze for a file of a snapshot or of a source, which is one version already.
func (f *File) freezeUnchanging() (*io.SectionReader, error) {
	attr, err := f.Stat()
	if err != nil {
		return nil, err
	}
	// A source may have opened a later version than the one whose size it gave.
	if count, _ := f.ReadAt(make([]byte, 1), attr.Size); count > 0 {
		return nil, f.fail("read", errVersionGone)
	}
	return io.NewSectionReader(f, 0, attr.Size), nil
}

// frozenFile is a stored file's content at one moment. A block in neither map is a hole.
type frozenFile struct {
	file   *File
	size   int64
	chunks map[int64]frozenChunk // by position
	copies map[int64][]byte      // by position, and used before chunks
}

// frozenChunk has the checksum because a deleted chunk's id may be given to another.
type frozenChunk struct{ id, checksum int64 }

func (t *transaction) chunkChecksum(id int64) int64 {
	return t.number("SELECT checksum FROM chunks WHERE id = ?", id)
}

func (f *frozenFile) note(t *transaction, node *inode) {
	f.size = node.size
	end := blockCount(node.size)
	tail := max(0, end-frozenTail)
	for found := range t.extents(node, 0, tail) {
		f.chunks[found.position] = frozenChunk{found.chunk, t.chunkChecksum(found.chunk)}
	}
	if node.dataIn(0, tail) {
		f.copyBlock(t, node, node.dataAt/chunkSize)
	}
	for position := tail; position < end; position++ {
		f.copyBlock(t, node, position)
	}
}

func (f *frozenFile) copyBlock(t *transaction, node *inode, position int64) {
	data := make([]byte, node.blockLength(position))
	t.readAt(node, data, position*chunkSize)
	f.copies[position] = data
}

// ReadAt relies on its io.SectionReader to keep within the size.
func (f *frozenFile) ReadAt(p []byte, offset int64) (count int, err error) {
	if f.file.closed.Load() {
		return 0, f.file.fail("read", syscall.EBADF)
	}
	buffer := blockBuffers.Get().(*[chunkSize]byte)
	defer blockBuffers.Put(buffer)
	err = f.file.view.Batched().read(func(t *transaction) error {
		for count = 0; count < len(p); {
			at := offset + int64(count)
			data, err := f.block(t, at/chunkSize, buffer[:])
			if err != nil {
				return err
			}
			start := int(at % chunkSize)
			part := p[count:min(len(p), count+chunkSize-start)]
			filled := copy(part, data[min(start, len(data)):])
			clear(part[filled:])
			count += len(part)
		}
		return nil
	})
	return count, f.file.fail("read", err)
}

// block returns a block, perhaps in buffer. Zeros follow a short one.
func (f *frozenFile) block(t *transaction, position int64, buffer []byte) ([]byte, error) {
	if data, copied := f.copies[position]; copied {
		return data, nil
	}
	chunk, stored := f.chunks[position]
	if !stored {
		return nil, nil
	}
	if t.chunkChecksum(chunk.id) != chunk.checksum {
		return nil, errVersionGone
	}
	return buffer[:t.readChunk(chunk.id, buffer)], nil
}
