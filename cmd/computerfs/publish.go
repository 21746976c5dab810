package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/splice"
)

// acceptPause is the wait after a failure to accept, as when descriptors have run out.
const acceptPause = 100 * time.Millisecond

// publication shows a port of the machine on the host's loopback.
type publication struct{ hostPort, port int }

// publications is the value of --publish.
type publications []publication

func (p *publications) Set(text string) error {
	outer, inner, _ := strings.Cut(text, ":")
	hostPort, outerErr := strconv.ParseUint(outer, 10, 16)
	port, innerErr := strconv.ParseUint(inner, 10, 16)
	if outerErr != nil || innerErr != nil || port == 0 {
		return errors.New("want HOSTPORT:PORT, such as 8080:3000; the host's address is always 127.0.0.1")
	}
	*p = append(*p, publication{int(hostPort), int(port)})
	return nil
}

func (p *publications) String() string { return "" }

func (p *publications) Type() string { return "HOSTPORT:PORT" }

func (p publications) check(backend string, hostNetwork bool) error {
	if len(p) > 0 && backend != computerfs.LinuxBackend {
		return errors.New("--publish needs --backend linux; the embedded shell has no ports")
	}
	if len(p) > 0 && hostNetwork {
		return errors.New("--publish cannot be used with --network, which already shares the host's ports")
	}
	return nil
}

// withPorts is [workspaceFlag.with], with ports published while use runs.
func (f *workspaceFlag) withPorts(options computerfs.Options, ports publications,
	use func(*computerfs.Workspace) error,
) error {
	return f.with(options, func(w *computerfs.Workspace) error {
		var serving sync.WaitGroup
		defer serving.Wait()
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		for _, published := range ports {
			listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: published.hostPort})
			if err != nil {
				return fmt.Errorf("--publish %d:%d: %w", published.hostPort, published.port, err)
			}
			context.AfterFunc(ctx, func() { _ = listener.Close() })
			if published.hostPort == 0 {
				warn(fmt.Sprintf("port %d is published at %s", published.port, listener.Addr()))
			}
			serving.Go(func() { published.serve(ctx, listener, w) })
		}
		return use(w)
	})
}

// serve returns when the listener is closed, and ctx has ended every connection.
func (p publication) serve(ctx context.Context, listener *net.TCPListener, w *computerfs.Workspace) {
	var passing sync.WaitGroup
	defer passing.Wait()
	for {
		outer, err := listener.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(acceptPause)
			continue
		}
		passing.Go(func() { p.pass(ctx, outer, w) })
	}
}

func (p publication) pass(ctx context.Context, outer *net.TCPConn, w *computerfs.Workspace) {
	inner, err := w.DialPort(ctx, p.port)
	if err == nil {
		splice.Join(ctx, outer, inner)
		return
	}
	if !errors.Is(err, syscall.ECONNREFUSED) && ctx.Err() == nil {
		warn(fmt.Sprintf("cannot reach port %d: %s", p.port, describe(err)))
	}
	// A reset is the nearest thing to a refusal.
	_ = outer.SetLinger(0)
	_ = outer.Close()
}
