package curl

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// target is where a download goes.
type target struct {
	path string
	// file is nil until there is something to put in it, and for the standard output.
	file *sqlfs.File
	// held counts the bytes that it has, and surplus those that are still to come a second time.
	held, surplus int64
	modified      time.Time
}

// safeName makes one name of a file out of text that a server may have chosen.
func safeName(text string) string {
	if text == "." || text == ".." {
		return strings.Repeat("%2E", len(text))
	}
	var name []byte
	for _, c := range []byte(text) {
		if c < ' ' || c == 0x7f || c == '/' {
			name = fmt.Appendf(name, "%%%02X", c)
		} else {
			name = append(name, c)
		}
	}
	const roomForSuffix = 19
	return string(name[:min(len(name), sqlfs.MaxName-roomForSuffix)])
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// pathFor returns where a URL is saved, under the offered name if there is one.
func (d *download) pathFor(from address, offered string) string {
	dir, base := path.Split(from.path)
	var names []string
	if d.directories {
		names = strings.FieldsFunc(dir, func(r rune) bool { return r == '/' })
		names = names[min(d.cutDirectories, len(names)):]
		if !d.noHostDirectory {
			names = slices.Insert(names, 0, strings.TrimSuffix(from.host, ":"+from.defaultPort()))
		}
	}
	for i, name := range names {
		names[i] = safeName(unescaped(name))
	}
	base = cmp.Or(offered, unescaped(cmp.Or(base, "index.html")+from.query))
	relative := strings.Join(append(names, safeName(base)), "/")
	if d.prefix == "" {
		return relative
	}
	return strings.TrimSuffix(d.prefix, "/") + "/" + relative
}

// planTarget looks at what is there already, and reports whether the URL is to be fetched.
func (d *download) planTarget() bool {
	d.path = cmp.Or(d.document, d.pathFor(d.transfer.first, ""))
	attr, err := d.env.FS.Stat(d.path)
	switch {
	case err != nil || d.document == "-" || !attr.Mode.IsRegular():
	case d.continues:
		d.held = attr.Size
	case d.document != "":
	case d.noClobber && !d.offeredNames:
		d.tellOfExisting()
		return false
	case d.newerOnly:
		d.headers = append(slices.Clip(d.headers), "If-Modified-Since: "+attr.Mtime.UTC().Format(http.TimeFormat))
	}
	return true
}

func (d *download) tellOfExisting() {
	d.say(verbose, "File %s already there; not retrieving.\n\n", wording.Cite(d.env, d.path))
}

// openTarget reports whether the body is wanted.
func (d *download) openTarget() (wanted bool, err error) {
	if d.document != "" || d.file != nil {
		return true, nil
	}
	t, planned := d.transfer, d.path
	if d.held == 0 && d.offeredNames {
		d.path = d.pathFor(t.current, t.offeredName())
	} else if d.held == 0 && d.redirectedNames {
		d.path = d.pathFor(t.current, "")
	}
	if err := d.env.FS.MkdirAll(path.Dir(d.path), 0o777); err != nil {
		return false, unwritable(d.path, err)
	}
	// A server must not choose a file to overwrite.
	if (d.continues || d.newerOnly) && d.path == planned {
		d.file, err = d.openForWriting(d.path, d.continues)
		return true, unwritable(d.path, err)
	}
	for base, number := d.path, 1; ; number++ {
		d.file, err = d.env.FS.OpenFile(d.path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			return true, unwritable(d.path, err)
		}
		if d.noClobber {
			d.tellOfExisting()
			return false, nil
		}
		d.path = base + "." + strconv.Itoa(number)
	}
}

func (d *download) write(data []byte) (err error) {
	repeated := min(d.surplus, int64(len(data)))
	d.surplus -= repeated
	data = data[repeated:]
	if file := cmp.Or(d.file, d.whole); file != nil {
		_, err = file.Write(data)
	} else {
		_, err = d.env.Stdout.Direct().Write(data)
	}
	d.held += int64(len(data))
	return unwritable(d.path, err)
}

func (d *download) closeTarget() (err error) {
	if d.file == nil {
		return nil
	}
	err = d.file.Close()
	d.file = nil
	if err == nil && !d.modified.IsZero() && !d.ownTimes {
		err = d.env.FS.Setattr(d.path, sqlfs.AttrChange{Mtime: &d.modified})
	}
	return unwritable(d.path, err)
}
