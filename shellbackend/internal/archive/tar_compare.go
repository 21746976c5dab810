package archive

import (
	"archive/tar"
	"bytes"
	"io"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

// compare prints how a file differs from a member.
func (t *tarRun) compare(name string, header *tar.Header, content io.Reader) error {
	attr, err := t.env.FS.Lstat(name)
	differs := func(different bool, words string) bool {
		if different {
			t.env.Stdout.Line(header.Name + ": " + words)
			t.env.Status = 1
		}
		return different
	}
	mode := modeOf(header)
	switch {
	case err != nil:
		t.env.Warnf("%s: Warning: Cannot stat: %s", name, wording.Reason(err))
		t.env.Status = 1
	case header.Typeflag == tar.TypeLink || differs(attr.Mode.Type() != mode.Type(), "File type differs"):
	case mode.IsSymlink():
		target, _ := t.env.FS.Readlink(name)
		differs(target != header.Linkname, "Symlink differs")
	default:
		differs(attr.Mode != mode, "Mode differs")
		differs(mode.IsRegular() && attr.Mtime.Unix() != header.ModTime.Unix(), "Mod time differs")
		if mode.IsRegular() && !differs(attr.Size != header.Size, "Size differs") {
			same, err := t.holds(name, content)
			differs(!same && err == nil, "Contents differ")
			return t.readFailure(err)
		}
	}
	return nil
}

// holds reports whether a file starts with the content.
func (t *tarRun) holds(name string, content io.Reader) (bool, error) {
	file, err := t.env.FS.Open(name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	check := &comparison{file: file, same: true}
	_, err = copyContent(t.env, check, content)
	return check.same, err
}

// comparison compares what is written to it with a file.
type comparison struct {
	file   io.Reader
	buffer []byte
	same   bool
}

func (c *comparison) Write(p []byte) (int, error) {
	c.buffer = append(c.buffer[:0], p...)
	_, err := io.ReadFull(c.file, c.buffer)
	c.same = c.same && bytes.Equal(p, c.buffer)
	return len(p), err
}
