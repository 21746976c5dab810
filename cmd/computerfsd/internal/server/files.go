package server

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
)

// smallUpload is the most that is written in one step. More is streamed.
const smallUpload = 1 << 20

func (c *call) path() string { return "/" + c.request.PathValue("path") }

func (c *call) files() (*sqlfs.FS, error) {
	workspace, err := c.open()
	if err != nil {
		return nil, err
	}
	return workspace.FS().WithContext(c.context()), nil
}

// edit is the answer to a change of files.
type edit struct {
	ID          int64          `json:"id"`
	Path        string         `json:"path"`
	Changes     []sqlfs.Change `json:"changes"`
	ChangeCount int            `json:"changeCount"`
	CannotUndo  bool           `json:"cannotUndo,omitempty"`
	LeftOut     []note         `json:"leftOut,omitempty"`
	References  []note         `json:"references,omitempty"`
}

// pathWork changes what is at a path.
type pathWork func(files *sqlfs.FS, name string) error

// namesDirectory reports whether a path can only be a directory's.
func namesDirectory(name string) bool {
	_, base := path.Split(name)
	return base == "" || base == "." || base == ".."
}

// place returns a path with no dots, and no symlink but at its end.
func place(files *sqlfs.FS, name string) (string, error) {
	if namesDirectory(name) {
		return files.RealPath(name, sqlfs.MissingAny)
	}
	dir, base := path.Split(name)
	dir, err := files.RealPath(dir, sqlfs.MissingAny)
	return path.Join(dir, base), err
}

// record makes a change to the call's path as a command of the log. The work is given its place.
func (c *call) record(verb string, work pathWork) (edit, error) {
	workspace, err := c.open()
	if err != nil {
		return edit{}, err
	}
	var name string
	result, err := workspace.Change(c.context(), verb+" "+c.path(), func(files *sqlfs.FS) (err error) {
		name, err = place(files, c.path())
		if err != nil {
			return err
		}
		return work(files, name)
	})
	return edit{
		ID: result.ID, Path: name, Changes: append([]sqlfs.Change{}, result.Changes...),
		ChangeCount: result.ChangeCount, CannotUndo: result.CannotUndo,
	}, err
}

// change is record, and answers.
func (c *call) change(verb string, work pathWork) error {
	made, err := c.record(verb, work)
	if err != nil {
		return err
	}
	return answer(c.response, http.StatusOK, made)
}

// upload returns a body that need not be held whole.
func (c *call) upload() (io.Reader, error) {
	limit := c.server.config.MaxUpload
	if c.request.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	return http.MaxBytesReader(c.response, c.request.Body, limit), nil
}

func (s *Server) readFile(c *call) error {
	files, err := c.files()
	if err != nil {
		return err
	}
	file, err := files.Open(c.path())
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := file.Freeze()
	if err != nil {
		return err
	}
	size := content.Size()
	// A browser must never take a workspace's file for a page of this server's.
	c.Header().Set("Content-Type", "application/octet-stream")
	c.Header().Set("X-Content-Type-Options", "nosniff")
	c.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	if c.request.Method == http.MethodHead || size == 0 {
		return nil
	}
	_, err = io.CopyBuffer(c.response, content, make([]byte, min(size, smallUpload)))
	return err
}

func (s *Server) writeFile(c *call) error {
	if namesDirectory(c.path()) {
		return &fs.PathError{Op: "write", Path: c.path(), Err: syscall.EISDIR}
	}
	body, err := c.upload()
	if err != nil {
		return err
	}
	start, err := io.ReadAll(io.LimitReader(body, smallUpload))
	if err != nil {
		return err
	}
	return c.change("write", func(files *sqlfs.FS, name string) error {
		if err := files.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if len(start) < smallUpload {
			return files.WriteFile(name, start, 0o666)
		}
		return files.WriteFileFrom(name, io.MultiReader(bytes.NewReader(start), body), 0o666)
	})
}

func (s *Server) remove(c *call) error {
	recursive, err := c.flag("recursive")
	if err != nil {
		return err
	}
	// This keeps to the path as it was given: with a last slash, a symlink's place is its target's.
	return c.change("remove", func(files *sqlfs.FS, _ string) error {
		if _, err := files.Lstat(c.path()); err != nil || !recursive {
			return files.Remove(c.path())
		}
		if real, _ := files.RealPath(c.path(), sqlfs.MissingNone); real == "/" {
			return &fs.PathError{Op: "remove", Path: "/", Err: syscall.EBUSY}
		}
		return files.RemoveAll(c.path())
	})
}

func (s *Server) mkdir(c *call) error {
	recursive, err := c.flag("recursive")
	if err != nil {
		return err
	}
	return c.change("mkdir", func(files *sqlfs.FS, name string) error {
		if recursive {
			return files.MkdirAll(name, 0o777)
		}
		return files.Mkdir(name, 0o777)
	})
}

type fileInfo struct {
	Name     string    `json:"name"`
	Type     string    `json:"type"`
	Size     int64     `json:"size"`
	Mode     uint32    `json:"mode"`
	Modified time.Time `json:"modified"`
}

func describe(entry sqlfs.Entry) fileInfo {
	kinds := map[sqlfs.Mode]string{sqlfs.TypeRegular: "file", sqlfs.TypeDir: "directory", sqlfs.TypeSymlink: "symlink"}
	return fileInfo{
		entry.Name, cmp.Or(kinds[entry.Mode.Type()], "special"), entry.Size, uint32(entry.Mode.Perm()), entry.Mtime.UTC(),
	}
}

func (s *Server) stat(c *call) error {
	noFollow, err := c.flag("nofollow")
	if err != nil {
		return err
	}
	files, err := c.files()
	if err != nil {
		return err
	}
	stat := files.Stat
	if noFollow {
		stat = files.Lstat
	}
	attr, err := stat(c.path())
	if err != nil {
		return err
	}
	return answer(c.response, http.StatusOK, describe(sqlfs.Entry{Name: path.Base(c.path()), Attr: attr}))
}

func (s *Server) list(c *call) error {
	files, err := c.files()
	if err != nil {
		return err
	}
	entries, err := files.ReadDir(c.path())
	if err != nil {
		return err
	}
	infos := make([]fileInfo, len(entries))
	for i, entry := range entries {
		infos[i] = describe(entry)
	}
	return answer(c.response, http.StatusOK, infos)
}
