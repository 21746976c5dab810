package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/computerfs/computerfs/gitops/internal/repo"
)

const (
	handshakeTimeout = time.Minute
	// maxRemarks bounds what is kept of a server's error stream.
	maxRemarks = 64 << 10
)

// secureShell is the channel of an ssh URL. The operator's key starts only git's two services,
// and only on a server whose own key the operator knows.
type secureShell struct {
	stream
	dialer
	location *url.URL
	key      ssh.Signer
	// last is the latest service that was started.
	last *service
}

func newSecureShell(d dialer, location *url.URL) (channel, error) {
	d.git.Refuse("core.sshCommand", "", "ssh")
	d.git.RefuseVariable("GIT_SSH_COMMAND", "ssh")
	d.git.RefuseVariable("GIT_SSH", "ssh")
	given := d.git.Defaults.SSH
	if len(given.Key) == 0 {
		return nil, fmt.Errorf("there is no ssh key for %s: use an https:// URL, or have the operator set "+
			"COMPUTERFS_GIT_SSH_KEY and COMPUTERFS_GIT_KNOWN_HOSTS", location.Hostname())
	}
	if d.swapped {
		return nil, d.explain(errors.New("the ssh key is withheld"))
	}
	key, err := ParseKey(given.Key)
	if err != nil {
		return nil, err
	}
	s := &secureShell{dialer: d, location: location, key: key}
	s.stream = stream{ctx: d.git.Context, connect: s.start}
	return s, nil
}

// ParseKey reads the operator's private key. Its error holds nothing of the key.
func ParseKey(text []byte) (ssh.Signer, error) {
	key, err := ssh.ParsePrivateKey(text)
	if _, isLocked := errors.AsType[*ssh.PassphraseMissingError](err); isLocked {
		return nil, errors.New("an ssh key with a passphrase is not supported")
	}
	if err != nil {
		return nil, errors.New("the ssh key is not a private key as ssh-keygen writes it")
	}
	return key, nil
}

func (s *secureShell) greet(name string) ([]string, error) {
	greeting, err := s.stream.greet(name)
	if !errors.Is(err, errHungUp) {
		return greeting, err
	}
	s.close()
	return nil, errUnreadable
}

// close also shows what the server wrote to its error stream, such as why it has no such repository.
func (s *secureShell) close() {
	s.stream.close()
	if s.last == nil {
		return
	}
	<-s.last.ended
	fmt.Fprint(s.git.Stderr(), strings.ReplaceAll(string(s.last.remarks), "\x1b", "^["))
	s.last = nil
}

// start connects, logs in and starts a service.
func (s *secureShell) start(name string) (io.ReadWriteCloser, error) {
	ctx, address, version := s.git.Context, addressOf(s.location), versionFor(s.git, name)
	conn, err := s.dial(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("unable to connect to %s: %s", s.location.Hostname(), err.Error())
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	defer time.AfterFunc(handshakeTimeout, func() { _ = conn.Close() }).Stop()
	client, err := s.logIn(conn, address)
	if err == nil {
		s.last, err = startService(client, version, name+" "+repo.ShellQuote(s.location.Path))
	}
	if err != nil {
		_ = conn.Close() // it has failed already
		s.git.CheckInterrupt()
		s.git.Notef("%s", err.Error())
		return nil, errUnreadable
	}
	return s.last, nil
}

func (s *secureShell) logIn(conn net.Conn, address string) (*ssh.Client, error) {
	known := findKnownHost(s.git.Defaults.SSH.KnownHosts, address)
	if len(known.keys)+len(known.authorities) == 0 {
		return nil, fmt.Errorf("No host key is known for %s: the operator adds it to COMPUTERFS_GIT_KNOWN_HOSTS.\n"+
			"Host key verification failed.", known.name)
	}
	user := cmp.Or(s.location.User.Username(), "git")
	var distrust error
	session, channels, requests, err := ssh.NewClientConn(conn, address, &ssh.ClientConfig{
		User: user, Auth: []ssh.AuthMethod{ssh.PublicKeys(s.key)}, HostKeyAlgorithms: known.algorithms(),
		HostKeyCallback: func(address string, remote net.Addr, key ssh.PublicKey) error {
			distrust = known.check(address, remote, key)
			return distrust
		},
	})
	switch {
	case err == nil:
		return ssh.NewClient(session, channels, requests), nil
	case distrust != nil:
		return nil, fmt.Errorf("%w.\nHost key verification failed.", distrust)
	case strings.Contains(err.Error(), "unable to authenticate"):
		return nil, fmt.Errorf("%s@%s: Permission denied (publickey).", user, s.location.Hostname())
	}
	return nil, err
}

// service is a program that runs on the server, with a connection of its own.
type service struct {
	io.Reader
	channel ssh.Channel
	client  *ssh.Client
	// writing keeps a write and the end of the input apart, as the channel needs.
	writing sync.Mutex
	// remarks is its error stream, once ended is closed.
	remarks []byte
	ended   chan struct{}
}

func startService(client *ssh.Client, version, line string) (*service, error) {
	channel, requests, err := client.OpenChannel("session", nil)
	if err != nil {
		return nil, err
	}
	go ssh.DiscardRequests(requests)
	// A server that does not take the variable speaks version 0.
	variable := ssh.Marshal(struct{ Name, Value string }{"GIT_PROTOCOL", version})
	if _, err := channel.SendRequest("env", false, variable); err != nil {
		return nil, err
	}
	started, err := channel.SendRequest("exec", true, ssh.Marshal(struct{ Command string }{line}))
	if err != nil || !started {
		return nil, cmp.Or(err, errors.New("the server refused to start git"))
	}
	s := &service{Reader: channel, channel: channel, client: client, ended: make(chan struct{})}
	remarks := channel.Stderr()
	go func() {
		defer close(s.ended)
		// A failure to read is seen on the output too.
		s.remarks, _ = io.ReadAll(io.LimitReader(remarks, maxRemarks))
		_, _ = io.Copy(io.Discard, remarks)
	}()
	return s, nil
}

func (s *service) Write(data []byte) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.channel.Write(data)
}

// Close gives the program a moment to end by itself, as after a push it tidies up.
func (s *service) Close() error {
	impatience := time.AfterFunc(time.Second, func() { _ = s.client.Close() })
	defer impatience.Stop()
	s.writing.Lock()
	_ = s.channel.CloseWrite() // the program may have ended
	s.writing.Unlock()
	<-s.ended
	return s.client.Close()
}
