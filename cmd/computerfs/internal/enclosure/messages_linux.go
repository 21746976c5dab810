package enclosure

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/link"
)

type peer = *link.Link[message]

func newPeer(socket *os.File) (peer, error) { return link.New[message](socket) }

// message has one field set. Names are bytes, since JSON would spoil those that are not UTF-8.
type message struct {
	// From the server to the keeper.
	Build   *layout  `json:",omitempty"`
	Changed [][]byte `json:",omitempty"`

	// From the keeper to the server. Mounted is its process id, and comes with the device and the namespace.
	// Listening comes with the listener to execs.
	Mounted      int    `json:",omitempty"`
	Listening    bool   `json:",omitempty"`
	NotListening string `json:",omitempty"`
	Failed       string `json:",omitempty"`

	// From the front to the keeper.
	Signal syscall.Signal `json:",omitempty"`
	// From the keeper to the front.
	Stop *stop `json:",omitempty"`

	// From the keeper to both.
	Ended *ending `json:",omitempty"`

	descriptors []int
}

// layout says what the keeper is to mount, and how to start the program.
type layout struct {
	Dir, Source, StartDir []byte
	SecretFile, Secret    []byte
	Subtype               string
	Variables, ReadOnly   [][]byte
}

// stop says that the program has been stopped. It may have been continued since.
type stop struct {
	Program int
	By      syscall.Signal
}

type ending struct {
	Status unix.WaitStatus
	// NotStarted is why there was no program.
	NotStarted string
	Stopped    []string
}

// receive returns a peer's messages. The channel is closed when the peer has gone.
func receive(from peer) <-chan message {
	const room = 8 // more than the keeper ever sends to the server
	messages := make(chan message, room)
	go func() {
		defer close(messages)
		for {
			received, descriptors, err := from.Receive()
			if err != nil {
				return
			}
			received.descriptors = descriptors
			messages <- received
		}
	}()
	return messages
}

func asBytes(texts []string) (all [][]byte) {
	for _, text := range texts {
		all = append(all, []byte(text))
	}
	return all
}
