package link

// Text that a script may choose is carried as bytes, which JSON does not take for UTF-8.

// Message has one field set beside ID, which ties it to a command, or to a request for a socket.
type Message struct {
	ID uint64 `json:",omitempty"`

	// From the host.
	Build  *Layout        `json:",omitempty"`
	Start  *Start         `json:",omitempty"` // with the command's three streams, unless Prepare had them
	Kill   *struct{}      `json:",omitempty"`
	Socket *SocketRequest `json:",omitempty"`
	// Prepare says how the next command is likely to start, and comes with its streams.
	Prepare *Start `json:",omitempty"`
	// Changed has paths that were changed from outside the machine.
	Changed [][]byte `json:",omitempty"`

	// From the guest.
	Mounted *struct{} `json:",omitempty"` // with the FUSE device
	Ready   *struct{} `json:",omitempty"` // with the machine's /proc
	Exited  *Exit     `json:",omitempty"` // the command's bash has ended
	Ended   *Exit     `json:",omitempty"` // so has the last of its leftovers
	Opened  *struct{} `json:",omitempty"` // with the socket
	Failed  *Failure  `json:",omitempty"`
}

// Layout is what the guest mounts over the workspace.
type Layout struct {
	// Binds are read-only, and made in order. Those below /etc get their mount points from the guest.
	Binds []Bind
	// EtcFiles and EtcLinks give the content and the targets of names in /etc.
	EtcFiles map[string][]byte
	EtcLinks map[string]string
	// OwnNetwork says that the machine has a network namespace.
	OwnNetwork bool
	Bounds     Bounds
}

// Bind shows a host file or directory in the machine.
type Bind struct {
	Source, Target string
	IsDir          bool
}

// Start runs a script in bash.
type Start struct {
	Script, Dir []byte
	Environ     [][]byte
	// InSession has bash run Prelude first, and report its state as it exits.
	InSession bool
	Prelude   []byte
	// GitConfig, unless it is nil, becomes the content of GitConfigPath.
	GitConfig []byte
}

// Exit is how a command ended.
type Exit struct {
	Status int
	// Dir and State, a script that brings back the rest, are set if bash reported them.
	Dir, State []byte
	// Leftovers says that other processes of the command are still running, and that Ended will follow.
	Leftovers bool
	// Note is a line for the end of the command's stderr.
	Note string
}

// SocketRequest asks for a socket that lives in the machine.
type SocketRequest struct {
	// Network is "tcp" or "udp".
	Network, Address string
	Listen           bool
}

// Failure answers a request, or with no ID says why the machine could not be built.
type Failure struct {
	Reason string
	Errno  int
}

// The machine's fixed facts, which both sides use.
const (
	// ProcessName tells this program that it has been started as a machine's process 1.
	ProcessName = "computerfs-machine"
	// Descriptor is the guest's end of the link.
	Descriptor = 3

	Hostname = "computerfs"
	UserID   = 1000

	// Staging is where the root is built. Every Linux has it, and nothing in it is wanted, so no
	// temporary directory need be made.
	Staging = "/dev/pts"
	// CallsDir holds what the guest hands to each bash.
	CallsDir      = "/dev/calls"
	GitConfigPath = CallsDir + "/gitconfig"
)

// Tag returns the mark that every process of a command carries, as its hard limit on file locks.
// Linux has long ignored that limit, but each child inherits it, however it detaches itself, and it can
// be read from outside. A limit can only be lowered, so later commands get lower tags.
func Tag(id uint64) uint64 { return firstTag - id }

// CommandOf undoes Tag.
func CommandOf(tag uint64) (id uint64) { return firstTag - tag }

const firstTag = 1 << 62
