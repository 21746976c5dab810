// Package link carries messages and descriptors between this program and a helper that it has started.
package link

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
)

const (
	maxFiles = 3
	// maxMessage is more than a script and a session's state take in base64.
	maxMessage = 64 << 20
)

// Link is one end of a Unix socket. A message is a four-byte length, which carries the descriptors,
// and that much JSON.
type Link[Message any] struct {
	conn    *net.UnixConn
	sending sync.Mutex // keeps messages whole
}

// New takes over a socket.
func New[Message any](socket *os.File) (*Link[Message], error) {
	defer socket.Close()
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	return &Link[Message]{conn: conn.(*net.UnixConn)}, nil
}

// Send is safe for concurrent use. The caller still owns the descriptors.
func (l *Link[Message]) Send(message Message, descriptors ...int) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(body) > maxMessage {
		return fmt.Errorf("the script exceeds the limit of %d MiB", maxMessage/4*3>>20)
	}
	var rights []byte
	if len(descriptors) > 0 {
		rights = syscall.UnixRights(descriptors...)
	}
	frame := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
	l.sending.Lock()
	defer l.sending.Unlock()
	sent, _, err := l.conn.WriteMsgUnix(frame, rights, nil)
	if err == nil && sent < len(frame) {
		_, err = l.conn.Write(frame[sent:])
	}
	return err
}

// Receive returns the next message. The caller owns its descriptors, which close on exec.
func (l *Link[Message]) Receive() (message Message, descriptors []int, err error) {
	var header [4]byte
	rights := make([]byte, syscall.CmsgSpace(4*maxFiles))
	count, rightsLength, _, _, err := l.conn.ReadMsgUnix(header[:], rights)
	if err != nil {
		return message, nil, err
	}
	if _, err := io.ReadFull(l.conn, header[count:]); err != nil {
		return message, nil, err
	}
	length := binary.BigEndian.Uint32(header[:])
	if length > maxMessage {
		return message, nil, errors.New("the other side sent a message that is too long")
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(l.conn, body); err != nil {
		return message, nil, err
	}
	controls, err := syscall.ParseSocketControlMessage(rights[:rightsLength])
	if err == nil && len(controls) > 0 {
		descriptors, err = syscall.ParseUnixRights(&controls[0])
	}
	return message, descriptors, errors.Join(err, json.Unmarshal(body, &message))
}

// Close ends the other side's Receive.
func (l *Link[Message]) Close() error { return l.conn.Close() }
