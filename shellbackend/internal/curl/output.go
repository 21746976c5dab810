package curl

import (
	"errors"
	"io"
	"mime"
	"path"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// output is where a transfer's body goes. A file is opened only when there is something to put in
// it, so a transfer that fails early leaves an existing one alone.
type output struct {
	name   string // "" for the standard output
	remote bool   // whether the name came from the URL
	file   *sqlfs.File
}

func (t *transfer) planOutput(name string) error {
	if name == "-" {
		return nil
	}
	if t.output.remote = name == remoteName; t.output.remote {
		name = t.first.path[strings.LastIndexByte(t.first.path, '/')+1:]
	}
	if name == "" && !(t.output.remote && t.headerName) {
		return fail(codeWrite, "Remote file name has no length!")
	}
	t.output.name = t.inOutputDir(name)
	return nil
}

func (t *transfer) inOutputDir(name string) string {
	if t.outputDir == "" {
		return name
	}
	return t.outputDir + "/" + name
}

// offeredName returns the last part of the name in Content-Disposition, or "".
func (t *transfer) offeredName() string {
	_, parameters, _ := mime.ParseMediaType(t.responseHeader("Content-Disposition"))
	name := parameters["filename"]
	return name[strings.LastIndexAny(name, `/\`)+1:]
}

func (t *transfer) openOutput() (err error) {
	out := &t.output
	if out.file != nil || out.name == "" && !out.remote {
		return nil
	}
	flags := syscall.O_WRONLY | syscall.O_CREAT | syscall.O_TRUNC
	if offered := t.offeredName(); t.headerName && out.remote && offered != "" {
		// A server must not choose a file to overwrite.
		out.name, flags = t.inOutputDir(offered), flags|syscall.O_EXCL
	} else if t.resumeAt > 0 {
		flags = syscall.O_WRONLY | syscall.O_CREAT | syscall.O_APPEND
	}
	if t.createDirs {
		err = t.env.FS.MkdirAll(path.Dir(out.name), 0o750)
	}
	if err == nil {
		out.file, err = t.env.FS.OpenFile(out.name, flags, 0o666)
	}
	return unwritable(out.name, err)
}

func unwritable(name string, err error) error {
	if err == nil {
		return nil
	}
	return fail(codeWrite, "Failure writing output to %s: %s", wording.Quote(name), wording.Reason(err))
}

func (t *transfer) write(data []byte) error {
	if t.sink != nil {
		return t.sink(data)
	}
	if err := t.openOutput(); err != nil {
		return err
	}
	if t.output.file != nil {
		_, err := t.output.file.Write(data)
		return unwritable(t.output.name, err)
	}
	// curl ignores SIGPIPE, and reports a closed pipe like any other fault.
	if _, err := t.env.Stdout.Direct().Write(data); err != nil {
		return fail(codeWrite, "Failure writing output to destination")
	}
	return nil
}

// save copies a body to the output.
func (t *transfer) save(from io.Reader) error {
	buffer := make([]byte, copyBuffer)
	for {
		t.env.CheckInterrupt()
		n, err := from.Read(buffer)
		if n > 0 {
			if err := t.write(buffer[:n]); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return t.openOutput()
		}
		if err != nil {
			return err
		}
	}
}

// saveHead copies a response's headers to where -D and -i want them.
func (t *transfer) saveHead(head []byte) error {
	if t.headerFile != "" {
		if err := t.writeFile(t.headerFile, head, t.headersSaved); err != nil {
			return err
		}
		t.headersSaved = true
	}
	if t.include || t.head {
		return t.write(head)
	}
	return nil
}

// writeFile writes to a file that an option names, where "-" is the standard output.
func (s *session) writeFile(name string, data []byte, appends bool) error {
	if name == "-" {
		s.env.Stdout.Bytes(data)
		return nil
	}
	flags := syscall.O_WRONLY | syscall.O_CREAT | syscall.O_TRUNC
	if appends {
		flags = syscall.O_WRONLY | syscall.O_CREAT | syscall.O_APPEND
	}
	file, err := s.env.FS.OpenFile(name, flags, 0o666)
	if err == nil {
		_, err = file.Write(data)
		err = errors.Join(err, file.Close())
	}
	return unwritable(name, err)
}

// closeOutput ends an attempt that gave err, and returns its final error.
func (t *transfer) closeOutput(err error) error {
	file := t.output.file
	if file == nil {
		return err
	}
	t.output.file = nil
	special := lowlevel.FS.IsSpecial(file)
	closeErr := file.Close()
	if err == nil {
		err = unwritable(t.output.name, closeErr)
	}
	if err != nil && t.removeOnError && !special {
		_ = t.env.FS.Unlink(t.output.name) // the transfer's error is the one to tell
	}
	return err
}
