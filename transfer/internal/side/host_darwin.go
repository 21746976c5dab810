package side

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// macOS cannot make a file that has no name.

func createUnnamed(place) (*os.File, error)           { return nil, errors.ErrUnsupported }
func setUnnamedTimes(*os.File, []unix.Timespec) error { return errors.ErrUnsupported }
func linkUnnamed(*os.File, place) error               { return errors.ErrUnsupported }

func syncFilesystem(*os.File) error { return unix.Sync() }
