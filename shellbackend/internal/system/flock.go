package system

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

var flockCommand = command.Command{
	Name: "flock", Usage: "[OPTION]... FILE COMMAND [ARG]... | FILE -c SCRIPT | DESCRIPTOR",
	FailureStatus: statusBadUsage, Run: flock,
	Summary: "Lock a file or directory while a command runs, or lock an open descriptor.",
}

// The statuses of sysexits.h, which util-linux uses.
const (
	statusBadUsage    = 64
	statusBadData     = 65
	statusNoInput     = 66
	statusUnavailable = 69
	statusSystemError = 71
	statusCannotMake  = 73
)

// descriptorShell is a [command.Shell] that shows a program its descriptors, as ours does.
type descriptorShell interface {
	Descriptor(number int) (*sqlfs.File, error)
	RunWith(file *sqlfs.File, call command.Call) (status int, err error)
}

// locking is what flock's options ask for.
type locking struct {
	mode wiring.LockMode
	// seconds is the longest wait.
	seconds        float64
	conflictStatus int
	nonblocking    bool
	closes         bool
	noFork         bool
	verbose        bool
}

func flock(env *command.Env) error {
	l := &locking{mode: wiring.Exclusive, seconds: math.Inf(1), conflictStatus: 1}
	operands, err := parseWrapper(env,
		command.Set("-s --shared", &l.mode, wiring.Shared, "take a shared lock"),
		command.Set("-x -e --exclusive", &l.mode, wiring.Exclusive, "take an exclusive lock, the default"),
		command.Set("-u --unlock", &l.mode, wiring.Unlocked, "give up the lock"),
		command.Flag("-n --nb --nonblock --nonblocking", &l.nonblocking, "fail if the lock is held"),
		command.Func("-w --wait --timeout=SECONDS", l.setTimeout, "fail if the lock is still held after this long"),
		command.Func("-E --conflict-exit-code=N", l.setConflictStatus, "the status of those failures, not 1"),
		command.Flag("-o --close", &l.closes, "do not pass the locked descriptor to the command"),
		command.Flag("-F --no-fork", &l.noFork, "leave the lock to the command alone"),
		command.Flag("--verbose", &l.verbose, "tell how long the lock took, or why it failed"),
	)
	if err != nil {
		return err
	}
	shell, ok := env.Shell.(descriptorShell)
	switch {
	case !ok:
		return errors.New("this shell has no descriptors to lock")
	case l.closes && l.noFork:
		return errors.New("the --no-fork and --close options are incompatible")
	case len(operands) == 0:
		return command.Usagef("not enough arguments")
	case len(operands) == 1:
		return l.lockDescriptor(env, shell, operands[0])
	}
	return l.runLocked(env, shell, operands[0], operands[1:])
}

func (l *locking) setTimeout(text string) error {
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(seconds) {
		return command.Errorf("invalid timeout value: '%s'", text)
	}
	l.seconds = seconds
	return nil
}

func (l *locking) setConflictStatus(text string) error {
	status, err := strconv.Atoi(text)
	if err != nil {
		return command.Errorf("invalid exit code: '%s'", text)
	}
	if status < 0 || status > 255 {
		return errors.New("exit code out of range (expected 0 to 255)")
	}
	l.conflictStatus = status
	return nil
}

func (l *locking) lockDescriptor(env *command.Env, shell descriptorShell, text string) error {
	number, err := strconv.Atoi(text)
	if err != nil {
		return command.Errorf("bad file descriptor: '%s'", text)
	}
	file, err := shell.Descriptor(number)
	if err != nil {
		env.Warnf("%d: %s", number, wording.Reason(err))
		return command.Exit(statusBadData)
	}
	if file == nil {
		env.Warnf("%d: locking a pipe or a device by its descriptor is not supported", number)
		return command.Exit(statusBadData)
	}
	return l.lock(env, file, text)
}

func (l *locking) runLocked(env *command.Env, shell descriptorShell, name string, args []string) error {
	if args[0] == "-c" || args[0] == "--command" {
		if len(args) != 2 {
			return command.Errorf("%s requires exactly one command argument", args[0])
		}
		args = []string{cmp.Or(env.Getenv("SHELL"), "/bin/sh"), "-c", args[1]}
	}
	file, err := openLockFile(env, name)
	if err != nil {
		return err
	}
	if err := l.lock(env, file, name); err != nil {
		_ = file.Close() // it was only read
		return err
	}
	if l.verbose {
		env.Stdout.Printf("flock: executing %s\n", args[0])
		env.Stdout.Flush()
	}
	var status int
	if l.closes {
		defer file.Close()
		status, err = env.Run(command.Call{Args: args})
	} else {
		status, err = shell.RunWith(file, command.Call{Args: args})
	}
	if err != nil {
		env.Warnf("failed to execute %s: %s", args[0], wording.Reason(err))
		return command.Exit(statusUnavailable)
	}
	return command.Exit(status)
}

func openLockFile(env *command.Env, name string) (*sqlfs.File, error) {
	// The command's children may keep the file after this process has ended.
	view := env.FS.WithContext(context.WithoutCancel(env.Context))
	file, err := view.OpenFile(name, syscall.O_RDONLY|syscall.O_CREAT, 0o666)
	if errors.Is(err, syscall.EISDIR) {
		file, err = view.Open(name)
	}
	if err == nil {
		return file, nil
	}
	env.Warnf("cannot open lock file %s: %s", name, wording.Reason(err))
	if errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOSPC) {
		return nil, command.Exit(statusCannotMake)
	}
	return nil, command.Exit(statusNoInput)
}

// lock returns nil once the file has the mode that was asked for.
func (l *locking) lock(env *command.Env, file *sqlfs.File, name string) error {
	if l.seconds < 0 {
		env.Warnf("cannot set up timer: Invalid argument")
		return command.Exit(statusSystemError)
	}
	started := time.Now()
	limited, cancel := context.WithTimeout(env.Context, durationOf(l.seconds))
	defer cancel()
	waits := !l.nonblocking && l.seconds > 0
	err := lowlevel.FS.Flock(limited, file, l.mode, waits)
	switch {
	case env.Context.Err() != nil:
		return env.Context.Err()
	case errors.Is(err, syscall.EWOULDBLOCK):
		return l.conflict(env, "failed to get lock")
	case errors.Is(err, context.DeadlineExceeded):
		return l.conflict(env, "timeout while waiting to get lock")
	case err != nil:
		env.Warnf("%s: %s", name, wording.Reason(err))
		return command.Exit(statusSystemError)
	}
	if l.verbose {
		env.Stdout.Printf("flock: getting lock took %.6f seconds\n", time.Since(started).Seconds())
	}
	return nil
}

func (l *locking) conflict(env *command.Env, reason string) error {
	if l.verbose {
		env.Warnf("%s", reason)
	}
	return command.Exit(l.conflictStatus)
}
