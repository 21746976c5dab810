package bucket

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
)

// progressSize is how much must arrive for a slow transfer to go on.
const progressSize = 256 << 10

var (
	errChanged = &sqlfs.Failure{
		Code: syscall.EIO, Reason: "the object has changed in its bucket since it was listed; read it again",
	}
	errTransformed = &sqlfs.Failure{
		Code: syscall.EIO, Reason: "the server did not send the bytes that were asked for, as they are stored",
	}
)

// download fills one block from one version of an object, over as many requests as it takes.
type download struct {
	*transfer
	key, etag string
	// size is the object's, and start is where the block begins in it.
	size, start int64
	data        []byte
	filled      int
}

func (s *source) fetchBlock(wanted *block, size int64) error {
	transfer, err := s.startTransfer(wanted.sharedFetch)
	if err != nil {
		return err
	}
	defer transfer.stop()
	d := &download{
		transfer: transfer, key: s.prefix + wanted.key.path, etag: quoted(wanted.key.etag),
		size: size, start: wanted.key.index * blockSize, data: make([]byte, wanted.length),
	}
	err = transfer.retry(func() (bool, error) {
		before := d.filled
		err := d.readRest()
		return d.filled > before, err
	})
	if errors.Is(err, errChanged) {
		dir, _ := split(wanted.key.path)
		s.forget(dir)
	}
	if refused, ok := errors.AsType[*refusal](err); ok && refused.Code == ArchivedCode {
		return s.archived(wanted.key.path, refused)
	}
	wanted.data = d.data
	return err
}

func (d *download) readRest() error {
	// R2 decompresses an object stored with Content-Encoding: gzip, unless gzip is accepted. But a
	// proxy may take that as permission to compress any other.
	body, err := d.open("gzip")
	if errors.Is(err, errTransformed) {
		body, err = d.open("identity")
	}
	if err != nil {
		return err
	}
	defer body.Close()
	for d.filled < len(d.data) {
		end := min(len(d.data), (d.filled/progressSize+1)*progressSize)
		count, err := io.ReadFull(body, d.data[d.filled:end])
		d.filled += count
		if err != nil {
			return err
		}
		d.progressed()
	}
	return nil
}

// open returns a body whose next byte is the first that the block lacks.
func (d *download) open(encoding string) (io.ReadCloser, error) {
	first := d.start + int64(d.filled)
	last := d.start + int64(len(d.data)) - 1
	response, err := d.client.get(d.ctx, d.key, nil, http.Header{
		"Range":           {fmt.Sprintf("bytes=%d-%d", first, last)},
		"If-Match":        {d.etag},
		"Accept-Encoding": {encoding},
	})
	if refused, ok := errors.AsType[*refusal](err); ok {
		switch refused.status {
		case http.StatusPreconditionFailed, http.StatusNotFound, http.StatusRequestedRangeNotSatisfiable:
			return nil, errChanged
		}
	}
	if err != nil {
		return nil, err
	}
	err = d.check(response, first, last)
	if err == nil && response.StatusCode == http.StatusOK { // the server has ignored the range
		err = d.skip(response.Body, first)
	}
	if err != nil {
		response.Body.Close()
		return nil, err
	}
	return response.Body, nil
}

// check makes sure that an answer holds the listed version's stored bytes: the range, or them all.
func (d *download) check(response *http.Response, first, last int64) error {
	etag, isWeak := strings.CutPrefix(response.Header.Get("ETag"), "W/")
	if quoted(etag) != d.etag {
		return errChanged
	}
	length := d.size
	if response.StatusCode != http.StatusOK {
		length = last - first + 1
		sent := response.Header.Get("Content-Range")
		if sent != "" && sent != fmt.Sprintf("bytes %d-%d/%d", first, last, d.size) {
			return errTransformed
		}
	}
	if isWeak || response.ContentLength != length {
		return errTransformed
	}
	return nil
}

func (d *download) skip(body io.Reader, count int64) error {
	for ; count > 0; count -= progressSize {
		if _, err := io.CopyN(io.Discard, body, min(count, progressSize)); err != nil {
			return err
		}
		d.progressed()
	}
	return nil
}

// quoted gives an ETag the quotes that some servers leave out.
func quoted(etag string) string { return `"` + strings.Trim(etag, `"`) + `"` }
