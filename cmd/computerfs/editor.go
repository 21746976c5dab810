package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/sqlfs"
)

// keyboard is the terminal's input. A read gives up when its borrower's time is over, so that a
// command which was interrupted takes nothing from the next prompt.
type keyboard struct {
	owner atomic.Pointer[context.Context]
}

func newKeyboard(ctx context.Context) *keyboard {
	keys := &keyboard{}
	keys.owner.Store(&ctx)
	return keys
}

func (k *keyboard) lendUntil(ctx context.Context) (takeBack func()) {
	owner := k.owner.Swap(&ctx)
	return func() { k.owner.Store(owner) }
}

func (k *keyboard) Read(p []byte) (int, error) {
	const pollMilliseconds = 50
	for ctx := *k.owner.Load(); ctx.Err() == nil; {
		ready, _ := unix.Poll([]unix.PollFd{{Fd: 0, Events: unix.POLLIN}}, pollMilliseconds)
		if ready > 0 && ctx.Err() == nil {
			return os.Stdin.Read(p)
		}
	}
	return 0, io.EOF
}

var errLineDropped = errors.New("the line was dropped")

// editor reads lines, with history and completion.
type editor struct {
	keys     io.Reader
	terminal *term.Terminal
	files    *sqlfs.FS
	session  *computerfs.Session
	dropped  bool
}

func newEditor(keys io.Reader, files *sqlfs.FS, session *computerfs.Session) *editor {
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
	} else if errors.Is(err, io.EOF) {
		fmt.Fprint(os.Stderr, "exit\r\n")
	}
	return line, err
}

const wordBreaks = " \t;|&<>()=`"

// complete extends the word before the cursor as far as all its candidates agree, or lists them.
func (e *editor) complete(line string, cursor int, key rune) (string, int, bool) {
	if key != '\t' {
		return "", 0, false
	}
	start := cursor
	for start > 0 && (!strings.Contains(wordBreaks, line[start-1:start]) || strings.HasSuffix(line[:start-1], `\`)) {
		start--
	}
	word, before := strings.ReplaceAll(line[start:cursor], `\`, ""), strings.TrimRight(line[:start], " \t")
	var candidates []string
	if !strings.Contains(word, "/") && (before == "" || strings.ContainsAny(before[len(before)-1:], ";|&(`")) {
		candidates = e.session.CommandNames(word)
	} else {
		candidates = e.fileNames(word)
	}
	if len(candidates) == 0 {
		return line, cursor, true
	}
	shared := slices.Min(candidates)
	for !strings.HasPrefix(slices.Max(candidates), shared) || !utf8.ValidString(shared) {
		shared = shared[:len(shared)-1]
	}
	if shared == word && len(candidates) > 1 {
		fmt.Fprintln(e.terminal, printable(strings.Join(candidates[:min(len(candidates), 100)], "  ")))
	}
	completed := line[:start]
	for _, character := range shared {
		if strings.ContainsRune(wordBreaks+`\'"$*?[]{}#!`, character) {
			completed += `\`
		}
		completed += string(character)
	}
	if len(candidates) == 1 && !strings.HasSuffix(shared, "/") {
		completed += " "
	}
	return completed + line[cursor:], len(completed), true
}

func (e *editor) fileNames(word string) (names []string) {
	dir, prefix := path.Split(word)
	files, err := e.files.Chdir(e.session.Directory())
	if err != nil {
		return nil
	}
	entries, _ := files.ReadDir(dir + ".") // a directory that cannot be read has nothing to offer
	for _, entry := range entries {
		if name := entry.Name; strings.HasPrefix(name, prefix) && (prefix != "" || name[0] != '.') {
			if target, _ := files.Stat(dir + name); target.Mode.IsDir() {
				name += "/"
			}
			names = append(names, dir+name)
		}
	}
	return names
}
