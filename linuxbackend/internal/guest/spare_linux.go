package guest

import (
	"bytes"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

// awaitCall is what a spare bash runs first. Descriptor 3 gives it a line once its files are written.
const awaitCall = `builtin read -ru 3 _ || builtin exit; exec 3<&-; SECONDS=0; `

// spare is a bash that was started ahead of a session's next call, since starting one takes longer than
// most scripts do. There is one only while the machine has no command, so no script ever sees it.
type spare struct {
	// streams are those of the next command, whether or not this bash runs it.
	streams []int
	environ [][]byte
	files   *callFiles
	// bash is its process id, or 0 if there is none. call is the other end of its descriptor 3.
	bash int
	call *os.File
}

// readAtStart lists the variables that make bash read or run something as it starts, which would be
// too early.
var readAtStart = []string{"BASH_ENV=", "SHELLOPTS=", "SSH_CLIENT=", "SSH2_CLIENT=", "LD_", "LOCPATH=", "GCONV_PATH="}

func isReadAtStart(pair []byte) bool {
	return slices.ContainsFunc(readAtStart, func(prefix string) bool { return bytes.HasPrefix(pair, []byte(prefix)) })
}

// prepare starts a spare for the command of that id, which is expected to start as given. If it cannot,
// that command starts a bash of its own.
func (c *commands) prepare(id uint64, expected link.Start, streams []int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	ready := &spare{streams: streams, environ: expected.Environ, files: &callFiles{}}
	c.spare = ready
	if slices.ContainsFunc(expected.Environ, isReadAtStart) {
		return
	}
	script, err := ready.files.createForSession()
	if err != nil {
		return
	}
	var ends [2]int
	if unix.Pipe2(ends[:], unix.O_CLOEXEC) != nil {
		return
	}
	defer unix.Close(ends[0])
	ready.call = os.NewFile(uintptr(ends[1]), "call")
	attr := processAttributes(expected, append(slices.Clone(streams), ends[0]))
	ready.bash, _ = c.spawner.spawn(link.Tag(id), bashPath, bashArguments(awaitCall+script), attr) // or 0
}

// resume has the spare run a call, and reports whether it does.
func (s *spare) resume(request link.Start) bool {
	if s.bash == 0 || !request.InSession || !slices.EqualFunc(s.environ, request.Environ, bytes.Equal) {
		return false
	}
	// The directory may have been moved or replaced since.
	if dir, _ := os.Readlink(procFile(s.bash, "cwd")); dir != string(request.Dir) {
		return false
	}
	if s.files.fillForSession(request) != nil {
		return false
	}
	_, err := s.call.WriteString("\n")
	if err == nil {
		_ = s.call.Close() // the line is in the pipe
	}
	return err == nil
}

// discard ends a spare that is not used. It is reaped here, or it would count as a process of the command.
func (s *spare) discard() {
	if s.bash != 0 {
		_ = unix.Kill(s.bash, unix.SIGKILL) // it may have ended
		for {
			if _, err := unix.Wait4(s.bash, nil, unix.WALL, nil); err != syscall.EINTR { //nolint:errorlint // never wrapped
				break
			}
		}
	}
	_ = s.call.Close() // it may be nil
	s.files.remove()
}
