package machine

import (
	"context"
	"fmt"
	"io"
	"os"
	"reflect"
	"time"
)

// streams are a command's pipes. It never gets the caller's own descriptors: a terminal could be
// typed into, and a host file opened again for writing.
type streams struct {
	// handed has the command's ends, until it has been sent them.
	handed []*os.File
	input  *os.File
	// outputs has one pipe when both streams lead to one place, which keeps them in order.
	outputs []*output
	// takeBackInput ends a loan of the caller's input.
	takeBackInput func()
}

// destinations returns where a call's outputs lead.
func destinations(call Call) []io.Writer {
	if sameWriter(call.Stdout, call.Stderr) {
		return []io.Writer{call.Stdout}
	}
	return []io.Writer{call.Stdout, call.Stderr}
}

func openStreams(outputs int) (*streams, error) {
	s := &streams{takeBackInput: func() {}}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.handed, s.input = append(s.handed, reader), writer
	for range outputs {
		reader, writer, err := os.Pipe()
		if err != nil {
			s.close()
			return nil, err
		}
		s.handed = append(s.handed, writer)
		s.outputs = append(s.outputs, &output{pipe: reader})
	}
	return s, nil
}

// theirs returns the command's three descriptors, which block.
func (s *streams) theirs() []int {
	return []int{int(s.handed[0].Fd()), int(s.handed[1].Fd()), int(s.handed[len(s.handed)-1].Fd())}
}

// sameWriter reports whether two streams lead to one place, as after 2>&1 or on a terminal.
func sameWriter(a, b io.Writer) bool {
	first, firstIsFile := a.(*os.File)
	second, secondIsFile := b.(*os.File)
	if firstIsFile && secondIsFile {
		firstInfo, _ := first.Stat()
		secondInfo, _ := second.Stat()
		return os.SameFile(firstInfo, secondInfo)
	}
	return a != nil && reflect.ValueOf(a).Comparable() && a == b
}

func (s *streams) start(call Call, destinations []io.Writer) {
	s.closeHanded()
	for i, out := range s.outputs {
		out.start(destinations[i], call.FS)
	}
	if call.Stdin == nil {
		_ = s.input.Close() // nothing was written
		return
	}
	if takeBack, ok := lendFile(call.Stdin, s.input); ok {
		s.takeBackInput = takeBack
		return
	}
	// Nobody waits for this one: the caller's input may never end.
	go func() {
		defer s.input.Close()
		_, _ = io.Copy(s.input, call.Stdin) // the script sees the end of its input either way
	}()
}

func (s *streams) closeHanded() {
	for _, file := range s.handed {
		_ = file.Close() // nothing is buffered
	}
	s.handed = nil
}

// catchUp waits until what the pipes hold now has been passed on. It does not wait for their ends,
// which a leftover may hold. A reader that has stopped cannot hold a cancelled script for long.
func (s *streams) catchUp(ctx context.Context) {
	const grace = 100 * time.Millisecond
	for _, out := range s.outputs {
		caughtUp := out.askToCatchUp()
		select {
		case <-caughtUp:
			continue
		case <-ctx.Done():
		}
		select {
		case <-caughtUp:
		case <-time.After(grace):
		}
	}
}

// note adds a line of ours to stderr.
func (s *streams) note(text string) {
	if text != "" {
		s.outputs[len(s.outputs)-1].write(fmt.Appendf(nil, "computerfs: %s\n", text))
	}
}

func (s *streams) close() {
	s.closeHanded()
	s.takeBackInput()
	_ = s.input.Close() // it may be closed already
	for _, out := range s.outputs {
		_ = out.pipe.Close() // as above
	}
}
