// Package wording puts errors, file names and values into messages as the GNU tools do.
package wording

import (
	"io/fs"
	"strconv"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
)

// Reason returns the cause of err in the C library's words: "No such file or directory".
func Reason(err error) string {
	if failed, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapper has its own words
		err = failed.Err
	}
	switch cause := err.(type) { //nolint:errorlint // as above
	case syscall.Errno:
		words := cause.Error()
		return strings.ToUpper(words[:1]) + words[1:]
	case *sqlfs.Failure:
		return Reason(cause.Code) + " (" + cause.Reason + ")"
	}
	return err.Error()
}

// Describe returns err as GNU tools print it. A path error becomes "name: Reason".
func Describe(err error) string {
	if failed, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapper has its own words
		return QuoteIfNeeded(failed.Path) + ": " + Reason(err)
	}
	return Reason(err)
}

// Count puts a number before the right form of a noun.
func Count(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return strconv.Itoa(count) + " " + many
}
