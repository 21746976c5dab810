package refs

import (
	"errors"
	"io/fs"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/lockfile"
)

// retry repeats an attempt while another git holds the lock that it needs, until patience runs out.
func (s *Store) retry(patience time.Duration, attempt func() error) error {
	const longestPause = 50 * time.Millisecond
	waited := time.Duration(0)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := attempt()
		if !errors.Is(err, fs.ErrExist) || 0 <= patience && patience <= waited {
			return err
		}
		time.Sleep(pause)
		waited += pause
		// This fails once the command has been interrupted.
		if _, err := s.FS.Stat(s.CommonDir); err != nil {
			return err
		}
	}
}

func (s *Store) takeLock(name string) (lock *lockfile.Lock, err error) {
	err = s.retry(s.Patience, func() (err error) {
		lock, err = lockfile.Take(s.FS, s.path(name))
		return err
	})
	return lock, err
}

func (s *Store) editPacked(change func(old []byte) ([]byte, error)) error {
	return s.retry(s.PackedPatience, func() error { return lockfile.Edit(s.FS, s.packedPath(), change) })
}
