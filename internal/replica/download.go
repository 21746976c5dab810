package replica

import (
	"bufio"
	"context"
	"io"

	"github.com/superfly/ltx"
)

// While one file is being applied, the first bytesAhead of the next filesAhead are fetched.
const (
	filesAhead = 16
	bytesAhead = 256 << 10
)

// downloadInOrder sends, for each file, a channel that will have its content. It ends with ctx.
func (f *files) downloadInOrder(ctx context.Context, infos []*ltx.FileInfo) <-chan chan io.Reader {
	downloads := make(chan chan io.Reader, filesAhead)
	go func() {
		defer close(downloads)
		for _, info := range infos {
			ready := make(chan io.Reader, 1)
			select {
			case downloads <- ready:
			case <-ctx.Done():
				return
			}
			go func() {
				content := bufio.NewReaderSize(&download{ctx: ctx, files: f, info: info}, bytesAhead)
				_, _ = content.Peek(bytesAhead) // the read that needs what is missing asks again
				ready <- content
			}()
		}
	}()
	return downloads
}

// download is the content of a file. When a connection that has brought some of it breaks, as one
// that waits its turn may, it asks for the rest.
type download struct {
	ctx   context.Context
	files *files
	info  *ltx.FileInfo

	body io.ReadCloser
	// start is where the body began.
	start, offset int64
}

func (d *download) Read(p []byte) (count int, err error) {
	if d.offset >= d.info.Size {
		return 0, io.EOF
	}
	if d.body == nil {
		d.start = d.offset
		if d.body, err = d.files.OpenLTXFile(d.ctx, d.info.Level, d.info.MinTXID, d.info.MaxTXID, d.start, 0); err != nil {
			d.body = nil
			return 0, err
		}
	}
	count, err = d.body.Read(p)
	if d.offset += int64(count); err != nil || d.offset >= d.info.Size {
		_ = d.body.Close() // it was only read
		d.body = nil
	}
	if d.offset > d.start {
		err = nil
	}
	return count, err
}
