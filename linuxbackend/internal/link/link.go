// Package link has what the host and a machine's process 1 say to each other.
package link

import (
	"errors"
	"os"
	"syscall"

	"github.com/computerfs/computerfs/internal/host/link"
)

// Link is one end of the socket between the two.
type Link = link.Link[Message]

// New takes over a socket.
func New(socket *os.File) (*Link, error) { return link.New[Message](socket) }

// FailureOf words an error for the other side.
func FailureOf(err error) *Failure {
	errno, _ := errors.AsType[syscall.Errno](err)
	return &Failure{Reason: err.Error(), Errno: int(errno)}
}

func (f *Failure) Error() string { return f.Reason }

// Unwrap returns the system's code, if there was one.
func (f *Failure) Unwrap() error {
	if f.Errno == 0 {
		return nil
	}
	return syscall.Errno(f.Errno)
}
