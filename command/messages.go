package command

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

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

// Errorf is fmt.Errorf, but an error among the arguments is printed as its [Reason]:
//
//	command.Errorf("cannot remove %s: %w", command.Quote(name), err)
func Errorf(format string, args ...any) error {
	worded := make([]any, len(args))
	for i, arg := range args {
		if err, ok := arg.(error); ok {
			arg = reasonError{err}
		}
		worded[i] = arg
	}
	return fmt.Errorf(format, worded...)
}

type reasonError struct{ cause error }

func (e reasonError) Error() string { return Reason(e.cause) }
func (e reasonError) Unwrap() error { return e.cause }

// Usagef returns the error for a bad command line. It is printed with a pointer to --help.
func Usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// IsUsage reports whether err is about a bad command line.
func IsUsage(err error) bool {
	_, ok := errors.AsType[usageError](err)
	return ok
}

type usageError string

func (e usageError) Error() string { return string(e) }

// Quote quotes a file name for a message, as coreutils does: 'a b', "it's", 'a'$'\n”b'.
func Quote(name string) string {
	if strings.Contains(name, "'") && !strings.ContainsAny(name, "\"$`\\!") && printable(name) {
		return `"` + name + `"`
	}
	var quoted strings.Builder
	quoted.WriteByte('\'')
	escaping := false
	for len(name) > 0 {
		_, size := utf8.DecodeRuneInString(name)
		character := name[:size]
		name = name[size:]
		switch {
		case character == "'":
			quoted.WriteString(`'\''`)
			escaping = false
		case printable(character):
			if escaping {
				quoted.WriteString("''")
			}
			quoted.WriteString(character)
			escaping = false
		default:
			if !escaping {
				quoted.WriteString(`'$'`)
			}
			writeEscapes(&quoted, character)
			escaping = true
		}
	}
	quoted.WriteByte('\'')
	return quoted.String()
}

// QuoteIfNeeded is [Quote] for a name that a shell would not take as it is.
func QuoteIfNeeded(name string) string {
	if name == "" || name[0] == '#' || name[0] == '~' || !printable(name) ||
		strings.ContainsAny(name, " !\"$&'()*:;<=>?[\\^`|") {
		return Quote(name)
	}
	return name
}

// QuoteWord is [QuoteIfNeeded] for a word that no colon follows, and so may hold one.
func QuoteWord(word string) string {
	if plain := strings.ReplaceAll(word, ":", "_"); QuoteIfNeeded(plain) == plain {
		return word
	}
	return Quote(word)
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsGraphic(r)
	})
}

func writeEscapes(to *strings.Builder, bytes string) {
	for _, c := range []byte(bytes) {
		if i := strings.IndexByte("\a\b\t\n\v\f\r", c); i >= 0 {
			to.WriteString(`\` + "abtnvfr"[i:i+1])
		} else {
			fmt.Fprintf(to, `\%03o`, c)
		}
	}
}
