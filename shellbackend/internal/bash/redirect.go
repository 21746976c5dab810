package bash

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
	"github.com/computerfs/computerfs/sqlfs"
)

// redirection remembers what a command's redirections displaced.
type redirection struct{ displaced []displaced }

type displaced struct {
	descriptor int
	file       *stream.File
}

func (r *redirection) install(sh *shell, descriptor int, file *stream.File) {
	r.displaced = append(r.displaced, displaced{descriptor, sh.files.Swap(descriptor, file)})
	if descriptor == 0 {
		sh.redirectedInput++
	}
}

func (r *redirection) restore(sh *shell) {
	for i := len(r.displaced) - 1; i >= 0; i-- {
		old := r.displaced[i]
		if sh.keepRedirects {
			old.file.Release()
		} else {
			sh.files.Set(old.descriptor, old.file)
			if old.descriptor == 0 {
				sh.redirectedInput--
			}
		}
	}
	sh.keepRedirects = false
}

var errReported = errors.New("the cause has been printed")

// apply reports whether all the redirections could be made.
func (r *redirection) apply(sh *shell, redirects []*script.Redirect) bool {
	for _, redirect := range redirects {
		if err := r.applyOne(sh, redirect); err != nil {
			if !errors.Is(err, errReported) {
				sh.warnf("%s", err)
			}
			return false
		}
	}
	return true
}

func (r *redirection) applyOne(sh *shell, redirect *script.Redirect) error {
	if redirect.Document != nil {
		var text string
		if !sh.attempt(toLine, func() { text = sh.text(redirect.Document) }) {
			return errReported
		}
		return r.place(sh, redirect, stream.Text(text))
	}
	if redirect.Operator == "<<<" {
		return r.place(sh, redirect, stream.Text(sh.text(redirect.Target)+"\n"))
	}
	targets := sh.appendFields(nil, redirect.Target)
	if len(targets) != 1 {
		return errors.New(redirect.Target.Source + ": ambiguous redirect")
	}
	target, operator := targets[0], redirect.Operator
	if operator == ">&" || operator == "<&" {
		if target == "-" || isDigits(strings.TrimSuffix(target, "-")) {
			return r.duplicate(sh, redirect, target)
		}
		if operator == "<&" || redirect.Destination() != 1 || redirect.Variable != "" {
			return errors.New(redirect.Target.Source + ": ambiguous redirect")
		}
		operator = "&>"
	}
	file, err := sh.openFor(strings.TrimPrefix(operator, "&"), target)
	if err != nil {
		return command.Errorf("%s: %w", target, err)
	}
	if operator[0] == '&' {
		r.install(sh, 2, file.Retain())
	}
	return r.place(sh, redirect, file)
}

// place gives a file to the descriptor that a redirection names or, for {name}>, to a new one.
func (r *redirection) place(sh *shell, redirect *script.Redirect, file *stream.File) error {
	descriptor := redirect.Destination()
	if redirect.Variable != "" {
		descriptor = sh.files.Free(10, 1)
	}
	if descriptor < 0 || descriptor >= stream.MaxDescriptors {
		file.Release()
		return command.Errorf("%d: %w", descriptor, syscall.EBADF)
	}
	if redirect.Variable == "" || sh.options.has(varredirClose) {
		r.install(sh, descriptor, file)
	} else {
		sh.files.Set(descriptor, file)
	}
	if redirect.Variable != "" && !sh.setReference(redirect.Variable, strconv.Itoa(descriptor)) {
		return errors.New(redirect.Variable + ": cannot assign fd to variable")
	}
	return nil
}

// duplicate makes >&N, >&N- and >&-.
func (r *redirection) duplicate(sh *shell, redirect *script.Redirect, target string) error {
	if target == "-" {
		descriptor := int64(redirect.Destination())
		if redirect.Variable != "" {
			var ok bool
			if descriptor, ok = parseInteger(sh.text(script.ParseWord("${" + redirect.Variable + "}"))); !ok {
				return errors.New(redirect.Variable + ": ambiguous redirect")
			}
		}
		r.install(sh, int(descriptor), nil)
		return nil
	}
	number, moves := strings.CutSuffix(target, "-")
	source, _ := strconv.Atoi(number) // out of range, it is not open
	if source == redirect.Destination() && redirect.Variable == "" {
		return nil
	}
	file := sh.files.Get(source)
	if file == nil {
		return command.Errorf("%s: %w", strings.TrimSuffix(redirect.Target.Source, "-"), syscall.EBADF)
	}
	err := r.place(sh, redirect, file.Retain())
	if moves && err == nil {
		sh.files.Set(source, nil)
	}
	return err
}

func (sh *shell) openFor(operator, name string) (*stream.File, error) {
	flag := syscall.O_WRONLY | syscall.O_CREAT | syscall.O_TRUNC
	switch operator {
	case "<":
		flag = syscall.O_RDONLY
	case "<>":
		flag = syscall.O_RDWR | syscall.O_CREAT
	case ">>":
		flag = syscall.O_WRONLY | syscall.O_CREAT | syscall.O_APPEND
	case ">":
		if sh.options.has(noclobber) {
			if attr, err := sh.fs.Stat(name); err != nil {
				flag |= syscall.O_EXCL
			} else if attr.Mode.IsRegular() {
				return nil, errors.New("cannot overwrite existing file")
			}
		}
	}
	return sh.open(name, flag)
}

// open opens a file that may outlive this process, and whose waiting any process can end.
func (sh *shell) open(name string, flag int) (*stream.File, error) {
	if name == "/dev/null" {
		return nullDevice(), nil
	}
	special := &specialOpener{devices: devices{sh.world, sh.process.ctx, &sh.files}}
	file, err := lowlevel.FS.WithSpecial(sh.fs.WithContext(sh.world.ctx), special).OpenFile(name, flag, 0o666)
	if err != nil {
		return nil, err
	}
	if special.opened == nil {
		return stream.Stored(file), nil
	}
	special.opened.Retain()
	return special.opened, file.Close()
}

// specialOpener keeps the file behind a FIFO or a device.
type specialOpener struct {
	devices
	opened *stream.File
}

func (s *specialOpener) OpenSpecial(attr sqlfs.Attr, flag int) (_ io.ReadWriteCloser, err error) {
	s.opened, err = s.open(attr, flag)
	return stream.Bound{Context: s.ctx, Target: s.opened}, err
}

func (sh *shell) bound(descriptor int) stream.Bound {
	return stream.Bound{Context: sh.process.ctx, Target: sh.files.Get(descriptor)}
}
