package archive

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"sync"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/sqlfs"
)

// draft is a file being written. Unless it is kept, it leaves no trace, and what had its name stays.
type draft struct {
	*sqlfs.File
	env *command.Env
	// name is where it belongs, and is its own name if that was free.
	name string
	kept bool
}

// newDraft never writes through a link: it replaces one. The caller defers discard.
func newDraft(env *command.Env, name string, perm sqlfs.Mode) (*draft, error) {
	file, err := env.FS.OpenFile(name, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, perm)
	if errors.Is(err, fs.ErrExist) {
		dir, _ := path.Split(name)
		file, err = env.FS.CreateTemp(dir+".", ".draft*", perm)
	}
	return &draft{File: file, env: env, name: name}, err
}

func (d *draft) keep(change sqlfs.AttrChange) error {
	if err := errors.Join(d.Setattr(change), d.Close()); err != nil {
		return err
	}
	if d.Name() != d.name {
		if err := d.env.FS.Rename(d.Name(), d.name); err != nil {
			return err
		}
	}
	d.kept = true
	return nil
}

func (d *draft) discard() {
	if !d.kept {
		// The failure that led here is the one to report. This must work after an interrupt too.
		_ = d.Close()
		_ = d.env.FS.WithContext(context.WithoutCancel(d.env.Context)).Unlink(d.Name())
	}
}

// chunkSize is the store's, in which it is quickest to write.
const chunkSize = 64 << 10

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// readError marks a failure of the source of a copy, such as a damaged stream.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

// copyContent is io.Copy in whole chunks, which notices an interrupt even while it discards.
func copyContent(env *command.Env, to io.Writer, from io.Reader) (copied int64, err error) {
	chunk := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(chunk)
	for {
		env.CheckInterrupt()
		filled, failure := 0, error(nil)
		for failure == nil && filled < len(chunk) {
			n, err := from.Read(chunk[filled:])
			filled, failure = filled+n, err
		}
		if _, err := to.Write(chunk[:filled]); err != nil {
			return copied, err
		}
		if copied += int64(filled); errors.Is(failure, io.EOF) {
			return copied, nil
		} else if failure != nil {
			return copied, readError{failure}
		}
	}
}

// counter counts the bytes that pass to a stream.
type counter struct {
	io.Writer
	count int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(p)
	c.count += int64(n)
	return n, err
}
