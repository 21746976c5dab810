package command

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

// Exit is an error that ends a command with a status and no message.
type Exit int

func (e Exit) Error() string { return "exit status " + strconv.Itoa(int(e)) }

// Errorf is fmt.Errorf, but an error among the arguments is printed in the C library's words, with
// no operation or path:
//
//	command.Errorf("cannot remove '%s': %w", name, err) // cannot remove 'a': Is a directory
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

func (e reasonError) Error() string { return wording.Reason(e.cause) }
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
