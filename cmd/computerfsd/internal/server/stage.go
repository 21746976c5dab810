package server

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/hostfile"
)

const stagePrefix = ".creating-"

// stage is a directory in which a workspace is made, on the disk where it will stay. It is locked, so
// that one which a killed server left can be told from one that another server is using.
type stage struct{ dir *os.File }

func newStage(parent string) (*stage, error) {
	path, err := os.MkdirTemp(parent, stagePrefix)
	if err != nil {
		return nil, err
	}
	return lockStage(path)
}

func lockStage(path string) (*stage, error) {
	dir, err := hostfile.LockDir(path, unix.LOCK_EX|unix.LOCK_NB)
	if err != nil {
		return nil, err
	}
	return &stage{dir}, nil
}

func (s *stage) path(name string) string { return filepath.Join(s.dir.Name(), name+fileSuffix) }

func (s *stage) remove() {
	_ = os.RemoveAll(s.dir.Name()) // the next server to start tries again
	_ = s.dir.Close()
}

func removeAbandonedStages(parent string) {
	entries, _ := os.ReadDir(parent) // the first request meets the same failure
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), stagePrefix) {
			continue
		}
		if abandoned, err := lockStage(filepath.Join(parent, entry.Name())); err == nil {
			abandoned.remove()
		}
	}
}
