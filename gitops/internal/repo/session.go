// Package repo finds and opens a repository, and holds what every subcommand needs of it.
//
// # Adding a subcommand
//
// A subcommand is a file in the package of its subject. That package exports Subcommands, which
// the table in gitops/dispatch.go lists.
//
//	var Subcommands = []repo.Subcommand{{
//		Name: "mv", Usage: "[OPTION]... SOURCE... DESTINATION", Summary: "Move tracked files.", Run: move,
//	}}
//
//	func move(git *repo.Session) error {
//		var force bool
//		operands := git.Parse(command.Flag("-f --force", &force, "overwrite"))
//		r := git.Repo()
//		...
//	}
//
// A returned error is printed after "fatal: " and gives status 128; command.Usagef gives the usage
// and 129; [Session.Failf] prints "error: " and gives 1; command.Exit prints nothing. What cannot
// be read (an object, the index, the configuration) ends the command through package fatal, so such
// calls return no error. Paths are from the top of the working tree, with no slash at either end.
//
// A setting that would change the subcommand's result is either read from [Session.Config], or named
// to [Session.Refuse].
package repo

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/sqlfs"
)

// The statuses of a fatal error, and of a wrong command line.
const (
	StatusFatal = 128
	StatusUsage = 129
)

// Subcommand is a row of git's table.
type Subcommand struct {
	Name, Usage, Summary string
	Run                  func(git *Session) error
}

// Defaults is what the workspace's operator has set.
type Defaults struct {
	// Name and Email are the identity of last resort.
	Name, Email string
	// UID and GID are the owner that a mount shows for the workspace's own files.
	UID, GID uint32
	// Credential, if set, returns the operator's secret for a host. It must never reach a script.
	Credential func(host string) (user, password string, ok bool)
	SSH        SSH
	// Operator is set if the operator typed this command line.
	Operator *Operator
	// Progress says that the error stream is a terminal.
	Progress bool
}

// Session is one run of a subcommand, in a repository or not. Args holds the subcommand's arguments.
type Session struct {
	*command.Env
	Subcommand Subcommand
	Defaults   Defaults

	// dispatch runs Args as a whole git command line, and returns its status.
	dispatch func(git *Session) int
	stderr   io.Writer
	repo     *Repo
	settings *config.Config
	opened   []*Repo
}

// NewSession returns the session of a git command.
func NewSession(env *command.Env, defaults Defaults, dispatch func(git *Session) int) *Session {
	return &Session{Env: env, Defaults: defaults, dispatch: dispatch, stderr: env.Stderr()}
}

// Child returns a session with other arguments, whose variables and streams can be changed alone.
func (s *Session) Child(args ...string) *Session {
	env := *s.Env
	env.Args, env.Status = args, 0
	return &Session{Env: &env, Subcommand: s.Subcommand, Defaults: s.Defaults, dispatch: s.dispatch, stderr: s.stderr}
}

// Git runs another git command, such as Git("merge", "FETCH_HEAD"). Its error is a command.Exit.
func (s *Session) Git(args ...string) error {
	defer func() { s.settings = nil }()
	return s.Child(args...).Dispatch()
}

// Dispatch is Git for a [Session.Child] whose variables or streams have been changed.
func (s *Session) Dispatch() error {
	if status := s.dispatch(s); status != 0 {
		return command.Exit(status)
	}
	return nil
}

// Steady returns the files as a view that ignores interruption, for cleaning up.
func (s *Session) Steady() *sqlfs.FS { return s.FS.WithContext(context.Background()) }

// Close closes the repositories that the session opened.
func (s *Session) Close() {
	for _, opened := range s.opened {
		opened.Objects.Close()
	}
}

// Chdir moves the session, and the programs that it runs, to another directory.
func (s *Session) Chdir(dir string) error {
	moved, err := s.FS.Chdir(dir)
	if err != nil {
		return err
	}
	dir, err = moved.Getwd()
	s.FS, s.Shell, s.repo, s.settings = moved, overlay{Shell: s.Shell, dir: dir}, nil, nil
	return err
}

