package machine

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/computerfs/computerfs/internal/host/network"
	"github.com/computerfs/computerfs/linuxbackend/internal/gateway"
)

// planGateway adds to a layout what leads programs to the gateway. With the host's network there is none.
func (m *Machine) planGateway(l *layout) (err error) {
	if m.config.Network {
		return nil
	}
	grant := m.config.Grant
	if grant == nil {
		grant = &network.Grant{} // it refuses everything, and names the flag
	}
	m.gateway, err = gateway.New(grant)
	if err != nil {
		return err
	}
	m.network = m.gateway.Settings()
	for path, content := range m.network.Files {
		l.EtcFiles[strings.TrimPrefix(path, "/etc/")] = content
	}
	return nil
}

func (m *Machine) startGateway() error {
	if m.gateway == nil {
		return nil
	}
	if err := m.gateway.Start(gatewaySide{m}); err != nil {
		return fmt.Errorf("the machine's network cannot start: %w", err)
	}
	return nil
}

// refreshGateway comes before each call.
func (m *Machine) refreshGateway(told *notices) {
	if m.gateway == nil {
		return
	}
	for _, failure := range m.gateway.Refresh() {
		told.add(failure)
	}
}

func (m *Machine) closeGateway() {
	if m.gateway != nil {
		m.gateway.Close()
	}
}

// gatewaySide is a machine as its gateway sees it. A request for a socket ends when the machine does.
type gatewaySide struct{ machine *Machine }

func (s gatewaySide) Listen(address netip.AddrPort) (net.Listener, error) {
	return s.machine.Listen(context.Background(), address)
}

func (s gatewaySide) ListenPacket(address netip.AddrPort) (net.PacketConn, error) {
	return s.machine.ListenPacket(context.Background(), address)
}

func (s gatewaySide) Flush() error { return s.machine.Flush() }

func (s gatewaySide) Tell(from net.Addr, line string) { s.machine.tell(from, line) }
