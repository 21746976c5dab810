package archive

import (
	"archive/tar"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// tarExtraction holds what only matters when members are read.
type tarExtraction struct {
	strip                           int
	clash                           clashRule
	toOutput                        bool
	keepDirectoryLinks, unlinkTrees bool
	occurrence                      int
	// startAt is nil once the member of -K has been reached.
	startAt                  *namePattern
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
	scope := memberName
	if kind != "member names" {
		scope = hardLinkTarget
	}
	name, err := t.renamed(name, scope)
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
		to.keepsLinks = t.clash == writeInPlace
		t.destinations[dir] = to
	}
	wanted, err := t.makeWay(to, name, header)
	if wanted && err == nil {
		err = t.restore(to, name, header, content)
	}
	if _, damaged := errors.AsType[readError](err); damaged {
		return t.readFailure(err)
	}
	if isFull(err) {
		return fatalf("%s: Cannot write: %w", name, err)
	}
	if err != nil {
		t.complain("%s: Cannot %s: %w", name, t.action(header), err)
	}
	return nil
}

func (t *tarRun) action(header *tar.Header) string {
	switch header.Typeflag {
	case tar.TypeDir:
		return "mkdir"
	case tar.TypeSymlink:
		return "create symlink to " + wording.Cite(t.env, header.Linkname)
	case tar.TypeLink:
		return "hard link to " + wording.Cite(t.env, header.Linkname)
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
		target, err := t.renamed(header.Linkname, symlinkTarget)
		if err != nil {
			return err
		}
		return to.makeSymlink(name, target, change)
	}
	return to.make(name, func(place string) error {
		if err := t.env.FS.Mknod(place, mode, uint32(header.Devmajor<<8|header.Devminor)); err != nil {
			return err
		}
		return t.env.FS.Lsetattr(place, change)
	})
}