// Setenv sets a variable for the session and the programs that it runs.
func (s *Session) Setenv(name, value string) {
	s.Shell, s.settings = overlay{Shell: s.Shell, name: name, value: value}, nil
}

// overlay is a shell with one more variable, or another directory.
type overlay struct {
	command.Shell
	name, value, dir string
}

func (o overlay) LookupEnv(name string) (string, bool) {
	if name == o.name {
		return o.value, true
	}
	return o.Shell.LookupEnv(name)
}

func (o overlay) Environ() []string {
	if o.name == "" {
		return o.Shell.Environ()
	}
	others := slices.DeleteFunc(slices.Clone(o.Shell.Environ()), func(pair string) bool {
		return strings.HasPrefix(pair, o.name+"=")
	})
	return append(others, o.name+"="+o.value)
}

func (o overlay) Run(call command.Call) (int, error) {
	if call.Environ == nil {
		call.Environ = o.Environ()
	}
	if call.Dir == "" {
		call.Dir = o.dir
	}
	return o.Shell.Run(call)
}

// Parse reads the subcommand's options, and returns its operands. It knows --end-of-options, and the
// --no- form of each option that can be taken back (see [command.Option.Negated]).
func (s *Session) Parse(options ...command.Option) []string {
	return s.ParseWith(command.Parser{Options: options})
}

// ParseWith is Parse with the parser's other settings.
func (s *Session) ParseWith(parser command.Parser) []string {
	parser.Usage, parser.Summary = s.Subcommand.Name+" "+s.Subcommand.Usage, s.Subcommand.Summary
	parser.Negations, parser.EndWord = true, "--end-of-options"
	return fatal.Must(parser.Parse(s.Env, s.Args))
}

// ParseDashes is Parse for a subcommand in which "--" parts revisions from paths.
func (s *Session) ParseDashes(options ...command.Option) (before, after []string, dashes bool) {
	operands := s.ParseWith(command.Parser{Options: options, KeepDashes: true})
	if at := slices.Index(operands, "--"); at >= 0 {
		return operands[:at:at], operands[at+1:], true
	}
	return operands, nil, false
}

// Notef prints a line to the error stream. As with real git, that overtakes any output which has
// not been flushed.
func (s *Session) Notef(format string, args ...any) {
	fmt.Fprintln(s.stderr, command.Errorf(format, args...))
}

// Silence drops the session's messages, for a [Session.Child] whose failure is expected.
func (s *Session) Silence() { s.stderr = io.Discard }

// Failf prints a line that starts with "error: ", and returns the error that means status 1.
func (s *Session) Failf(format string, args ...any) error {
	s.Notef("error: "+format, args...)
	return command.Exit(1)
}

// Advise prints each line of text after "hint: ", unless advice.NAME is off.
func (s *Session) Advise(name, text string) {
	if s.Config().Bool("advice."+name, true) {
		color := ""
		if when := s.Config().Get("color.advice"); strings.EqualFold(when, "always") {
			color = colors.Slot(s.Config(), "yellow", "color.advice.hint")
		}
		for line := range strings.SplitSeq(text, "\n") {
			s.Notef("%s", colors.Paint(color, "hint: "+line))
		}
	}
}

// ReadInput returns the content of a file operand, which is "-" for the standard input.
func (s *Session) ReadInput(name string) ([]byte, error) {
	input, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	return io.ReadAll(input)
}

// Capture is Git for a command whose output is wanted. Its failure ends this command too.
func (s *Session) Capture(args ...string) string {
	var output strings.Builder
	child := s.Child(args...)
	child.Stdout = s.NewOutput(&output)
	fatal.Check(child.Dispatch())
	child.Stdout.Flush()
	return output.String()
}

// Records returns the lines of a file operand, or its NUL-ended records.
func (s *Session) Records(name string, nul bool) (records []string) {
	input := fatal.Must(s.Open(name))
	defer input.Close()
	lines := command.NewLines(input, '\n')
	if nul {
		lines = command.NewLines(input, 0)
	}
	for lines.Next() {
		records = append(records, string(lines.Bytes()))
	}
	fatal.Check(lines.Err())
	return records
}
