package transport

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// The protocol is a stream of packets, each after four hexadecimal digits of its whole length.
const (
	lengthSize = 4
	maxPacket  = 65520
	flush      = "0000"
	delimiter  = "0001"
)

// The first byte of a packet, once the stream is split into bands.
const (
	bandData = 1 + iota
	bandMessage
	bandError
)

var errHungUp = errors.New("the remote end hung up unexpectedly")

// message is packets to send.
type message []byte

func (m *message) addf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	*m = fmt.Appendf(*m, "%04x%s", lengthSize+len(text), text)
}

func (m *message) mark(special string) { *m = append(*m, special...) }

func (m message) writeTo(to io.Writer) error {
	_, err := to.Write(m)
	return err
}

// packets reads a stream of packets.
type packets struct {
	source *bufio.Reader
	buffer []byte
}

func newPackets(source io.Reader) *packets {
	return &packets{source: bufio.NewReaderSize(source, 64<<10), buffer: make([]byte, maxPacket)}
}

// next returns a packet that lasts until the next call. A flush is io.EOF, and a delimiter is empty.
func (p *packets) next() ([]byte, error) {
	digits, err := p.read(lengthSize)
	if err != nil {
		return nil, err
	}
	switch length, err := strconv.ParseUint(string(digits), 16, 16); {
	case err != nil, length > maxPacket:
		return nil, fmt.Errorf("protocol error: bad line length character: %q", digits)
	case length == 0:
		return nil, io.EOF
	default:
		return p.read(max(int(length)-lengthSize, 0))
	}
}

func (p *packets) read(size int) ([]byte, error) {
	_, err := io.ReadFull(p.source, p.buffer[:size])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errHungUp
	}
	return p.buffer[:size], err
}

// refusal returns the error that a packet of text reports, if any.
func refusal(line string) error {
	if reason, refused := strings.CutPrefix(line, "ERR "); refused {
		return errors.New("remote error: " + reason)
	}
	return nil
}

// lines returns the packets of text up to a flush.
func (p *packets) lines() (lines []string, err error) {
	for {
		packet, err := p.next()
		if errors.Is(err, io.EOF) {
			return lines, nil
		}
		line := strings.TrimSuffix(string(packet), "\n")
		if err = errors.Join(err, refusal(line)); err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
}

// bands reads the data band up to a flush, and shows the messages between its packets.
type bands struct {
	packets  *packets
	messages *relay
	// packet has been read, but not sorted; data is what is left of one that has.
	packet, data []byte
}

func (b *bands) Read(buffer []byte) (n int, err error) {
	for len(b.data) == 0 {
		if len(b.packet) == 0 {
			if b.packet, err = b.packets.next(); err != nil {
				b.messages.finish()
				return 0, err
			}
			continue
		}
		switch band, content := b.packet[0], b.packet[1:]; band {
		case bandData:
			b.data = content
		case bandMessage:
			_, _ = b.messages.Write(content) // it cannot fail
		case bandError:
			return 0, errors.New("remote error: " + strings.TrimSpace(string(content)))
		default:
			return 0, fmt.Errorf("protocol error: bad band #%d", band)
		}
		b.packet = nil
	}
	n = copy(buffer, b.data)
	b.data = b.data[n:]
	return n, nil
}
