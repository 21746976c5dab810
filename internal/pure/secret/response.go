package secret

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Conceal masks the host's secrets in a response's headers and body. It does so whether or not this
// request carried one, since a host may show what an earlier request sent. A masked value keeps its
// length. After an error, the response must not be shown.
func (e *Exchange) Conceal(response *http.Response) error {
	if len(e.secrets) == 0 {
		return nil
	}
	response.Status = e.ConcealText(response.Status)
	for name, values := range response.Header {
		if e.ConcealText(name) != name {
			delete(response.Header, name)
		}
		for i, value := range values {
			values[i] = e.ConcealText(value)
		}
	}
	if response.Body == http.NoBody {
		return nil
	}
	for _, encoding := range response.Header.Values("Content-Encoding") {
		if e.carried && encoding != "" && !strings.EqualFold(encoding, "identity") {
			return fmt.Errorf("%s was asked not to compress its response, and did (%s): "+
				"it is withheld, since it could hold the secret", e.address, encoding)
		}
	}
	if stream, ok := response.Body.(io.ReadWriteCloser); ok && response.StatusCode == http.StatusSwitchingProtocols {
		response.Body = maskedStream{stream, &e.mask}
		return nil
	}
	response.Body = &maskedBody{source: response.Body, exchange: e}
	return nil
}

// ConcealText masks the host's secrets in a text.
func (e *Exchange) ConcealText(text string) string {
	masked := []byte(text)
	e.mask.apply(masked)
	return string(masked)
}

// ConcealError masks the host's secrets in an error, which may quote a malformed response.
func (e *Exchange) ConcealError(err error) error {
	if err == nil {
		return nil
	}
	if masked := e.ConcealText(err.Error()); masked != err.Error() {
		return errors.New(masked)
	}
	return err
}

// maskedBody masks a body as it streams by.
type maskedBody struct {
	source   io.ReadCloser
	exchange *Exchange
	buffer   []byte
	// ready can be handed on. held follows it in the buffer, and may be the start of a secret.
	ready, held []byte
	// folded is held in lower case and unmasked, since one pattern may begin with another.
	folded []byte
	err    error
}

func (b *maskedBody) Read(p []byte) (int, error) {
	for len(b.ready) == 0 && b.err == nil {
		b.fill()
	}
	if len(b.ready) == 0 {
		return 0, b.err
	}
	n := copy(p, b.ready)
	b.ready = b.ready[n:]
	return n, nil
}

func (b *maskedBody) fill() {
	mask := &b.exchange.mask
	if b.buffer == nil {
		b.buffer = make([]byte, mask.longest+32<<10)
	}
	kept := copy(b.buffer, b.held)
	n, err := b.source.Read(b.buffer[kept:])
	data := b.buffer[:kept+n]
	folded := append(b.folded, lower(data[kept:])...)
	mask.overwrite(data, folded)
	end := mask.settled(data)
	// A body that was cut short may end in part of a secret, so only a whole one gives up its end.
	if errors.Is(err, io.EOF) {
		end = len(data)
	}
	b.ready = data[:end]
	b.held = data[end:]
	b.folded = append(folded[:0], folded[end:]...)
	b.err = b.exchange.ConcealError(err)
}

func (b *maskedBody) Close() error { return b.source.Close() }

// maskedStream masks each read of a WebSocket by itself. To hold bytes back would stall a message.
type maskedStream struct {
	io.ReadWriteCloser
	mask *mask
}

func (s maskedStream) Read(p []byte) (int, error) {
	n, err := s.ReadWriteCloser.Read(p)
	s.mask.apply(p[:n])
	return n, err
}
