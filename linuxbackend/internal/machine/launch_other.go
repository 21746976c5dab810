//go:build !linux

package machine

import (
	"errors"
	"io"
	"os"

	"github.com/computerfs/computerfs/internal/wiring"
)

// A machine is made of Linux's namespaces.
var errNotLinux = errors.New("the Linux backend needs a Linux host")

func (m *Machine) launch() error                       { return errNotLinux }
func (m *Machine) serve(int, []wiring.FixedName) error { return errNotLinux }

func lendFile(io.Reader, *os.File) (takeBack func(), ok bool) { return nil, false }
func unread(*os.File) int                                     { return 0 }
