package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/sqlfs"
)

// call is one request about a workspace.
type call struct {
	*response
	request *http.Request
	maxBody int64
	// open returns the workspace. A handler calls it once, after it has checked the request.
	open func() (*computerfs.Workspace, error)
	held *slot
}

func (c *call) context() context.Context { return c.request.Context() }

// decode reads a JSON body. An empty one leaves the target as it is.
func decode[T any](c *call, target *T) error {
	if c.request.ContentLength > c.maxBody {
		return &http.MaxBytesError{Limit: c.maxBody}
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.response, c.request.Body, c.maxBody))
	if err != nil || len(body) == 0 {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target); err != nil || decoder.More() {
		return refusal(http.StatusBadRequest, "the body is not the JSON object that this route takes: %v",
			cmp.Or(err, errors.New("more follows it")))
	}
	return nil
}

func answer[T any](r *response, status int, value T) error {
	r.Header().Set("Content-Type", "application/json")
	r.WriteHeader(status)
	encoder := json.NewEncoder(r)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func (c *call) number(name string) (int64, error) {
	value, err := strconv.ParseInt(cmp.Or(c.request.URL.Query().Get(name), "0"), 10, 64)
	if err != nil || value < 0 {
		return 0, refusal(http.StatusBadRequest, "%s must be a whole number", name)
	}
	return value, nil
}

func (c *call) flag(name string) (bool, error) {
	value, err := strconv.ParseBool(cmp.Or(c.request.URL.Query().Get(name), "false"))
	if err != nil {
		return false, refusal(http.StatusBadRequest, "%s must be true or false", name)
	}
	return value, nil
}

// response remembers what was answered, for the log.
type response struct {
	http.ResponseWriter
	status  int
	failure string
}

func (r *response) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Write(p []byte) (int, error) {
	r.status = cmp.Or(r.status, http.StatusOK)
	return r.ResponseWriter.Write(p)
}

func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// problem is the body of an error.
type problem struct {
	Message string `json:"error"`
	// Code is the POSIX name of a filesystem's error, such as ENOENT.
	Code string `json:"code,omitempty"`
	// Paths are those in an undo's way.
	Paths  []string `json:"paths,omitempty"`
	status int
}

func (p *problem) Error() string { return p.Message }

func refusal(status int, format string, args ...any) error {
	return &problem{Message: fmt.Sprintf(format, args...), status: status}
}

func (r *response) fail(err error) {
	failure := problemOf(err)
	if r.failure = failure.Message; r.status != 0 {
		panic(http.ErrAbortHandler) // a body that is cut short must not look whole
	}
	if failure.status == http.StatusTooManyRequests {
		r.Header().Set("Retry-After", "1")
	}
	r.Header().Del("Content-Length")
	_ = answer(r, failure.status, failure) // the caller may have gone
}

// statusHungUp is for the log alone.
const statusHungUp = 499

func problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	p := &problem{Message: command.Describe(err), status: http.StatusInternalServerError}
	errno, _ := errors.AsType[syscall.Errno](err)
	p.Code = unix.ErrnoName(errno)
	if conflict, ok := errors.AsType[*sqlfs.ConflictError](err); ok {
		p.status, p.Paths = http.StatusConflict, conflict.Paths
	} else if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		p.status = http.StatusRequestEntityTooLarge
		p.Message = fmt.Sprintf("the body is past the limit of %d bytes", tooLarge.Limit)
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
	{http.StatusConflict, []error{fs.ErrExist, syscall.EBUSY, sqlfs.ErrNothingToUndo, sqlfs.ErrNoChange}},
	{http.StatusBadRequest, []error{
		syscall.EISDIR, syscall.ENOTDIR, syscall.EINVAL, syscall.ENAMETOOLONG, syscall.ELOOP, syscall.ENXIO,
		fs.ErrInvalid, io.ErrUnexpectedEOF,
	}},
	{http.StatusForbidden, []error{syscall.EROFS, fs.ErrPermission}},
	{http.StatusInsufficientStorage, []error{syscall.ENOSPC}},
	{statusHungUp, []error{context.Canceled}},
}
