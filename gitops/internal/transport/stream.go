package transport

import (
	"bufio"
	"context"
	"io"
	"sync"
	"time"
)

// stream is the channel of a connection that stays open both ways: a git:// or an ssh URL's.
type stream struct {
	ctx context.Context
	// connect starts a service, which then greets.
	connect func(service string) (io.ReadWriteCloser, error)
	service string

	conn    io.ReadWriteCloser
	answers *packets
	unwatch func() bool
	writing sync.WaitGroup
	// spent says that the server will take no further request on conn.
	spent, takesMany bool
}

func (s *stream) greet(service string) (greeting []string, err error) {
	conn, err := s.connect(service)
	if err != nil {
		return nil, err
	}
	s.service, s.conn, s.answers, s.spent = service, conn, newPackets(conn), false
	s.unwatch = context.AfterFunc(s.ctx, func() { _ = conn.Close() })
	greeting, err = s.answers.lines()
	s.takesMany = isVersion2(greeting)
	return greeting, err
}

func (s *stream) ask(write func(io.Writer) error) (*packets, error) {
	if s.spent {
		s.close()
		if _, err := s.greet(s.service); err != nil {
			return nil, err
		}
	}
	s.writing.Wait()
	s.spent = !s.takesMany
	conn := s.conn
	// The server may answer before it has read everything, so neither side waits for the other.
	s.writing.Go(func() {
		buffered := bufio.NewWriterSize(conn, 64<<10)
		if write(buffered) != nil || buffered.Flush() != nil {
			// The server has a moment to say why, and the reader then fails.
			time.AfterFunc(time.Second, func() { _ = conn.Close() })
		}
	})
	return s.answers, nil
}

func (s *stream) close() {
	conn := s.conn
	if conn == nil {
		return
	}
	if !s.spent {
		impatience := time.AfterFunc(50*time.Millisecond, func() { _ = conn.Close() })
		_, _ = io.WriteString(conn, flush) // a courtesy, which keeps an error out of the server's log
		impatience.Stop()
	}
	s.unwatch()
	_ = conn.Close() // all that matters has been read
	s.writing.Wait()
	s.conn = nil
}
