package curl

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/computerfs/computerfs/shellbackend/internal/codec"
)

const (
	copyBuffer = 64 << 10
	maxHead    = 300 << 10
)

// receive reads a response, and saves its body unless it is a redirect to follow.
func (t *transfer) receive(in *bufio.Reader) error {
	for t.response == nil || t.status()/100 == 1 {
		if err := t.receiveHead(in); err != nil {
			return err
		}
	}
	t.jar.store(t.current, t.response.Cookies())
	if t.takeResponse != nil {
		return t.takeResponse()
	}
	var httpError error
	if t.status() >= 400 && (t.fail || t.failWithBody) {
		httpError = fail(codeHTTP, "The requested URL returned error: %d", t.status())
	}
	switch {
	case t.follow && t.redirection() != "":
		return nil
	case t.resumeAt > 0 && t.status() == http.StatusRequestedRangeNotSatisfiable:
		return nil // the file is whole already
	case t.fail && httpError != nil:
		return httpError
	case t.resumeAt > 0 && t.status() != http.StatusPartialContent:
		return fail(codeRange, "HTTP server doesn't seem to support byte ranges. Cannot resume.")
	case t.maxSize > 0 && t.response.ContentLength > t.maxSize:
		return fail(codeTooLarge, "Maximum file size exceeded")
	}
	if err := t.receiveBody(); err != nil {
		return err
	}
	return httpError
}

func (t *transfer) receiveHead(in *bufio.Reader) error {
	head, err := readHead(in)
	if err != nil {
		return err
	}
	head = []byte(t.secrets.ConcealText(string(head)))
	t.firstByteTime = time.Since(t.begun)
	t.headerBytes += int64(len(head))
	request := &http.Request{Method: http.MethodGet}
	if t.head || t.lastMethod == http.MethodHead {
		request.Method = http.MethodHead
	}
	// Parsing takes no more than the head, so the next response can still be read from in.
	t.response, err = http.ReadResponse(bufio.NewReader(io.MultiReader(bytes.NewReader(head), in)), request)
	if err != nil {
		return fail(codeStrangeReply, "Weird server reply: %v", err)
	}
	if err := t.secrets.Conceal(t.response); err != nil {
		return fail(codeEncoding, "%v", err)
	}
	t.responseHead = string(head)
	t.trace("< ", t.responseHead)
	return t.saveHead(head)
}

// readHead returns a response's lines as they came, up to and with the empty one.
func readHead(in *bufio.Reader) (head []byte, _ error) {
	for len(head) < maxHead {
		line, err := in.ReadSlice('\n')
		switch head = append(head, line...); {
		case len(head) == 0 && errors.Is(err, io.EOF):
			return nil, fail(codeEmptyReply, "Empty reply from server")
		case len(head) > 0 && !bytes.HasPrefix(head, []byte("HTTP/")):
			return nil, fail(codeProtocol, "Received HTTP/0.9 when not allowed")
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		case bytes.HasSuffix(head, []byte("\n\r\n")) || bytes.HasSuffix(head, []byte("\n\n")):
			return head, nil
		}
	}
	return nil, fail(codeReceive, "the response's headers are over the limit of %d KiB", maxHead>>10)
}

func (t *transfer) receiveBody() error {
	wire := &wireReader{transfer: t}
	encoding := strings.ToLower(t.responseHeader("Content-Encoding"))
	if !t.compressed || t.response.Body == http.NoBody || encoding == "" || encoding == "identity" {
		return t.save(wire)
	}
	decoded, err := decode(encoding, wire)
	if err == nil {
		err = t.save(decoded)
	}
	if _, known := errors.AsType[*failure](err); err != nil && !known {
		return fail(codeEncoding, "Error while processing content unencoding: %v", err)
	}
	return err
}

func decode(encoding string, wire io.Reader) (io.Reader, error) {
	switch encoding {
	case "gzip", "x-gzip":
		return gzip.NewReader(wire)
	case "deflate":
		return zlib.NewReader(wire)
	case "zstd":
		return codec.Zstd.NewReader(wire)
	}
	return nil, fail(codeEncoding, "Unrecognized content encoding type: %s", encoding)
}

// wireReader reads a body as it was sent, counting it and giving each fault its code.
type wireReader struct{ transfer *transfer }

func (r *wireReader) Read(p []byte) (int, error) {
	t := r.transfer
	n, err := t.response.Body.Read(p)
	t.downloaded += int64(n)
	switch cutShort := errors.Is(err, io.ErrUnexpectedEOF); {
	case t.maxSize > 0 && t.downloaded > t.maxSize:
		return 0, fail(codeTooLarge, "Maximum file size exceeded")
	case cutShort && t.response.ContentLength > 0:
		return n, fail(codePartial, "transfer closed with %d bytes remaining to read",
			t.response.ContentLength-t.downloaded)
	case cutShort:
		return n, fail(codePartial, "transfer closed with outstanding read data remaining")
	case err != nil && !errors.Is(err, io.EOF):
		return n, new(failureOf(err))
	}
	return n, err
}
