package text

import (
	"io"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

func head(env *command.Env) error {
	e := excerpt{env: env}
	misplaced := command.Func("-NUM", func(digits string) error {
		return command.Usagef("invalid trailing option -- %c", digits[0])
	}, "as the first argument, -n NUM")
	options := append(e.options('-', "with -NUM, all but the last NUM"), misplaced)
	names, err := command.Parser{Options: options}.Parse(env, modernHeadArguments(env.Args))
	if err != nil {
		return err
	}
	names = arguments.OrStdin(names)
	for _, name := range names {
		if input := e.open(name, len(names)); input != nil {
			e.reportRead(name, e.printHead(input))
		}
	}
	return nil
}

// modernHeadArguments rewrites a first argument such as -5 or -2kq.
func modernHeadArguments(args []string) []string {
	if len(args) == 0 || !strings.HasPrefix(args[0], "-") || skipDigits(args[0], 1) == 1 {
		return args
	}
	end := skipDigits(args[0], 1)
	option, suffix := "-n", ""
	var flags []string
	for _, letter := range args[0][end:] {
		switch letter {
		case 'c':
			option, suffix = "-c", ""
		case 'b', 'k', 'm':
			option, suffix = "-c", string(letter)
		case 'l':
			option = "-n"
		default:
			flags = append(flags, "-"+string(letter))
		}
	}
	return slices.Concat([]string{option + args[0][1:end] + suffix}, flags, args[1:])
}

// printHead leaves a file just after what it printed, for whoever reads it next.
func (e *excerpt) printHead(input *command.Input) error {
	defer input.Close()
	out := e.env.Stdout
	switch {
	case e.otherEnd:
		return e.printAllButEnding(input)
	case e.inBytes:
		return copyAll(out, io.LimitReader(input, e.count))
	case e.count == 0:
		return nil
	}
	count, unread := e.count, 0
	err := eachBlock(input, func(block []byte) bool {
		length := e.advance(block, &count)
		out.Bytes(block[:length])
		unread = len(block) - length
		return count > 0
	})
	if unread > 0 && input.File != nil && !lowlevel.FS.IsSpecial(input.File) {
		_, err = input.File.Seek(-int64(unread), io.SeekCurrent)
	}
	return err
}

func (e *excerpt) printAllButEnding(input *command.Input) error {
	start, end, seekable := input.Remainder()
	if !seekable {
		_, err := e.holdEnding(input, e.env.Stdout.Bytes)
		return err
	}
	end, err := e.seekEnding(input, start, end)
	if err != nil {
		return err
	}
	return copyAll(e.env.Stdout, io.LimitReader(input, end-start))
}
