package machine

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// A script that does not read its input must leave it to the caller, as in "while read x; do
// computerfs exec ...; done". So a pipe or a file is only lent: the script's pipe gets a copy of the
// next part, and the caller's gives up as much as the script has taken.

// loan is the caller's input while a script has it.
type loan struct {
	isPipe bool
	// stop is readable once the script has ended.
	stop int
}

// lendFile feeds target, if the input is a pipe or a regular file. takeBack stops that, and returns
// when the input is the caller's again.
func lendFile(input io.Reader, target *os.File) (takeBack func(), ok bool) {
	source, isFile := input.(*os.File)
	if !isFile {
		return nil, false
	}
	info, err := source.Stat()
	if err != nil || !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeNamedPipe {
		return nil, false
	}
	stop, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		return nil, false
	}
	l := &loan{isPipe: !info.Mode().IsRegular(), stop: stop}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer target.Close()
		control(source, func(from int) {
			control(target, func(to int) { l.feed(from, to) })
		})
	}()
	return func() {
		_, _ = unix.Write(stop, []byte{1, 0, 0, 0, 0, 0, 0, 1}) // an eventfd takes any count but the largest
		<-done
		_ = unix.Close(stop)
	}, true
}

// control uses a file's descriptor without making it block, as Fd would.
func control(file *os.File, use func(descriptor int)) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(descriptor uintptr) { use(int(descriptor)) }) // it fails only if the file is closed
	}
}

func (l *loan) feed(from, to int) {
	// A pipe of one page is writable only when it is empty.
	page, err := unix.FcntlInt(uintptr(to), unix.F_SETPIPE_SZ, 1)
	if err != nil {
		return
	}
	buffer := make([]byte, page)
	for l.await(from, unix.POLLIN) {
		offered, err := l.offer(from, to, buffer)
		if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || offered == 0 {
			return
		}
		wanted := l.await(to, unix.POLLOUT)
		left, _ := unix.IoctlGetInt(to, unix.TIOCINQ) // it cannot fail on a pipe
		if taken := offered - left; taken > 0 {
			_, _ = unix.Read(from, buffer[:taken]) // these very bytes were just seen there
		}
		if !wanted || left > 0 {
			return
		}
	}
}

// offer copies the next part of the input into the script's empty pipe, and leaves it in the input.
func (l *loan) offer(from, to int, buffer []byte) (int, error) {
	if l.isPipe {
		count, err := unix.Tee(from, to, len(buffer), unix.SPLICE_F_NONBLOCK)
		return int(count), err
	}
	offset, err := unix.Seek(from, 0, io.SeekCurrent)
	if err != nil {
		return 0, err
	}
	count, err := unix.Pread(from, buffer, offset)
	if err != nil || count == 0 {
		return 0, err
	}
	return unix.Write(to, buffer[:count])
}

// await reports whether a descriptor became ready, or closed, before the script ended.
func (l *loan) await(descriptor int, event int16) bool {
	watched := []unix.PollFd{{Fd: int32(descriptor), Events: event}, {Fd: int32(l.stop), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(watched, -1); !errors.Is(err, unix.EINTR) {
			return err == nil && watched[1].Revents == 0
		}
	}
}

// unread returns how many bytes a pipe holds.
func unread(pipe *os.File) (count int) {
	control(pipe, func(descriptor int) {
		count, _ = unix.IoctlGetInt(descriptor, unix.TIOCINQ) // as above
	})
	return count
}
