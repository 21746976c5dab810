// Package sed is GNU's stream editor.
package sed

import (
	"fmt"
	"io"

	"github.com/computerfs/computerfs/command"
)

// The statuses after a bad script or command line, a missing input, and any other failure.
const (
	statusBadUsage = 1
	statusBadInput = 2
	statusFailure  = 4
)

const usage = "[OPTION]... {script-only-if-no-other-script} [input-file]..."

// Commands lists the package's commands.
var Commands = []command.Command{{
	Name: "sed", Usage: usage, Summary: "Edit a stream of text by a script.",
	FailureStatus: statusFailure, UsageStatus: statusBadUsage, Run: sed,
}}

type settings struct {
	sources                      []source
	quiet, extended, posix       bool
	separate, inPlace, follow    bool
	sandbox, unbuffered, byBytes bool
	backup                       string
	delimiter                    byte
	wrap                         int
	// pause notices an interrupt.
	pause func()
}

func (s *settings) options(env *command.Env) []command.Option {
	expressions := 0
	return []command.Option{
		command.Flag("-n --quiet --silent", &s.quiet, "print only what the script asks for"),
		command.Func("-e --expression=SCRIPT", func(text string) error {
			expressions++
			s.sources = append(s.sources, source{text: text, number: expressions})
			return nil
		}, "add to the script"),
		command.Func("-f --file=FILE", func(name string) error { return s.addFile(env, name) },
			"add a file to the script"),
		command.Flag("-E -r --regexp-extended", &s.extended, "use extended regular expressions"),
		command.Func("-i[SUFFIX] --in-place[=SUFFIX]", func(suffix string) error {
			s.inPlace, s.separate, s.backup = true, true, suffix
			return nil
		}, "edit the files, keeping a backup if there is a SUFFIX"),
		command.Flag("--follow-symlinks", &s.follow, "with -i, edit a link's target"),
		command.Count("-l --line-length=N", &s.wrap, "wrap the l command's lines at N"),
		command.Flag("-s --separate", &s.separate, "count lines and find $ in each file"),
		command.Set("-z --null-data --zero-terminated", &s.delimiter, 0, "lines end in NUL"),
		command.Flag("-u --unbuffered", &s.unbuffered, "read no further than needed, and write at once"),
		command.Flag("--sandbox", &s.sandbox, "refuse the commands that name a file or run a program"),
		command.Flag("--posix", &s.posix, "N drops the last line, as POSIX says"),
		command.Implied("-b --binary", "files are always read as they are"),
		command.Func("--version", func(string) error {
			// Scripts look for these words to choose between GNU's -i and BSD's.
			env.Stdout.Line("sed (GNU sed) 4.9 compatible (computerfs)")
			return command.Exit(0)
		}, "show the version"),
	}
}

func (s *settings) addFile(env *command.Env, name string) error {
	input, err := env.Open(name)
	if err != nil {
		return command.Errorf("couldn't open file %s: %w", name, err)
	}
	defer input.Close()
	text, err := io.ReadAll(input)
	s.sources = append(s.sources, source{text: string(text), file: name})
	return err
}

func sed(env *command.Env) error {
	s := settings{delimiter: '\n', wrap: 70, byBytes: env.ByteLocale(), pause: env.CheckInterrupt}
	names, err := env.Parse(s.options(env)...)
	if err != nil {
		return err
	}
	if len(s.sources) == 0 {
		if len(names) == 0 {
			fmt.Fprintf(env.Stderr(), "Usage: sed %s\n", usage)
			return command.Exit(statusBadUsage)
		}
		s.sources, names = []source{{text: names[0], number: 1}}, names[1:]
	}
	script, mistake := parse(&s)
	if mistake != nil {
		env.Warnf("%s", mistake.message)
		return command.Exit(mistake.status)
	}
	if len(names) == 0 && s.inPlace {
		return command.Errorf("no input files")
	}
	if len(names) == 0 {
		names = []string{"-"}
	}
	return edit(env, &s, script, names)
}
