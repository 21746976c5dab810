package replica

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/superfly/ltx"
)

// writeSize is the most that is gathered of pages in a row.
const writeSize = 1 << 20

// apply writes a database from the files of a plan, each over those before it. Litestream's own
// restore merges them into one more file and decodes that, at several times the cost.
func (f *files) apply(ctx context.Context, plan []*ltx.FileInfo, path string) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	database := &pageWriter{file: file, buffer: bufio.NewWriterSize(file, writeSize)}
	downloads := f.downloadInOrder(ctx, plan)
	for _, info := range plan {
		download, ok := <-downloads
		if !ok {
			return ctx.Err()
		}
		if err := database.apply(<-download); err != nil {
			return fmt.Errorf("%s: %w", ltx.FormatFilename(info.MinTXID, info.MaxTXID), err)
		}
	}
	return database.finish()
}

// pageWriter is a database that is being restored.
type pageWriter struct {
	file   *os.File
	buffer *bufio.Writer
	// offset is where the buffer's next byte belongs.
	offset int64
	// latest is the header of the last file, and written says which pages any has held, from page 1.
	latest  ltx.Header
	written []bool
}

func (w *pageWriter) apply(content io.Reader) error {
	decoder := ltx.NewDecoder(content)
	if err := decoder.DecodeHeader(); err != nil {
		return err
	}
	header := decoder.Header()
	if !ltx.IsContiguous(w.latest.MaxTXID, header.MinTXID, header.MaxTXID) {
		return fmt.Errorf("it does not follow commit %s", w.latest.MaxTXID)
	}
	w.latest = header
	w.written = append(w.written, make([]bool, max(0, int(header.Commit)-len(w.written)))...)
	var page ltx.PageHeader
	for data := make([]byte, header.PageSize); ; {
		err := decoder.DecodePage(&page, data)
		if errors.Is(err, io.EOF) {
			return decoder.Close() // which verifies the checksum
		}
		if err != nil {
			return err
		}
		if page.Pgno > header.Commit {
			return fmt.Errorf("page %d is past its end", page.Pgno)
		}
		if err := w.write(page.Pgno, data); err != nil {
			return err
		}
	}
}

func (w *pageWriter) write(number uint32, data []byte) error {
	offset := int64(number-1) * int64(len(data))
	if offset != w.offset {
		if err := w.buffer.Flush(); err != nil {
			return err
		}
		if _, err := w.file.Seek(offset, io.SeekStart); err != nil {
			return err
		}
	}
	w.offset, w.written[number-1] = offset+int64(len(data)), true
	_, err := w.buffer.Write(data)
	return err
}

func (w *pageWriter) finish() error {
	for i, written := range w.written[:w.latest.Commit] {
		if number := uint32(i + 1); !written && number != w.latest.LockPgno() { // SQLite never uses that one
			return fmt.Errorf("no file has page %d", number)
		}
	}
	return errors.Join(w.buffer.Flush(), w.file.Truncate(int64(w.latest.Commit)*int64(w.latest.PageSize)), w.file.Sync())
}
