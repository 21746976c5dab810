package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"syscall"

	"github.com/computerfs/computerfs"
	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// problem is the body of an error.
type problem struct {
	Message string `json:"error"`
	// Code is the POSIX name of a filesystem's error, such as ENOENT.
	Code string `json:"code,omitempty"`
	// Paths are those in the way of an undo, or of an archive.
	Paths []string `json:"paths,omitempty"`
	// Ran comes with status 503, and when a request was stopped.
	Ran    ran `json:"ran,omitempty"`
	status int
}

// ran says whether a request that failed was carried out.
type ran string

const (
	ranNo      ran = "no"
	ranYes     ran = "yes"
	ranUnknown ran = "unknown"
)

func (r ran) meaning() string {
	switch r {
	case ranYes:
		return "the command ran, but is not known to be in the bucket, so its changes may or may not be kept"
	case ranUnknown:
		return "it is not known whether the command ran"
	default:
		return "the command did not run"
	}
}

func unavailable(outcome ran, cause error) error {
	message := fmt.Sprintf("%s: %v", outcome.meaning(), cause)
	return &problem{Message: message, Ran: outcome, status: http.StatusServiceUnavailable}
}

// withoutDetails keeps the names of the host's files, the bucket and other servers from all but the operator.
func (p *problem) withoutDetails() *problem {
	plain := *p
	switch p.status {
	case http.StatusServiceUnavailable:
		plain.Message = p.Ran.meaning() + ": the workspace cannot be reached"
	case http.StatusMisdirectedRequest:
		plain.Message = "another server holds the workspace"
	case http.StatusInternalServerError:
		plain.Message = "the server has failed, and its log says why"
	}
	return &plain
}

func (p *problem) Error() string { return p.Message }

func refusal(status int, format string, args ...any) error {
	return &problem{Message: fmt.Sprintf(format, args...), status: status}
}

// stopped is the answer to a request that was interrupted, and so may have done part of its work.
func stopped(status int, reason string) error {
	return &problem{Message: "the request was stopped, since " + reason, Ran: ranUnknown, status: status}
}

// statusHungUp is for the log alone.
const statusHungUp = 499

func problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	p := &problem{Message: wording.Describe(err), status: http.StatusInternalServerError}
	errno, _ := errors.AsType[syscall.Errno](err)
	p.Code = unix.ErrnoName(errno)
	if conflict, ok := errors.AsType[*sqlfs.ConflictError](err); ok {
		p.status, p.Paths = http.StatusConflict, conflict.Paths
	} else if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		p.status = http.StatusRequestEntityTooLarge
		p.Message = fmt.Sprintf("the body exceeds the limit of %d bytes", tooLarge.Limit)
	} else if _, ok := errors.AsType[*computerfs.RequestError](err); ok {
		p.status = http.StatusBadRequest
	} else {
		for _, known := range statuses {
			if slices.ContainsFunc(known.causes, func(cause error) bool { return errors.Is(err, cause) }) {
				p.status = known.status
			}
		}
	}
	return p
}

var statuses = []struct {
	status int
	causes []error
}{
	{http.StatusNotFound, []error{fs.ErrNotExist}},
	{http.StatusGone, []error{sqlfs.ErrNotKept}},
	{http.StatusConflict, []error{
		fs.ErrExist, syscall.EBUSY, syscall.ESTALE, sqlfs.ErrNothingToUndo, sqlfs.ErrNoChange, computerfs.ErrInputClosed,
	}},
	{http.StatusTooManyRequests, []error{computerfs.ErrTooManyJobs}},
	{http.StatusBadRequest, []error{
		syscall.EISDIR, syscall.ENOTDIR, syscall.EINVAL, syscall.ENAMETOOLONG, syscall.ELOOP, syscall.ENXIO,
		fs.ErrInvalid, io.ErrUnexpectedEOF,
	}},
	{http.StatusForbidden, []error{syscall.EROFS, fs.ErrPermission}},
	{http.StatusInsufficientStorage, []error{syscall.ENOSPC}},
	{statusHungUp, []error{context.Canceled}},
}
