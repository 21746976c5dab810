package archive

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/draft"
	"github.com/computerfs/computerfs/sqlfs"
)

var errEscapes = errors.New("It leads outside the directory of extraction")

// destination is a directory that members are extracted to. Each path goes through locate, so
// none leaves it, whatever links the archive has made or found.
type destination struct {
	env  *command.Env
	root string // absolute, with no link in it
	// lastDir and lastReal are the latest directory located. Removing a name makes them stale.
	lastDir, lastReal string
	// lastView starts there, so that a deep tree is not walked again for each directory.
	lastView    *sqlfs.FS
	directories []pendingDirectory
	// keepsLinks gives a file's new content to its other names too.
	keepsLinks bool
}

// pendingDirectory holds attributes that must wait until the directory is filled.
type pendingDirectory struct {
	ino    sqlfs.Ino
	change sqlfs.AttrChange
}

func newDestination(env *command.Env, dir string) (*destination, error) {
	root, err := env.FS.RealPath(strings.TrimSuffix(dir, "/")+"/.", sqlfs.MissingNone)
	return &destination{env: env, root: root}, err
}

// locate returns the place of a member, with no link before its last name, and makes its parents.
func (d *destination) locate(name string) (string, error) {
	dir, base := path.Split(path.Clean(name))
	if base == ".." {
		return "", errEscapes
	}
	if dir = d.root + "/" + dir; dir != d.lastDir && !d.descend(dir) {
		real, err := d.env.FS.RealPath(dir, sqlfs.MissingAny)
		if err != nil {
			return "", err
		}
		if !pathname.IsWithin(real, d.root) {
			return "", errEscapes
		}
		if err := d.env.FS.MkdirAll(real, 0o777); err != nil {
			return "", err
		}
		view, err := d.env.FS.Chdir(real)
		if err != nil {
			return "", err
		}
		d.lastDir, d.lastReal, d.lastView = dir, real, view
	}
	return path.Join(d.lastReal, base), nil
}

// descend locates dir in one step if it is a plain directory just below the last one.
func (d *destination) descend(dir string) bool {
	name, below := strings.CutPrefix(strings.TrimSuffix(dir, "/"), d.lastDir)
	if !below || d.lastDir == "" || name == ".." || strings.Contains(name, "/") {
		return false
	}
	if attr, err := d.lastView.Lstat(name); err != nil || !attr.Mode.IsDir() {
		return false
	}
	view, err := d.lastView.Chdir(name)
	if err == nil {
		d.lastDir, d.lastReal, d.lastView = dir, path.Join(d.lastReal, name), view
	}
	return err == nil
}

// existing returns what has a member's name, if anything does.
func (d *destination) existing(name string) (attr sqlfs.Attr, exists bool) {
	_, err := d.locate(name)
	if err == nil {
		attr, err = d.lastView.Lstat(path.Base(path.Clean(name)))
	}
	return attr, err == nil
}

func (d *destination) writeFile(name string, content io.Reader, change sqlfs.AttrChange) error {
	place, err := d.locate(name)
	if err != nil {
		return err
	}
	file, err := draft.Create(d.env.FS, place, 0o666)
	if err != nil {
		return err
	}
	defer file.Discard()
	if file.Name() != place {
		d.lastDir = ""
	}
	if _, err := copyContent(d.env, file, content); err != nil {
		return err
	}
	if !d.keepsLinks {
		return file.Keep(change)
	}
	if old, err := d.env.FS.Lstat(place); err != nil || !old.Mode.IsRegular() || old.Links == 1 {
		return file.Keep(change)
	}
	if err := d.env.FS.CopyFile(file.Name(), place, 0o666); err != nil {
		return err
	}
	return d.env.FS.Lsetattr(place, change)
}

func (d *destination) leadsToDirectory(name string) bool {
	place, err := d.locate(name)
	if err != nil {
		return false
	}
	attr, err := d.env.FS.Stat(place)
	return err == nil && attr.Mode.IsDir()
}

// removeTree removes a directory and all in it, unless it is the destination itself.
func (d *destination) removeTree(name string) error {
	place, err := d.locate(name)
	if err != nil || place == d.root {
		return err
	}
	d.lastDir = ""
	return d.env.FS.RemoveAll(place)
}

// makeDirectory reports whether the directory is new. What else had its name is replaced.
func (d *destination) makeDirectory(name string, change sqlfs.AttrChange) (made bool, err error) {
	attr, exists := d.existing(name)
	if made = !exists || !attr.Mode.IsDir(); made {
		create := func(place string) error { return d.lastView.Mkdir(path.Base(place), 0o777) }
		if err := d.make(name, create); err != nil {
			return false, err
		}
		attr, _ = d.existing(name)
	}
	d.directories = append(d.directories, pendingDirectory{attr.Ino, change})
	return made, nil
}

// make calls create with a member's place, and again after removing what is in its way.
func (d *destination) make(name string, create func(place string) error) error {
	place, err := d.locate(name)
	if err != nil {
		return err
	}
	if err = create(place); !errors.Is(err, fs.ErrExist) {
		return err
	}
	if place == d.root {
		return syscall.EEXIST
	}
	d.lastDir = ""
	if err := d.env.FS.Remove(place); err != nil {
		return err
	}
	return create(place)
}

func (d *destination) makeSymlink(name, target string, change sqlfs.AttrChange) error {
	change.Perm = nil
	return d.make(name, func(place string) error {
		if err := d.env.FS.Symlink(target, place); err != nil {
			return err
		}
		return d.env.FS.Lsetattr(place, change)
	})
}

func (d *destination) makeLink(name, other string) error {
	source, err := d.locate(other)
	if err != nil {
		return err
	}
	attr, err := d.env.FS.Lstat(source)
	if present, exists := d.existing(name); err != nil || exists && present.Ino == attr.Ino {
		return err
	}
	return d.make(name, func(place string) error { return d.env.FS.Link(source, place) })
}

// finish sets the directories' attributes.
func (d *destination) finish() error {
	for _, dir := range slices.Backward(d.directories) {
		// A later member may have replaced it.
		_, err := lowlevel.FS.Inodes(d.env.FS).Setattr(dir.ino, dir.change)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// isFull reports whether err means that nothing more can be written.
func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) }
