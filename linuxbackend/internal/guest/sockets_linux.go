package guest

import (
	"fmt"
	"net"
	"net/netip"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

const dialTimeout = 10 * time.Second

type socket interface {
	syscall.Conn
	Close() error
}

// openSocket gives the host a socket that lives in the machine's network.
func openSocket(host *link.Link, id uint64, request link.SocketRequest) {
	opened, err := newSocket(request)
	if err == nil {
		defer opened.Close()
		err = sendSocket(host, id, opened)
	}
	if err != nil {
		_ = host.Send(link.Message{ID: id, Failed: link.FailureOf(err)}) // if the host has gone, so will we
	}
}

func sendSocket(host *link.Link, id uint64, opened socket) error {
	raw, err := opened.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Control(func(descriptor uintptr) {
		_ = host.Send(link.Message{ID: id, Opened: &struct{}{}}, int(descriptor)) // as above
	})
}

func newSocket(request link.SocketRequest) (socket, error) {
	address, err := netip.ParseAddrPort(request.Address)
	if err != nil {
		return nil, err
	}
	if !request.Listen {
		conn, err := net.DialTimeout("tcp", address.String(), dialTimeout)
		if err != nil {
			return nil, err
		}
		return conn.(*net.TCPConn), nil
	}
	if err := addAddress(address.Addr()); err != nil {
		return nil, fmt.Errorf("cannot give the machine the address %s: %w", address.Addr(), err)
	}
	if request.Network == "udp" {
		return net.ListenUDP("udp", net.UDPAddrFromAddrPort(address))
	}
	return net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
}

// configure runs a request about an interface.
func configure(family int, do func(control int) error) error {
	control, err := unix.Socket(family, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(control)
	return do(control)
}

func raiseLoopback() error {
	return configure(unix.AF_INET, func(control int) error {
		request, err := unix.NewIfreq("lo")
		if err != nil {
			return err
		}
		request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
		return unix.IoctlIfreq(control, unix.SIOCSIFFLAGS, request)
	})
}

// aliases numbers the loopback interface's further IPv4 addresses.
var aliases atomic.Int64

// addAddress makes an address one of the loopback interface's, unless it is.
func addAddress(address netip.Addr) error {
	if probe, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(address, 0))); err == nil {
		return probe.Close()
	}
	if address.Is4() {
		return configure(unix.AF_INET, func(control int) error { return addAlias(control, address) })
	}
	return configure(unix.AF_INET6, func(control int) error {
		const loopbackIndex = 1
		request := struct { // in6_ifreq
			address      [16]byte
			prefixLength uint32
			index        int32
		}{address.As16(), 128, loopbackIndex}
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(control), unix.SIOCSIFADDR, uintptr(unsafe.Pointer(&request)))
		if errno != 0 {
			return errno
		}
		return nil
	})
}

func addAlias(control int, address netip.Addr) error {
	request, err := unix.NewIfreq(fmt.Sprint("lo:", aliases.Add(1)))
	if err != nil {
		return err
	}
	set := func(command uint, value []byte) error {
		if err := request.SetInet4Addr(value); err != nil {
			return err
		}
		return unix.IoctlIfreq(control, command, request)
	}
	if err := set(unix.SIOCSIFADDR, address.AsSlice()); err != nil {
		return err
	}
	return set(unix.SIOCSIFNETMASK, net.CIDRMask(32, 32))
}
