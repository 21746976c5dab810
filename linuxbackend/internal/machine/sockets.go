package machine

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"syscall"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

// openSocket has the guest make a socket, which stays in the machine's network wherever it is used.
func (m *Machine) openSocket(ctx context.Context, request link.SocketRequest) (*os.File, error) {
	if m.config.Network {
		return nil, errors.New("with --network the machine has no ports of its own: they are the host's")
	}
	id, inbox := m.newInbox()
	defer m.dropInbox(id)
	if err := m.guest.Send(link.Message{ID: id, Socket: &request}); err != nil {
		return nil, errStopped
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-m.done:
		return nil, errStopped
	case received := <-inbox:
		if received.Failed != nil {
			return nil, received.Failed
		}
		if len(received.descriptors) != 1 {
			return nil, syscall.EMFILE
		}
		return os.NewFile(uintptr(received.descriptors[0]), "socket"), nil
	}
}

// Listen accepts TCP connections inside the machine, on any address.
func (m *Machine) Listen(ctx context.Context, address netip.AddrPort) (net.Listener, error) {
	socket, err := m.openSocket(ctx, link.SocketRequest{Network: "tcp", Address: address.String(), Listen: true})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return net.FileListener(socket)
}

// ListenPacket is Listen for UDP.
func (m *Machine) ListenPacket(ctx context.Context, address netip.AddrPort) (net.PacketConn, error) {
	socket, err := m.openSocket(ctx, link.SocketRequest{Network: "udp", Address: address.String(), Listen: true})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return net.FilePacketConn(socket)
}

// Dial connects to a port on the machine's loopback. A server for "localhost" may be on either address.
func (m *Machine) Dial(ctx context.Context, port uint16) (net.Conn, error) {
	conn, err := m.dial(ctx, netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port))
	if errors.Is(err, syscall.ECONNREFUSED) {
		if conn, err := m.dial(ctx, netip.AddrPortFrom(netip.IPv6Loopback(), port)); err == nil {
			return conn, nil
		}
	}
	return conn, err
}

func (m *Machine) dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	socket, err := m.openSocket(ctx, link.SocketRequest{Network: "tcp", Address: address.String()})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	return &committingConn{conn, m}, nil
}

// Flush commits what the machine's processes have written. It comes before anything that they say
// leaves the machine, since closing a file there makes no commit.
func (m *Machine) Flush() error { return m.watched.Flush() }

// committingConn makes sure that whoever hears from a server can count on what it wrote before.
type committingConn struct {
	net.Conn
	machine *Machine
}

func (c *committingConn) Read(p []byte) (int, error) {
	count, err := c.Conn.Read(p)
	if flushErr := c.machine.Flush(); flushErr != nil {
		return 0, flushErr
	}
	return count, err
}

// CloseWrite passes on the end of what the other side sends.
func (c *committingConn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }
