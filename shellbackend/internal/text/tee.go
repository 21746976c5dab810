package text

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

type teeTarget struct {
	name   string
	writer io.Writer
}

func tee(env *command.Env) error {
	mode, onError := syscall.O_TRUNC, ""
	names, err := env.Parse(
		command.Set("-a --append", &mode, syscall.O_APPEND, "add to the files"),
		command.Implied("-i --ignore-interrupts", "an interrupt ends the whole pipeline anyway"),
		command.Set("-p", &onError, "warn-nopipe", "go on when a pipe closes"),
		command.Func("--output-error[=MODE]", func(value string) (err error) {
			onError, err = command.Choose("--output-error", cmp.Or(value, "warn-nopipe"),
				"warn", "warn-nopipe", "exit", "exit-nopipe")
			return err
		}, "after a failed write: warn, warn-nopipe, exit or exit-nopipe"),
	)
	if err != nil {
		return err
	}
	targets := []teeTarget{{"standard output", env.Stdout.Direct()}}
	for _, name := range names {
		file, err := env.FS.OpenFile(name, syscall.O_WRONLY|syscall.O_CREAT|mode, 0o666)
		if err != nil && strings.HasPrefix(onError, "exit") {
			return err
		}
		if err != nil {
			env.Fail(err)
			continue
		}
		defer func() {
			if err := file.Close(); err != nil {
				env.Fail(err)
			}
		}()
		targets = append(targets, teeTarget{name, file})
	}
	return copyToAll(env, targets, onError)
}

func copyToAll(env *command.Env, targets []teeTarget, onError string) error {
	var fatal error
	err := eachBlock(env.Stdin, func(block []byte) bool {
		targets = slices.DeleteFunc(targets, func(target teeTarget) bool {
			_, err := target.writer.Write(block)
			switch closed := errors.Is(err, syscall.EPIPE); {
			case err == nil || closed && strings.HasSuffix(onError, "nopipe"):
			case closed && onError == "":
				fatal = err
			default:
				env.Fail(command.Errorf("%s: %w", wording.QuoteIfNeeded(target.name), err))
				if strings.HasPrefix(onError, "exit") {
					fatal = command.Exit(1)
				}
			}
			return err != nil
		})
		return fatal == nil && len(targets) > 0
	})
	return cmp.Or(fatal, err)
}
