package server

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

// leftOutHeader counts the paths that an archive lacks.
const leftOutHeader = "Computerfs-Left-Out"

// note is a sentence about a path.
type note struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

func notesOf(all []transfer.Note) (notes []note) {
	for _, each := range all {
		notes = append(notes, note(each))
	}
	return notes
}

func (s *Server) archiveOptions() transfer.Options {
	return transfer.Options{All: true, MaxPaths: s.config.MaxArchivePaths}
}

// An archive takes one of its workspace's places for a script, since it costs as much as one.
func (s *Server) readArchive(c *call) error {
	files, err := c.files()
	if err != nil {
		return err
	}
	leave, err := c.held.running.admitCall()
	if err != nil {
		return err
	}
	defer leave()
	options := s.archiveOptions()
	options.DryRun = c.request.Method == http.MethodHead
	options.Planned = c.announceArchive
	_, err = transfer.ExportTar(c.context(), files, c.path(), c.response, options)
	return err
}

// announceArchive sets the headers, or refuses a damaged tree while a status can still say so.
func (c *call) announceArchive(plan transfer.Report) error {
	if plan.Lost > 0 {
		return fmt.Errorf("the workspace is damaged: %d of the tree's paths could not be read", plan.Lost)
	}
	c.Header().Set("Content-Type", "application/x-tar")
	c.Header().Set("X-Content-Type-Options", "nosniff")
	c.Header().Set(leftOutHeader, strconv.Itoa(len(plan.LeftOut)))
	return nil
}

func (s *Server) unpackArchive(c *call) error {
	body, err := c.upload()
	if err != nil {
		return err
	}
	if _, err := c.open(); err != nil {
		return err
	}
	leave, err := c.held.running.admitCall()
	if err != nil {
		return err
	}
	defer leave()
	from := &failingReader{Reader: body}
	options := s.archiveOptions()
	options.Force = true
	var report transfer.Report
	made, err := c.record("unpack", func(files *sqlfs.FS, dir string) (err error) {
		if found, err := files.Stat(dir); err == nil && !found.Mode.IsDir() {
			return &fs.PathError{Op: "unpack", Path: dir, Err: syscall.ENOTDIR}
		}
		report, err = transfer.ImportTar(c.context(), files, from, dir, options)
		if conflict, ok := errors.AsType[*transfer.ConflictError](err); ok {
			return conflictBelow(dir, conflict)
		}
		return explainUnpacking(err)
	})
	if from.err != nil {
		return from.err
	}
	if err != nil {
		return err
	}
	made.LeftOut = notesOf(report.LeftOut)
	made.References = notesOf(report.References)
	return answer(c.response, http.StatusOK, made)
}

func conflictBelow(dir string, conflict *transfer.ConflictError) error {
	failure := &problem{status: http.StatusConflict, Message: conflict.Error()}
	for _, each := range conflict.Conflicts {
		failure.Paths = append(failure.Paths, path.Join(dir, each.Path))
	}
	return failure
}

// explainUnpacking finds the failures that are not the server's. Those of its storage have a code, so
// one with none is about what the archive holds, such as a repository whose config cannot be read.
func explainUnpacking(err error) error {
	if err == nil {
		return nil
	}
	if _, changed := errors.AsType[*transfer.ChangedError](err); changed {
		return refusal(http.StatusConflict, "%v", err)
	}
	if failure := problemOf(err); failure.status == http.StatusInternalServerError && failure.Code == "" {
		return refusal(http.StatusBadRequest, "%s", failure.Message)
	}
	return err
}

// failingReader keeps the failure of a body, which is the true cause of whatever its reader then says.
type failingReader struct {
	io.Reader
	err error
}

func (r *failingReader) Read(p []byte) (int, error) {
	count, err := r.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return count, err
}
