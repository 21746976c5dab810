package dbfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/computerfs/computerfs/internal/host/hostfile"
	"github.com/computerfs/computerfs/internal/host/sidefile"
)

// settleWAL sees that the WAL beside the file, if there is one, is the file's own. It runs before
// SQLite looks, and while the file has no other user.
func (f *File) settleWAL() error {
	file := f.descriptor.header()
	if file.isWorkspace && file.format > FormatVersion {
		return nil // it is refused, and left as it is
	}
	if file.isWorkspace && file.inWALMode {
		if err := f.refuseIfTorn(file.label); err != nil {
			return err
		}
		// Only a file that was killed as it was being formatted leaves one, which would empty this one.
		_ = os.Remove(f.path + journalSuffix) // as a rule there is none
	}
	beside, err := readWAL(f.path + walSuffix)
	switch {
	case err != nil:
		return err
	case !beside.hasCommits:
	case !file.isWorkspace && !file.empty:
		return ErrNotWorkspace // and the WAL may be another program's
	case beside.mayContinue(file):
		return nil
	default:
		if err := f.setAside(beside); err != nil {
			return err
		}
	}
	return f.fetchWAL(file)
}

// strayPath is where a workspace's WAL waits for it, once another file has taken its name.
func strayPath(home string, workspace uint64) string {
	return fmt.Sprintf("%s%s.stray-%016x", home, walSuffix, workspace)
}

func (f *File) setAside(foreign wal) error {
	stray := strayPath(f.path, foreign.workspace())
	err := os.Rename(stray, fmt.Sprint(stray, "-", time.Now().UnixNano()))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(f.path+walSuffix, stray); err != nil {
		return err
	}
	f.warn(fmt.Sprintf("the last writes to another workspace file of this name were set aside as %s: "+
		"that file recovers them when it is next opened; if it is gone, delete them", stray))
	return f.forgetIndex()
}

// forgetIndex comes after a change of WAL, and makes that last.
func (f *File) forgetIndex() error {
	if err := os.RemoveAll(f.path + indexSuffix); err != nil {
		return err
	}
	return hostfile.Sync(filepath.Dir(f.path))
}

// formerWAL is a WAL that a crash left under the name that a file had then.
type formerWAL struct {
	home, path string
	inode      uint64
	// ours is false if this file is a copy. The one that it was made from may yet come for the WAL.
	ours bool
}

// fetchWAL copies in the WAL of a file that has been moved since a crash. The original stays until
// the file says where its new WAL is.
func (f *File) fetchWAL(file header) error {
	former := f.findFormerWAL(file)
	if former == nil {
		return nil
	}
	if err := f.copyWAL(former.path); err != nil {
		return fmt.Errorf("cannot recover the workspace's last writes from %s: %w", former.path, err)
	}
	f.fetched = former
	return nil
}

func (f *File) findFormerWAL(file header) *formerWAL {
	label := file.label
	if !filepath.IsAbs(label.Home) {
		return nil
	}
	// The directory may have been moved too, before the file was renamed in it.
	homes := slices.Compact([]string{label.Home, filepath.Join(filepath.Dir(f.path), filepath.Base(label.Home))})
	for _, home := range homes {
		for _, path := range []string{home + walSuffix, strayPath(home, label.Workspace)} {
			if path == f.path+walSuffix {
				continue
			}
			// A file may come from anywhere, so a path that cannot be read is no error.
			found, err := readWAL(path)
			if err == nil && found.hasCommits && found.continues(file) && f.isHeirTo(found, home, label) {
				return &formerWAL{home, path, inodeOf(found.info), f.descriptor.inode == label.Inode}
			}
		}
	}
	return nil
}

// isHeirTo tells a file that was moved from a copy whose original is still there, or that was made
// before the WAL's commits. A move to another disk gives a new file, but only after them.
func (f *File) isHeirTo(found wal, home string, label Label) bool {
	same := f.descriptor.inode == label.Inode
	if original, err := openDescriptor(home, os.O_RDONLY); err == nil {
		defer original.release()
		if original.identity != f.descriptor.identity && found.continues(original.header()) {
			return same && !original.isLockedByOthers(writersByte)
		}
	}
	stat, err := f.descriptor.stat()
	return same || err == nil && !time.Unix(stat.Ctim.Unix()).Before(found.info.ModTime())
}

// copyWAL gives the file a WAL that is whole, or none. A part of one would undo pages that a
// checkpoint has already copied.
func (f *File) copyWAL(path string) error {
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	stat, err := f.descriptor.stat()
	if err != nil {
		return err
	}
	partial := f.path + walSuffix + ".partial"
	target, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fs.FileMode(stat.Mode&0o666))
	if err != nil {
		return err
	}
	defer os.Remove(partial)
	_, err = io.Copy(target, source)
	if err := errors.Join(err, target.Sync(), target.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial, f.path+walSuffix); err != nil {
		return err
	}
	return f.forgetIndex()
}

// FetchedWAL reports whether the WAL came from a former name. The caller then has the file record
// its new one, and calls [File.ForgetFormerName].
func (f *File) FetchedWAL() bool { return f.fetched != nil }

// ForgetFormerName removes what the crash left under the file's former name. What stays is only
// clutter: it continues no state that the file will be in again.
func (f *File) ForgetFormerName() {
	former := f.fetched
	if !former.ours {
		return
	}
	if former.path != former.home+walSuffix {
		_ = os.Remove(former.path)
		return
	}
	// Another workspace may be taking that name.
	side, err := sidefile.Open(former.home)
	if err != nil {
		return
	}
	defer side.Close()
	if side.LockOpening(time.Second) == nil && !side.HasUsers() && leadsTo(former.path, former.inode) {
		_ = os.Remove(former.path)
		_ = os.Remove(former.home + indexSuffix)
	}
}
