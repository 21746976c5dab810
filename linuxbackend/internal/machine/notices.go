package machine

import (
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/computerfs/computerfs/internal/host/tag"
	"github.com/computerfs/computerfs/linuxbackend/internal/gateway"
	"github.com/computerfs/computerfs/linuxbackend/internal/link"
)

// maxNotices is how many different lines one command is told.
const maxNotices = 20

// notices are the lines about the network on one command's stderr. Each is written once, however
// often a program tries again.
type notices struct {
	// pipe is the reading end of the command's stderr.
	pipe *os.File

	mutex sync.Mutex // guards told
	told  []string
}

// add writes to the pipe itself, which keeps a line in order with the program's own complaint. It
// never waits, so a reader that has stopped cannot hold up the gateway.
func (n *notices) add(line string) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	raw, err := n.pipe.SyscallConn()
	if err != nil || len(n.told) == maxNotices || slices.Contains(n.told, line) {
		return
	}
	_ = raw.Control(func(reader uintptr) { // it fails once the command has closed its stderr
		writer, err := syscall.Open(fmt.Sprint("/proc/self/fd/", reader),
			syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
		if err != nil {
			return
		}
		defer syscall.Close(writer)
		if _, err := syscall.Write(writer, []byte(line+"\n")); err == nil {
			n.told = append(n.told, line)
		}
	})
}

func (m *Machine) addNotices(id uint64, pipes *streams) *notices {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.notices[id] = &notices{pipe: pipes.outputs[len(pipes.outputs)-1].pipe}
	return m.notices[id]
}

func (m *Machine) dropNotices(id uint64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.notices, id)
}

// tell gives a line to the command that has a socket or, if that has been closed, to the newest.
func (m *Machine) tell(from net.Addr, line string) {
	m.mutex.Lock()
	commands := maps.Clone(m.notices)
	m.mutex.Unlock()
	if len(commands) == 0 {
		return
	}
	id := slices.Max(slices.Collect(maps.Keys(commands)))
	if len(commands) > 1 {
		if owner := m.ownerOf(from); commands[owner] != nil {
			id = owner
		}
	}
	commands[id].add(line)
}

// ownerOf returns the id of the command that has a socket open, or 0.
func (m *Machine) ownerOf(local net.Addr) uint64 {
	socket := "socket:[" + m.inodeOf(local) + "]"
	proc := fmt.Sprint("/proc/", m.pid, "/root/proc/")
	descriptors, _ := filepath.Glob(proc + "[0-9]*/fd/*") // the pattern is well formed
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); target != socket {
			continue
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(descriptor, proc), "/")
		process, _ := strconv.ParseUint(name, 10, 32)
		return m.credits.commandOf(uint32(process))
	}
	return 0
}

func (m *Machine) inodeOf(local net.Addr) string {
	const addressField, inodeField = 1, 9
	wanted, _ := netip.ParseAddrPort(local.String()) // a failure matches no socket
	for line := range strings.Lines(m.readTable(local.Network()) + m.readTable(local.Network()+"6")) {
		fields := strings.Fields(line)
		if len(fields) <= inodeField || fields[inodeField] == "0" {
			continue
		}
		address := gateway.ParseProcAddress(fields[addressField])
		if address == wanted || address.Addr().IsUnspecified() && address.Port() == wanted.Port() {
			return fields[inodeField]
		}
	}
	return ""
}

// readTable returns a file of the machine's /proc/net, or nothing if the kernel lacks it.
func (m *Machine) readTable(name string) string {
	text, _ := os.ReadFile(fmt.Sprint("/proc/", m.pid, "/net/", name))
	return string(text)
}

// commandOf returns the id of a process's command.
func (c *credits) commandOf(process uint32) uint64 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.isOpen {
		return 0
	}
	return link.CommandOf(tag.Read(c.proc, process))
}

// unroutedNote explains "Network is unreachable", if a program has met it since the last command
// ended. One that dials an IP address with no proxy never comes to the gateway, but the kernel counts it.
func (m *Machine) unroutedNote() string {
	if m.gateway == nil {
		return ""
	}
	count := m.countUnrouted()
	if m.unrouted.Swap(count) >= count {
		return ""
	}
	return "a program tried to connect to an address that is not an allowed host: grant it with --allow-host ADDRESS:PORT"
}

func (m *Machine) countUnrouted() uint64 {
	// IPv4 has a line of names and a line of counts. IPv6 has a line for each name and its count.
	names, rest, _ := strings.Cut(m.readTable("snmp"), "\n")
	counts := strings.Fields(rest)
	var version4, version6 uint64
	if i := slices.Index(strings.Fields(names), "OutNoRoutes"); i >= 0 && i < len(counts) {
		version4, _ = strconv.ParseUint(counts[i], 10, 64)
	}
	_, rest, _ = strings.Cut(m.readTable("snmp6"), "Ip6OutNoRoutes")
	_, _ = fmt.Sscan(rest, &version6) // a kernel may have no IPv6
	return version4 + version6
}
