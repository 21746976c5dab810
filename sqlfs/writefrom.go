package sqlfs

import (
	"bufio"
	"io"
	"syscall"
)

// WriteFileFrom is WriteFile for content of any length. It gathers the content in a file that has
// no name, so if reading fails, or the process is killed, the old content stays and nothing is
// left of the new. A FIFO or a device gives ENXIO.
func (f *FS) WriteFileFrom(name string, content io.Reader, perm Mode) error {
	gathered := &File{view: f.Batched(), name: name, flag: syscall.O_RDWR, mode: TypeRegular}
	defer gathered.Close()
	err := gathered.view.writePath("create", name, followToCreate, func(t *transaction, at place) error {
		if err := at.takesContent(); err != nil {
			return err
		}
		return t.makeUnnamed(at, f.regularNode(perm), gathered)
	})
	if err != nil {
		return err
	}
	// Whole blocks are stored once, however slowly their bytes come.
	blocks := bufio.NewWriterSize(gathered, 16*chunkSize)
	if _, err := blocks.ReadFrom(content); err != nil {
		return err
	}
	if err := blocks.Flush(); err != nil {
		return err
	}
	return f.writePath("write", name, followToCreate, func(t *transaction, at place) error {
		return t.takeContent(at, gathered, perm)
	})
}

// takesContent returns the error for a place where no regular file's content can go.
func (p place) takesContent() error {
	switch {
	case p.slash || p.node != nil && p.node.mode.IsDir():
		return syscall.EISDIR
	case p.node != nil && !p.node.mode.IsRegular():
		return syscall.ENXIO
	}
	return nil
}

// takeContent gives the file at a place the chunks of one that has no name.
func (t *transaction) takeContent(at place, gathered *File, perm Mode) error {
	if err := gathered.written.failure; err != nil {
		return err
	}
	if err := at.takesContent(); err != nil {
		return err
	}
	source, err := t.inode(gathered.ino)
	if err != nil {
		return err
	}
	target, err := t.replaceContent(at, perm, shareCost(source, source.size))
	if err != nil {
		return err
	}
	t.share(target, source, 0, 0, source.size)
	return nil
}
