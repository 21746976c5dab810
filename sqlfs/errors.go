package sqlfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs/internal/dbfile"
)

// Errno returns the POSIX code of err: 0 for nil, and EIO if it has none.
func Errno(err error) syscall.Errno {
	if err == nil {
		return 0
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return syscall.EINTR
	}
	return syscall.EIO
}

// Failure is an error whose POSIX code alone would not tell a person the cause.
type Failure struct {
	Code   syscall.Errno
	Reason string
}

func (f *Failure) Error() string { return f.Reason }

// Unwrap returns the code.
func (f *Failure) Unwrap() error { return f.Code }

// asFailure gives a refusal of the database file the type that callers know.
func asFailure(err error) error {
	if refused, ok := errors.AsType[*dbfile.Refusal](err); ok {
		return &Failure{refused.Code, refused.Reason}
	}
	return err
}

// refusal is an error in words of its own, of a kind that errors.Is knows.
type refusal struct {
	kind    error
	message string
}

func refuse(kind error, format string, args ...any) error {
	return &refusal{kind, fmt.Sprintf(format, args...)}
}

func (r *refusal) Error() string { return r.message }
func (r *refusal) Unwrap() error { return r.kind }

func pathError(operation, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: path, Err: err}
}

// withoutPath returns the cause of a path error, for a caller that names a path of its own.
func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
