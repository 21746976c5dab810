package page

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"syscall"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// problem is the body of an error.
type problem struct {
	Message text `json:"error"`
	// Conflicts has the first of the ConflictCount paths that are in an undo's way.
	Conflicts     []conflict `json:"conflicts,omitempty"`
	ConflictCount int        `json:"conflictCount,omitempty"`
	status        int
}

func (p *problem) Error() string { return string(p.Message) }

func refuse(status int, format string, args ...any) *problem {
	return &problem{Message: text(fmt.Sprintf(format, args...)), status: status}
}

func sendRefusal(w http.ResponseWriter, status int, message string) {
	send(w, status, refuse(status, "%s", message))
}

func problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	return refuse(statusOf(err), "%s", wording.Describe(err))
}

func statusOf(err error) int {
	is := func(causes ...error) bool {
		for _, cause := range causes {
			if errors.Is(err, cause) {
				return true
			}
		}
		return false
	}
	switch {
	case is(fs.ErrNotExist, sqlfs.ErrNotKept):
		return http.StatusNotFound
	case is(fs.ErrExist, syscall.EBUSY, syscall.ESTALE, sqlfs.ErrNothingToUndo, sqlfs.ErrNoChange):
		return http.StatusConflict
	case is(fs.ErrInvalid, syscall.EINVAL, syscall.ENOTDIR, syscall.EISDIR, syscall.ENAMETOOLONG, syscall.ELOOP):
		return http.StatusBadRequest
	case is(fs.ErrPermission, syscall.EROFS):
		return http.StatusForbidden
	case is(syscall.ENOSPC):
		return http.StatusInsufficientStorage
	}
	return http.StatusInternalServerError
}
