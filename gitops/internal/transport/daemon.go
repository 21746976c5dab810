package transport

import (
	"fmt"
	"io"
	"net/url"
	"strings"
)

// newDaemon returns the channel of a git:// URL.
func newDaemon(d dialer, location *url.URL) (channel, error) {
	d.git.Refuse("core.gitProxy", "", "none")
	d.git.RefuseVariable("GIT_PROXY_COMMAND")
	if strings.ContainsAny(location.Path, "\x00\n") || len(location.Path) > maxPacket/2 {
		return nil, fmt.Errorf("'%s' is not a valid URL of a repository", location)
	}
	return &stream{ctx: d.git.Context, connect: func(service string) (io.ReadWriteCloser, error) {
		var request message
		request.addf("%s %s\x00host=%s\x00\x00%s\x00", service, location.Path, location.Host, versionFor(d.git, service))
		conn, err := d.dial(d.git.Context, "tcp", addressOf(location))
		if err != nil {
			return nil, fmt.Errorf("unable to connect to %s: %s", location.Hostname(), err.Error())
		}
		if err := request.writeTo(conn); err != nil {
			_ = conn.Close() // it has failed already
			return nil, err
		}
		return conn, nil
	}}, nil
}
