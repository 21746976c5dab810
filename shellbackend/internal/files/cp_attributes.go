package files

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

func (c *copier) copyAttributes(node *command.Node, target string) error {
	return failed("preserving attributes for", target, c.applyAttributes(node, c.env.FS, target))
}

func (c *copier) applyAttributes(node *command.Node, view *sqlfs.FS, target string) error {
	set, stat := view.Setattr, view.Stat
	if node.Mode.IsSymlink() {
		set, stat = view.Lsetattr, view.Lstat
	}
	var change sqlfs.AttrChange
	if c.preserve&keepOwner != 0 {
		change.UID, change.GID = &node.UID, &node.GID
	}
	if c.preserve&keepTimes != 0 {
		change.Atime, change.Mtime = &node.Atime, &node.Mtime
	}
	if c.preserve&keepMode != 0 && !node.Mode.IsSymlink() {
		change.Perm = new(node.Mode.Perm())
	}
	var err error
	if change != (sqlfs.AttrChange{}) {
		err = set(target, change)
	}
	if err == nil && c.preserve&keepXattrs != 0 && !lowlevel.FS.Unstored(node.Ino) {
		err = c.copyXattrs(node, target, stat)
	}
	return err
}

func (c *copier) copyXattrs(node *command.Node, target string, stat func(string) (sqlfs.Attr, error)) error {
	inodes := lowlevel.FS.Inodes(c.env.FS)
	names, err := inodes.XattrNames(node.Ino)
	if len(names) == 0 {
		return err
	}
	to, err := stat(target)
	for i := 0; err == nil && i < len(names); i++ {
		var value []byte
		if value, err = inodes.Xattr(node.Ino, names[i]); err == nil {
			err = inodes.SetXattr(to.Ino, names[i], value, wiring.XattrAny)
		}
	}
	return err
}

// attributes is a set of the things that cp can preserve.
type attributes uint

const (
	keepMode attributes = 1 << iota
	keepTimes
	keepOwner
	keepLinks
	keepContext
	keepXattrs
	keepAll = keepXattrs<<1 - 1
)

func parseAttributes(option, list string) (attributes, error) {
	names := []string{"mode", "timestamps", "ownership", "links", "context", "xattr", "all"}
	var set attributes
	for word := range strings.SplitSeq(list, ",") {
		name, err := command.Choose(option, word, names...)
		if err != nil {
			return 0, err
		}
		set |= 1 << slices.Index(names, name)
		if name == "all" {
			set = keepAll
		}
	}
	return set, nil
}
