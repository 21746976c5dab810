package archive

import (
	"archive/tar"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// clashRule says what to do about a file that has a member's name. It is the option that asks for it.
type clashRule string

const (
	replaceExisting clashRule = ""
	refuseExisting  clashRule = "--keep-old-files"
	skipExisting    clashRule = "--skip-old-files"
	skipNewer       clashRule = "--keep-newer-files"
	writeInPlace    clashRule = "--overwrite"
	unlinkFirst     clashRule = "--unlink-first"
	keepDirectories clashRule = "--no-overwrite-dir"
)

func (t *tarRun) clashOptions() []command.Option {
	rule := func(short string, chosen clashRule, help string) command.Option {
		return command.Func(short+string(chosen), func(string) error {
			if t.clash != replaceExisting && t.clash != chosen {
				return misuse("'" + string(chosen) + "' cannot be used with '" + string(t.clash) + "'")
			}
			t.clash = chosen
			return nil
		}, help)
	}
	return []command.Option{
		rule("-k ", refuseExisting, "fail on a file that exists"),
		rule("", skipExisting, "pass over a file that exists"),
		rule("", skipNewer, "pass over a file that is no older"),
		rule("", writeInPlace, "write into a file that exists, so that its hard links change too"),
		rule("-U ", unlinkFirst, "replace a file that exists, as is the default"),
		rule("", keepDirectories, "leave the mode and owner of a directory that exists"),
		command.Implied("--overwrite-dir", "give such a directory the member's attributes, as is the default"),
		command.Flag("--keep-directory-symlink", &t.keepDirectoryLinks, "take a link to a directory for the directory"),
		command.Flag("--recursive-unlink", &t.unlinkTrees, "remove a directory that has a member's name, and all in it"),
	}
}

// makeWay reports whether a member is to be extracted, given what has its name already.
func (t *tarRun) makeWay(to *destination, name string, header *tar.Header) (bool, error) {
	if t.clash == replaceExisting && !t.keepDirectoryLinks && !t.unlinkTrees {
		return true, nil
	}
	attr, exists := to.existing(name)
	isDirectory := header.Typeflag == tar.TypeDir
	switch {
	case !exists:
		return true, nil
	case isDirectory && t.keepDirectoryLinks && attr.Mode.IsSymlink() && to.leadsToDirectory(name):
		return false, nil
	case t.clash == refuseExisting, t.clash == skipExisting, t.clash == skipNewer:
		return !t.keeps(attr, name, header), nil
	case t.unlinkTrees && attr.Mode.IsDir():
		return true, to.removeTree(name)
	}
	return t.clash != keepDirectories || !isDirectory || !attr.Mode.IsDir(), nil
}

// keeps reports whether a file that exists is to stay, and says why if GNU tar does.
func (t *tarRun) keeps(attr sqlfs.Attr, name string, header *tar.Header) bool {
	switch {
	case attr.Mode.IsDir() && header.Typeflag == tar.TypeDir, t.clash == skipExisting:
	case t.clash == refuseExisting:
		t.complain("%s: Cannot %s: %w", name, t.action(header), syscall.EEXIST)
	case attr.Mtime.Before(header.ModTime):
		return false
	default:
		t.env.Warnf("Current %s is newer or same age", wording.Cite(t.env, name))
	}
	return true
}
