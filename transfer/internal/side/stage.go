package side

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// place is a name in an open host directory.
type place struct {
	dir  *os.File
	name string
}

func (p place) fd() int      { return int(p.dir.Fd()) }
func (p place) path() string { return filepath.Join(p.dir.Name(), p.name) }

// stage puts new files under their names, so that killing the process leaves no other name behind.
//
// Only rename replaces a file in one step, and it needs a temporary name. That name is in a private
// directory outside the tree if the two are on one mount, and otherwise beside the target. Either
// way a janitor removes it if the process dies.
type stage struct {
	// name is the temporary name. It is empty until one is needed.
	name    string
	janitor *janitor
	// outside is the private directory, or nil if none could be made.
	outside *os.File
	// unreachable is the latest directory that is on another mount than outside.
	unreachable *os.File
}

// put has create make a file under the target's name, which must be free unless replace is set.
// create must fail with EEXIST if its name is taken, and may be called more than once.
func (s *stage) put(target place, replace bool, create func(at place) error) error {
	if !replace {
		return create(target)
	}
	s.open()
	if s.outside != nil && s.unreachable != target.dir {
		if s.putFrom(s.outside, target, create) == nil {
			return nil
		}
		s.unreachable = target.dir
	}
	return s.putFromBeside(target, create)
}

// putFromBeside is put for a file that takes a while to make. It calls create once.
func (s *stage) putFromBeside(target place, create func(at place) error) error {
	s.open()
	return s.putFrom(target.dir, target, create)
}

func (s *stage) putFrom(dir *os.File, target place, create func(at place) error) error {
	temporary := place{dir, s.name}
	s.janitor.watch(temporary.path())
	// Even a rename that succeeds leaves the name, if the target is the same file.
	defer func() { _ = unix.Unlinkat(temporary.fd(), temporary.name, 0) }()
	if err := create(temporary); err != nil {
		return err
	}
	return unix.Renameat(temporary.fd(), temporary.name, target.fd(), target.name)
}

func (s *stage) open() {
	if s.name != "" {
		return
	}
	random := rand.Text()[:12]
	s.name = ".export-" + random
	outside := filepath.Join(os.TempDir(), "computerfs-export-"+random)
	s.janitor = startJanitor(outside)
	if os.Mkdir(outside, 0o700) == nil {
		s.outside, _ = os.Open(outside) // without it, temporary names go beside their targets
	}
}

func (s *stage) close() {
	if s.outside != nil {
		_ = s.outside.Close() // it was opened for reading
		_ = os.Remove(s.outside.Name())
	}
	s.janitor.dismiss()
}
