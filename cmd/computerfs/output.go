package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

func warn(message string) { fmt.Fprintln(os.Stderr, "computerfs: "+message) }

// describe words an error for a person. A failure's own reason says more than its code.
func describe(err error) string {
	prefix := ""
	if failed, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapper has its own words
		prefix, err = wording.QuoteIfNeeded(failed.Path)+": ", failed.Err
	}
	if failure, ok := err.(*sqlfs.Failure); ok && failure.Code != syscall.ENOSPC { //nolint:errorlint // as above
		return prefix + failure.Reason
	}
	if err == syscall.ENOSPC { //nolint:errorlint // as above
		return prefix + wording.Reason(err) + " (if the workspace is at its limit, raise it with init --quota)"
	}
	return prefix + wording.Reason(err)
}

// ifMissing adds a hint to the error of a command or snapshot that does not exist.
func ifMissing(err error, hint string) error {
	if _, isFile := errors.AsType[*fs.PathError](err); !isFile && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %s", err, hint)
	}
	return err
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// takesEscapes reports whether a file is a terminal that understands escape sequences.
func takesEscapes(file *os.File) bool { return isTerminal(file) && os.Getenv("TERM") != "dumb" }

func printJSON[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printable keeps what a script chose, such as a name, from driving the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) || !utf8.ValidString(text) {
		return strconv.Quote(text)
	}
	return text
}

// formatBytes prints a size in decimal units, as the cap is given.
func formatBytes(bytes int64) string {
	size, units := float64(bytes), []string{"B", "kB", "MB", "GB", "TB"}
	for size >= 999.5 && len(units) > 1 {
		size, units = size/1000, units[1:]
	}
	return strconv.FormatFloat(size, 'g', 3, 64) + " " + units[0]
}

func plural(count int64, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
