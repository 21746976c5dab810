package transport

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// The protocol is a stream of packets, each after four hexadecimal digits of its whole length.
const (
	lengthSize = 4
	maxPacket  = 65520
	flush      = "0000"
	delimiter  = "0001"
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

// atBands reports whether the next packet is the first of a stream that is split into bands.
func (p *packets) atBands() bool {
	start, _ := p.source.Peek(lengthSize) // next reports a failure
	if length, err := strconv.ParseUint(string(start), 16, 16); err != nil || length <= lengthSize {
		return false
	}
	start, err := p.source.Peek(lengthSize + 1)
	return err == nil && sideband.Channel(start[lengthSize]) <= sideband.ErrorMessage
}

// bands reads the data band up to a flush, and shows the messages between its packets.
type bands struct {
	demuxer  *sideband.Demuxer
	messages *relay
	ended    bool
}

func newBands(from *packets, messages *relay) *bands {
	demuxer := sideband.NewDemuxer(sideband.Sideband64k, unending{from.source})
	demuxer.Progress = messages
	return &bands{demuxer: demuxer, messages: messages}
}

func (b *bands) Read(buffer []byte) (int, error) {
	if b.ended {
		return 0, io.EOF
	}
	n, err := b.demuxer.Read(buffer)
	if err == nil {
		return n, nil
	}
	b.ended = true
	b.messages.finish()
	if reason, isRemote := strings.CutPrefix(err.Error(), "unexpected error: "); isRemote {
		return n, errors.New("remote error: " + strings.TrimSpace(reason))
	}
	return n, err
}

// unending is a stream that must not end, since the demuxer would take that for a flush.
type unending struct{ io.Reader }

func (u unending) Read(buffer []byte) (int, error) {
	n, err := u.Reader.Read(buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return n, errHungUp
	}
	return n, err
}

// words splits a line at its spaces. A name may hold any other character that Unicode calls one.
func words(line string) []string {
	return strings.FieldsFunc(line, func(c rune) bool { return c == ' ' })
}
