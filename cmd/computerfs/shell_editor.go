package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/computerfs/computerfs/sqlfs"
)

var errLineDropped = errors.New("the line was dropped")

// editor reads lines, with history and completion.
type editor struct {
	keys     io.Reader
	terminal *term.Terminal
	files    *sqlfs.FS
	session  conversation
	dropped  bool
}

func newEditor(keys io.Reader, files *sqlfs.FS, session conversation) *editor {
	e := &editor{keys: keys, files: files, session: session}
	e.terminal = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{e, os.Stderr}, "")
	e.terminal.AutoCompleteCallback = e.complete
	return e
}

// Read turns Ctrl-C, which the terminal package takes for the end of input, into an empty line.
func (e *editor) Read(p []byte) (int, error) {
	const interrupt, clearAndEnter = 3, "\x05\x15\r"
	count, err := e.keys.Read(p)
	if bytes.IndexByte(p[:count], interrupt) >= 0 {
		e.dropped = true
		return copy(p, clearAndEnter), nil
	}
	return count, err
}

func (e *editor) readLine(prompt string) (string, error) {
	state, err := term.MakeRaw(0)
	if err != nil {
		return "", err
	}
	defer term.Restore(0, state) //nolint:errcheck // it fails only if the terminal has gone
	if width, height, err := term.GetSize(0); err == nil && width > 0 {
		_ = e.terminal.SetSize(width, height) // as above
	}
	e.terminal.SetPrompt(prompt)
	e.dropped = false
	line, err := e.terminal.ReadLine()
	if e.dropped {
		return "", errLineDropped
	}
	if errors.Is(err, io.EOF) {
		fmt.Fprint(os.Stderr, "exit\r\n")
	}
	return line, err
}
