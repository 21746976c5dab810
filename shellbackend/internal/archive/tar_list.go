package archive

import (
	"archive/tar"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

// memberTypes pairs the kinds of member with the kinds of file.
var memberTypes = [...]struct {
	flag byte
	mode sqlfs.Mode
}{
	{tar.TypeDir, sqlfs.TypeDir}, {tar.TypeSymlink, sqlfs.TypeSymlink}, {tar.TypeFifo, sqlfs.TypeFIFO},
	{tar.TypeChar, sqlfs.TypeChar}, {tar.TypeBlock, sqlfs.TypeBlock},
}

func typeFlag(mode sqlfs.Mode) byte {
	for _, pair := range memberTypes {
		if pair.mode == mode.Type() {
			return pair.flag
		}
	}
	return tar.TypeReg
}

func modeOf(header *tar.Header) sqlfs.Mode {
	perm := sqlfs.Mode(header.Mode).Perm()
	for _, pair := range memberTypes {
		if pair.flag == header.Typeflag {
			return pair.mode | perm
		}
	}
	return sqlfs.TypeRegular | perm
}

// lister describes members as ls -l would.
type lister struct {
	zone              *time.Location
	fullTime, numeric bool
	// ownerWidth is that of the owner and the size together. It only grows.
	ownerWidth int
}

// announce prints what the verbosity asks about a member, but never into an archive or its content.
func (t *tarRun) announce(header *tar.Header) {
	if t.verbosity == 0 {
		return
	}
	var out io.Writer = t.env.Stdout
	if t.toOutput || t.archive == "-" && t.operation == 'c' {
		out = t.env.Stderr()
	}
	text := wording.Escape(header.Name, "", t.env.ByteLocale())
	if t.verbosity > 1 {
		text = t.details(header) + text
		target := wording.Escape(header.Linkname, "", t.env.ByteLocale())
		if header.Typeflag == tar.TypeSymlink {
			text += " -> " + target
		} else if header.Typeflag == tar.TypeLink {
			text += " link to " + target
		}
	}
	fmt.Fprintln(out, text)
}

func (l *lister) details(header *tar.Header) string {
	mode, size, layout := filemode.String(modeOf(header)), strconv.FormatInt(header.Size, 10), "2006-01-02 15:04"
	switch header.Typeflag {
	case tar.TypeLink:
		mode = "h" + mode[1:]
	case tar.TypeChar, tar.TypeBlock:
		size = fmt.Sprintf("%d,%d", header.Devmajor, header.Devminor)
	}
	if l.fullTime {
		layout = time.DateTime
	}
	account := func(name string, id int) string {
		if name == "" || l.numeric {
			return strconv.Itoa(id)
		}
		return name
	}
	owner := account(header.Uname, header.Uid) + "/" + account(header.Gname, header.Gid)
	l.ownerWidth = max(l.ownerWidth, len(owner)+1+len(size))
	return fmt.Sprintf("%s %s%*s %s ", mode, owner, l.ownerWidth-len(owner), size,
		header.ModTime.In(l.zone).Format(layout))
}
