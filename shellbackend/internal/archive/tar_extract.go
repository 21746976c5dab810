package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"path"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// clashRule says what to do about a file that has a member's name.
type clashRule int

const (
	replaceExisting clashRule = iota
	refuseExisting
	skipExisting
	skipNewer
)

// tarExtraction holds what only matters when members are read.
type tarExtraction struct {
	strip                    int
	clash                    clashRule
	toOutput, unanchored     bool
	touch, masked, sameOwner bool
	// topLevel is the directory of --one-top-level, or "" to name it after the archive.
	topLevel     *string
	destinations map[string]*destination
}

func climbs(name string) bool { return strings.Contains("/"+name+"/", "/../") }

// placeOf returns the relative name to extract a member to, or "" if there is none.
func (t *tarRun) placeOf(member, kind string) (string, error) {
	name := t.relative(member, kind)
	if climbs(member) && kind == "member names" {
		t.complain("%s: Member name contains '..'", member)
		return "", nil
	}
	for i := 0; i < t.strip && name != ""; i++ {
		_, name, _ = strings.Cut(name, "/")
		name = strings.TrimLeft(name, "/")
	}
	if name = strings.TrimRight(name, "/"); name == "" {
		return "", nil
	}
	name, err := t.renamed(name)
	if t.topLevel == nil || name == "" || err != nil {
		return name, err
	}
	return t.underTopLevel(name)
}

func (t *tarRun) underTopLevel(name string) (string, error) {
	top := *t.topLevel
	if top == "" {
		base := path.Base(t.archive)
		if top = strings.TrimSuffix(strings.TrimSuffix(base, path.Ext(base)), ".tar"); top == base {
			return "", fatalf("Cannot deduce top-level directory name; please set it explicitly with --one-top-level=DIR")
		}
	}
	if top = path.Clean(top); strings.HasPrefix(path.Clean(name)+"/", top+"/") {
		return name, nil
	}
	return path.Join(top, name), nil
}

func (t *tarRun) extract(dir, name string, header *tar.Header, content io.Reader) (err error) {
	to := t.destinations[dir]
	if to == nil {
		if to, err = newDestination(t.env, dir); err != nil {
			return fatalf("%s: Cannot open: %w", dir, err)
		}
		t.destinations[dir] = to
	}
	if t.clash != replaceExisting {
		if attr, exists := to.existing(name); exists && t.keeps(attr, name, header) {
			return nil
		}
	}
	err = t.restore(to, name, header, content)
	if _, damaged := errors.AsType[readError](err); damaged {
		return t.readFailure(err)
	} else if isFull(err) {
		return fatalf("%s: Cannot write: %w", name, err)
	} else if err != nil {
		t.complain("%s: Cannot %s: %w", name, action(header), err)
	}
	return nil
}

// keeps reports whether a file that exists is to stay, and says why if GNU tar does.
func (t *tarRun) keeps(attr sqlfs.Attr, name string, header *tar.Header) bool {
	switch {
	case attr.Mode.IsDir() && header.Typeflag == tar.TypeDir, t.clash == skipExisting:
	case t.clash == refuseExisting:
		t.complain("%s: Cannot %s: %w", name, action(header), syscall.EEXIST)
	case attr.Mtime.Before(header.ModTime):
		return false
	default:
		t.env.Warnf("Current ‘%s’ is newer or same age", name)
	}
	return true
}

func action(header *tar.Header) string {
	switch header.Typeflag {
	case tar.TypeDir:
		return "mkdir"
	case tar.TypeSymlink:
		return "create symlink to ‘" + header.Linkname + "’"
	case tar.TypeLink:
		return "hard link to ‘" + header.Linkname + "’"
	}
	return "open"
}

func (t *tarRun) restore(to *destination, name string, header *tar.Header, content io.Reader) error {
	mode := modeOf(header)
	if t.masked {
		mode &^= t.env.FS.Umask() | 0o7000
	}
	change := sqlfs.AttrChange{Perm: new(mode.Perm())}
	if !t.touch {
		change.Mtime = &header.ModTime
	}
	if t.sameOwner {
		change.UID, change.GID = new(uint32(header.Uid)), new(uint32(header.Gid))
	}
	switch {
	case header.Typeflag == tar.TypeLink:
		other, err := t.placeOf(header.Linkname, "hard link targets")
		if err != nil {
			return err
		}
		return to.makeLink(name, other)
	case mode.IsRegular():
		return to.writeFile(name, content, change)
	case mode.IsDir():
		_, err := to.makeDirectory(name, change)
		return err
	case mode.IsSymlink():
		return to.makeSymlink(name, header.Linkname, change)
	}
	return to.make(name, func(place string) error {
		if err := t.env.FS.Mknod(place, mode, uint32(header.Devmajor<<8|header.Devminor)); err != nil {
			return err
		}
		return t.env.FS.Lsetattr(place, change)
	})
}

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
