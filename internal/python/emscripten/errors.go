package emscripten

import (
	"errors"
	"io/fs"
	"strconv"
	"syscall"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// errorNumbers has each error under its three numbers. The program's C code knows only the second.
// Python's code sees only the third: an error is translated on its way into an exception.
var errorNumbers = [...]struct {
	host           syscall.Errno
	program, linux int
}{
	{syscall.EPERM, 63, 1}, {syscall.ENOENT, 44, 2}, {syscall.ESRCH, 71, 3},
	{syscall.EINTR, 27, 4}, {syscall.EIO, 29, 5}, {syscall.ENXIO, 60, 6},
	{syscall.E2BIG, 1, 7}, {syscall.ENOEXEC, 45, 8}, {syscall.EBADF, 8, 9},
	{syscall.ECHILD, 12, 10}, {syscall.EAGAIN, 6, 11}, {syscall.ENOMEM, 48, 12},
	{syscall.EACCES, 2, 13}, {syscall.EFAULT, 21, 14}, {syscall.ENOTBLK, 105, 15},
	{syscall.EBUSY, 10, 16}, {syscall.EEXIST, 20, 17}, {syscall.EXDEV, 75, 18},
	{syscall.ENODEV, 43, 19}, {syscall.ENOTDIR, 54, 20}, {syscall.EISDIR, 31, 21},
	{syscall.EINVAL, 28, 22}, {syscall.ENFILE, 41, 23}, {syscall.EMFILE, 33, 24},
	{syscall.ENOTTY, 59, 25}, {syscall.ETXTBSY, 74, 26}, {syscall.EFBIG, 22, 27},
	{syscall.ENOSPC, 51, 28}, {syscall.ESPIPE, 70, 29}, {syscall.EROFS, 69, 30},
	{syscall.EMLINK, 34, 31}, {syscall.EPIPE, 64, 32}, {syscall.EDOM, 18, 33},
	{syscall.ERANGE, 68, 34}, {syscall.EDEADLK, 16, 35}, {syscall.ENAMETOOLONG, 37, 36},
	{syscall.ENOLCK, 46, 37}, {syscall.ENOSYS, 52, 38}, {syscall.ENOTEMPTY, 55, 39},
	{syscall.ELOOP, 32, 40}, {syscall.ENOMSG, 49, 42}, {syscall.EIDRM, 24, 43},
	{syscall.ENODATA, 116, 61}, {syscall.ETIME, 117, 62}, {syscall.EPROTO, 65, 71},
	{syscall.EBADMSG, 9, 74}, {syscall.EOVERFLOW, 61, 75}, {syscall.EILSEQ, 25, 84},
	{syscall.ENOTSOCK, 57, 88}, {syscall.EDESTADDRREQ, 17, 89}, {syscall.EMSGSIZE, 35, 90},
	{syscall.EPROTOTYPE, 67, 91}, {syscall.ENOPROTOOPT, 50, 92}, {syscall.EPROTONOSUPPORT, 66, 93},
	{syscall.EOPNOTSUPP, 138, 95}, {syscall.EAFNOSUPPORT, 5, 97}, {syscall.EADDRINUSE, 3, 98},
	{syscall.EADDRNOTAVAIL, 4, 99}, {syscall.ENETDOWN, 38, 100}, {syscall.ENETUNREACH, 40, 101},
	{syscall.ENETRESET, 39, 102}, {syscall.ECONNABORTED, 13, 103}, {syscall.ECONNRESET, 15, 104},
	{syscall.ENOBUFS, 42, 105}, {syscall.EISCONN, 30, 106}, {syscall.ENOTCONN, 53, 107},
	{syscall.ESHUTDOWN, 140, 108}, {syscall.ETIMEDOUT, 73, 110}, {syscall.ECONNREFUSED, 14, 111},
	{syscall.EHOSTDOWN, 142, 112}, {syscall.EHOSTUNREACH, 23, 113}, {syscall.EALREADY, 7, 114},
	{syscall.EINPROGRESS, 26, 115}, {syscall.ESTALE, 72, 116}, {syscall.EDQUOT, 19, 122},
	{syscall.ECANCELED, 11, 125},
}

// errNoSockets has words of its own, since nothing else gives it.
const errNoSockets = syscall.EAFNOSUPPORT

// errorNumber returns the program's number for an error, unless the program must end.
func (p *Process) errorNumber(err error) int {
	p.checkAlive()
	code := sqlfs.Errno(err)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code = syscall.ENOENT
	case code == syscall.EFBIG:
		code = syscall.EOVERFLOW // Linux's number is the program's for EINTR, so a buffered file would try for ever
	}
	for _, known := range errorNumbers {
		if known.host == code {
			return known.program
		}
	}
	return p.errorNumber(syscall.EIO)
}

func (p *Process) setErrno(err error) { p.setWord(p.callBack("__errno_location"), p.errorNumber(err)) }

func (p *Process) translateErrno(arguments) uint64 {
	address := p.callBack("__errno_location")
	for _, known := range errorNumbers {
		if known.program == int(p.Word(address)) {
			p.setWord(address, known.linux)
			break
		}
	}
	return 0
}

// errorText is strerror, for Linux's numbers.
func (p *Process) errorText(a arguments) uint64 {
	const room = 255
	if p.message == 0 {
		p.message = p.newText(string(make([]byte, room)))
	}
	p.setText(p.message, errorWords(a.int(0)))
	return uint64(p.message)
}

func errorWords(linux int) string {
	if linux == 0 {
		return "Success"
	}
	for _, known := range errorNumbers {
		if known.linux == linux && known.host == errNoSockets {
			return "the embedded Python has no sockets; " + Hint
		}
		if known.linux == linux {
			return wording.Reason(known.host)
		}
	}
	return "Unknown error " + strconv.Itoa(linux)
}

// listErrors answers a request for each error's number in the program, and on Linux.
func listErrors(Fields) (pairs []int64, err error) {
	for _, known := range errorNumbers {
		pairs = append(pairs, int64(known.program), int64(known.linux))
	}
	return pairs, nil
}
