// Package fatal ends a run of git from any depth, as a failed write to a command.Output does.
//
// It is for what no caller can mend: a damaged repository, a storage failure, a name that means
// nothing. Deferred calls run, so locks are released and half-done work is taken back. The stop
// never leaves gitops: the dispatcher and the typed API turn it into an error with [Catch].
package fatal

import "github.com/computerfs/computerfs/command"

type stop struct{ err error }

// Stopf ends the command with "fatal: " and the message. Errors print as in command.Errorf.
func Stopf(format string, args ...any) { panic(stop{command.Errorf(format, args...)}) }

// Check ends the command as if it had returned err, unless err is nil.
func Check(err error) {
	if err != nil {
		panic(stop{err})
	}
}

// Must returns value, having checked err.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Catch returns the error that work returned or was stopped with. Each goroutine needs its own.
func Catch(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stop:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	return work()
}
