package sed

import (
	"io"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// input is the files to edit, as one stream of lines.
type input struct {
	names []string // those not yet opened
	file  *command.Input
	lines *command.Lines
	// peeked is set if lines has moved to a line that the script has not been given.
	peeked bool
	// name and line say where the pattern space came from.
	name string
	line int
	// rewrite is where the output goes, with -i.
	rewrite   *rewrite
	spareHeld []byte
}

// read moves the next line to the pattern space, or adds it, and reports whether there was one.
func (e *editor) read(add bool) bool {
	e.flushAppends()
	if !e.peek(true) {
		return false
	}
	if add {
		e.pattern.text = append(e.pattern.text, e.delimiter)
		e.checkSize(e.pattern.text)
	} else {
		e.pattern.text = e.pattern.text[:0]
	}
	e.pattern = space{append(e.pattern.text, e.lines.Bytes()...), e.lines.Terminated()}
	e.peeked, e.replaced, e.name = false, false, e.file.Name
	e.line++
	return true
}

func (e *editor) atLastLine() bool { return !e.peek(!e.separate) }

// peek reports whether there is another line, in this file or perhaps in a later one.
func (e *editor) peek(laterFiles bool) bool {
	for !e.peeked {
		if e.peeked = e.file != nil && e.lines.Next(); e.peeked {
			break
		}
		if err := e.lines.Err(); err != nil {
			panic(abort{command.Errorf("read error on %s: %w", e.file.Name, err)})
		}
		if !laterFiles || len(e.names) == 0 {
			return false
		}
		e.finishFile()
		e.openFile(e.names[0])
		e.names = e.names[1:]
	}
	return true
}

func (e *editor) openFile(name string) {
	if e.inPlace && name == "-" {
		name = "./-"
	}
	file, err := e.env.Open(name)
	if err != nil {
		e.env.Warnf("can't read %s: %s", name, wording.Reason(err))
		e.env.Status = statusBadInput
		return
	}
	e.file = file
	if e.unbuffered && file.File == nil {
		e.lines.Reset(byteReader{file})
	} else {
		e.lines.Reset(file)
	}
	if e.separate {
		e.line, e.hold.text = 0, e.hold.text[:0]
		e.resetRanges()
		e.closeReaders()
	}
	if e.inPlace {
		e.startRewrite()
	}
}

func (e *editor) finishFile() {
	if e.rewrite != nil {
		e.commitRewrite()
	}
	if e.file != nil {
		e.file.Close()
		e.file = nil
	}
}

// giveBackInput leaves a seekable standard input just after the last line that was used.
func (e *editor) giveBackInput() {
	if e.file != e.env.Stdin || e.file.File == nil || lowlevel.FS.IsSpecial(e.file.File) {
		return
	}
	unread := e.lines.Buffered()
	if e.peeked {
		unread += len(e.lines.Bytes())
		if e.lines.Terminated() {
			unread++
		}
	}
	if _, err := e.file.File.Seek(int64(-unread), io.SeekCurrent); err != nil {
		panic(abort{err})
	}
}

// byteReader takes no more from a pipe than is needed.
type byteReader struct{ io.Reader }

func (r byteReader) Read(p []byte) (int, error) { return r.Reader.Read(p[:1]) }
