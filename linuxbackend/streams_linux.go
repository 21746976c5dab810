package linuxbackend

import (
	"context"
	"io"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
)

// streams holds our ends of the script's pipes. The script never gets the caller's own descriptors:
// a terminal could be typed into, and a host file opened again for writing.
type streams struct {
	// stderr is nil when both streams share a pipe, which keeps them in order.
	stdin, stdout, stderr *os.File
	copying               sync.WaitGroup
}

func (s *sandbox) connectStreams() (*streams, error) {
	ours := &streams{}
	var stdin, stdout, stderr *os.File
	var err error
	if stdin, ours.stdin, err = os.Pipe(); err != nil {
		return ours, err
	}
	s.launcher.Stdin = s.inherit(stdin)
	if ours.stdout, stdout, err = os.Pipe(); err != nil {
		return ours, err
	}
	s.launcher.Stdout, stderr = s.inherit(stdout), stdout
	if !sameWriter(s.config.Stdout, s.config.Stderr) {
		if ours.stderr, stderr, err = os.Pipe(); err != nil {
			return ours, err
		}
		s.inherit(stderr)
	}
	s.launcher.ExtraFiles = append(s.launcher.ExtraFiles, stderr)
	return ours, nil
}

// sameWriter reports whether two streams lead to one place, as after 2>&1 or on a terminal.
func sameWriter(a, b io.Writer) bool {
	if first, ok := a.(*os.File); ok {
		if second, ok := b.(*os.File); ok {
			firstInfo, _ := first.Stat()
			secondInfo, _ := second.Stat()
			return os.SameFile(firstInfo, secondInfo)
		}
	}
	return a != nil && reflect.ValueOf(a).Comparable() && a == b
}

func (s *streams) start(config Config) {
	// Nobody waits for this one: the caller's input may never end.
	go func() {
		defer s.stdin.Close()
		if config.Stdin != nil {
			_, _ = io.Copy(s.stdin, config.Stdin) // the script sees the end of its input either way
		}
	}()
	s.copying.Go(func() { forward(s.stdout, config.Stdout, config.FS) })
	if s.stderr != nil {
		s.copying.Go(func() { forward(s.stderr, config.Stderr, config.FS) })
	}
}

// forward copies output, committing first: what a script did before it printed must not be lost.
// If the reader has gone, closing the pipe gives the script SIGPIPE.
func forward(from *os.File, to io.Writer, view *sqlfs.FS) {
	defer from.Close()
	if to == nil {
		to = io.Discard
	}
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || view.Flush() != nil {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// drain waits for the last output. A reader that has stopped cannot hold a cancelled script for long.
func (s *streams) drain(ctx context.Context) {
	const grace = 100 * time.Millisecond
	done := make(chan struct{})
	go func() {
		s.copying.Wait()
		close(done)
	}()
	select {
	case <-done:
		return
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(grace):
	}
}

func (s *streams) close() {
	for _, pipe := range []*os.File{s.stdin, s.stdout, s.stderr} {
		_ = pipe.Close() // it may be nil, or closed already
	}
}
