package transport

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"
)

// daemon is the channel of a git:// URL.
type daemon struct {
	dialer
	location *url.URL
	service  string

	conn    net.Conn
	answers *packets
	unwatch func() bool
	writing sync.WaitGroup
	// spent says that the server will take no further request on conn.
	spent, takesMany bool
}

func (d *daemon) greet(service string) (greeting []string, err error) {
	if strings.ContainsAny(d.location.Path, "\x00\n") || len(d.location.Path) > maxPacket/2 {
		return nil, fmt.Errorf("'%s' is not a valid URL of a repository", d.location)
	}
	conn, err := d.dial(d.git.Context, "tcp", addressOf(d.location))
	if err != nil {
		return nil, fmt.Errorf("unable to connect to %s: %s", d.location.Hostname(), err.Error())
	}
	d.service, d.conn, d.answers, d.spent = service, conn, newPackets(conn), false
	d.unwatch = context.AfterFunc(d.git.Context, func() { _ = conn.Close() })
	var request message
	request.addf("%s %s\x00host=%s\x00\x00%s\x00", service, d.location.Path, d.location.Host, versionFor(d.git, service))
	if err := request.writeTo(conn); err != nil {
		return nil, err
	}
	greeting, err = d.answers.lines()
	d.takesMany = isVersion2(greeting)
	return greeting, err
}

func (d *daemon) ask(write func(io.Writer) error) (*packets, error) {
	if d.spent {
		d.close()
		if _, err := d.greet(d.service); err != nil {
			return nil, err
		}
	}
	d.writing.Wait()
	d.spent = !d.takesMany
	// The server may answer before it has read everything, so neither side waits for the other.
	d.writing.Go(func() {
		buffered := bufio.NewWriterSize(d.conn, 64<<10)
		if write(buffered) != nil || buffered.Flush() != nil {
			// The server has a moment to say why, and the reader then fails.
			_ = d.conn.SetReadDeadline(time.Now().Add(time.Second))
		}
	})
	return d.answers, nil
}

func (d *daemon) close() {
	if d.conn == nil {
		return
	}
	_ = d.conn.SetWriteDeadline(time.Now().Add(50 * time.Millisecond))
	if !d.spent {
		_, _ = io.WriteString(d.conn, flush) // a courtesy, which keeps an error out of the server's log
	}
	d.unwatch()
	_ = d.conn.Close() // all that matters has been read
	d.writing.Wait()
	d.conn = nil
}
