package text

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

func tail(env *command.Env) error {
	f := follower{excerpt: excerpt{env: env}}
	misplaced := command.Func("-NUM", func(digits string) error {
		return command.Errorf("option used in invalid context -- %c", digits[0])
	}, "before at most one file, -n NUM")
	options := slices.Concat(f.options('+', "with +NUM, from the NUMth on"), f.followOptions(env))
	names, err := command.Parser{Options: append(options, misplaced)}.Parse(env, modernTailArguments(env.Args))
	if err != nil {
		return err
	}
	names = arguments.OrStdin(names)
	f.files = make([]followed, len(names))
	defer f.closeAll()
	for i, name := range names {
		file := &f.files[i]
		file.name, file.input = name, f.open(name, len(names))
		if file.input == nil {
			continue
		}
		f.shown = file
		err := f.printTail(file.input)
		f.reportRead(name, err)
		if err != nil || !f.follow {
			file.close()
		}
	}
	if !f.follow {
		return nil
	}
	return f.run()
}

// modernTailArguments rewrites a first argument such as -5, +2 or -20f, before at most one file.
func modernTailArguments(args []string) []string {
	alone := len(args) == 1 || len(args) == 2 && (args[1] == "-" || !strings.HasPrefix(args[1], "-")) ||
		(len(args) == 2 || len(args) == 3) && args[1] == "--"
	if !alone || args[0] == "" || args[0] == "-" || args[0] == "-c" || args[0][0] != '-' && args[0][0] != '+' {
		return args
	}
	end := skipDigits(args[0], 1)
	amount := args[0][:1] + cmp.Or(args[0][1:end], "10")
	unit, follow := strings.CutSuffix(args[0][end:], "f")
	var modern []string
	switch unit {
	case "", "l":
		modern = []string{"-n" + amount}
	case "c":
		modern = []string{"-c" + amount}
	case "b":
		modern = []string{"-c" + amount + "b"}
	default:
		return args
	}
	if follow {
		modern = append(modern, "-f")
	}
	return append(modern, args[1:]...)
}

func (e *excerpt) printTail(input *command.Input) error {
	out := e.env.Stdout
	start, end, seekable := input.Remainder()
	var err error
	switch {
	case e.otherEnd && e.inBytes && seekable:
		start += min(max(e.count-1, 0), end-start)
	case e.otherEnd:
		count := max(e.count-1, 0)
		return eachBlock(input, func(block []byte) bool {
			out.Bytes(block[e.advance(block, &count):])
			return true
		})
	case !seekable:
		ending, err := e.holdEnding(input, func([]byte) {})
		out.Bytes(ending)
		return err
	default:
		if start, err = e.seekEnding(input, start, end); err != nil {
			return err
		}
	}
	if _, err := input.File.Seek(start, io.SeekStart); err != nil {
		return err
	}
	return copyAll(out, io.LimitReader(input, end-start))
}
