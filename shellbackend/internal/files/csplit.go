package files

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"strconv"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/sqlfs"
)

var csplitCommand = command.Command{
	Name: "csplit", Usage: "[OPTION]... FILE PATTERN...", Run: csplit,
	Summary: "Split a file before line N, or before a match of /REGEXP/[OFFSET]. %REGEXP%[OFFSET] skips to one, " +
		"and {N} or {*} repeats the last pattern.",
}

// sectioner does the work of csplit.
type sectioner struct {
	env                                   *command.Env
	prefix, format                        string
	digits                                int
	keep, quiet, skipEmpty, dropSeparator bool

	suffix func(number int) string
	source sqlfs.Ino
	lines  *command.Lines
	// held has the lines that are read and not yet written, each with its newline. The first is line taken+1.
	held [][]byte
	// searched is the number of the last line that a pattern may not match again.
	taken, searched int

	made []string
	// file is nil between sections, and while lines are skipped.
	file *sqlfs.File
	out  *command.Output
	size int
}

// errNoMoreMatches ends a {*}.
var errNoMoreMatches = errors.New("no more matches")

func csplit(env *command.Env) error {
	s := sectioner{env: env, prefix: "xx", digits: 2}
	operands, err := env.Parse(
		command.Text("-f --prefix=PREFIX", &s.prefix, "start names with PREFIX, not xx"),
		command.Text("-b --suffix-format=FORMAT", &s.format, "end them as printf would, not with %02d"),
		command.Count("-n --digits=N", &s.digits, "end them with N digits"),
		command.Flag("-k --keep-files", &s.keep, "keep the sections after an error"),
		command.Flag("-s -q --quiet --silent", &s.quiet, "do not print their sizes"),
		command.Flag("-z --elide-empty-files", &s.skipEmpty, "make no empty file"),
		command.Flag("--suppress-matched", &s.dropSeparator, "leave out the line at each split"),
	)
	if err = cmp.Or(err, arguments.Check(env, operands, 2, math.MaxInt)); err != nil {
		return err
	}
	if s.suffix, err = parseSuffix(cmp.Or(s.format, "%0"+strconv.Itoa(s.digits)+"d")); err != nil {
		return err
	}
	input, err := env.Open(operands[0])
	if err != nil {
		return command.Errorf("cannot open %s for reading: %w", wording.Quote(operands[0]), err)
	}
	defer input.Close()
	cuts, err := parseCuts(env, operands[1:])
	if err != nil {
		return err
	}
	if input.File != nil {
		attr, _ := input.File.Stat() // reading it will tell of any fault
		s.source = attr.Ino
	}
	s.lines = command.NewLines(input, '\n')
	defer s.release()
	if err := s.split(cuts); !errors.Is(err, errNoMoreMatches) && err != nil || s.lines.Err() != nil {
		env.Fail(cmp.Or(s.lines.Err(), err))
	}
	err = s.finish()
	for i := 0; env.Status != 0 && !s.keep && i < len(s.made); i++ {
		err = cmp.Or(err, env.FS.Remove(s.made[i]))
	}
	return err
}

func (s *sectioner) split(cuts []cut) error {
	for _, c := range cuts {
		for repetition := 0; repetition <= c.repeats; repetition++ {
			if err := s.section(c, repetition); err != nil {
				return err
			}
		}
	}
	err := s.start()
	if err == nil {
		s.takeBefore(math.MaxInt)
	}
	return err
}

func (s *sectioner) section(c cut, repetition int) error {
	if !c.skips {
		if err := s.start(); err != nil {
			return err
		}
	}
	end := c.line * (repetition + 1)
	if c.pattern != nil {
		if !s.search(c) {
			s.takeBefore(math.MaxInt)
			if c.repeats == math.MaxInt {
				return errNoMoreMatches
			}
			return c.failure(s.env, "match not found", repetition)
		}
		end, repetition = s.searched+c.offset, 0
		s.searched = max(s.searched, end)
	}
	if c.pattern != nil && end <= s.taken || !s.takeBefore(end) ||
		c.pattern == nil && !s.dropSeparator && s.line(s.taken+1) == nil {
		return c.failure(s.env, "line number out of range", repetition)
	}
	err := s.finish()
	if s.dropSeparator && !s.takeBefore(s.taken+2) && c.pattern == nil && repetition > 0 {
		return c.failure(s.env, "line number out of range", repetition)
	}
	return err
}

// search moves to the next line that matches, and writes those that its offset cannot reach back to.
func (s *sectioner) search(c cut) bool {
	for s.searched = max(s.searched, s.taken) + 1; s.line(s.searched) != nil; s.searched++ {
		if c.pattern.Match(bytes.TrimSuffix(s.line(s.searched), []byte("\n"))) {
			return true
		}
		s.takeBefore(s.searched + min(c.offset, 0))
	}
	return false
}

// line returns a line that has not been taken, or nil past the end.
func (s *sectioner) line(number int) []byte {
	for s.taken+len(s.held) < number {
		if !s.lines.Next() {
			return nil
		}
		line := bytes.Clone(s.lines.Bytes())
		if s.lines.Terminated() {
			line = append(line, '\n')
		}
		s.held = append(s.held, line)
	}
	return s.held[number-s.taken-1]
}

// takeBefore adds the lines before the given one to the section, and reports whether there were enough.
func (s *sectioner) takeBefore(number int) bool {
	for ; s.taken+1 < number; s.taken, s.held = s.taken+1, s.held[1:] {
		line := s.line(s.taken + 1)
		if line == nil {
			return false
		}
		if s.file != nil {
			s.out.Bytes(line)
			s.size += len(line)
		}
	}
	return true
}

func (s *sectioner) start() (err error) {
	name := s.prefix + s.suffix(len(s.made))
	if existing, err := s.env.FS.Stat(name); err == nil && existing.Ino == s.source {
		return command.Errorf("%s would overwrite input; aborting", wording.Quote(name))
	}
	if s.file, err = s.env.FS.Create(name); err == nil {
		s.made, s.out, s.size = append(s.made, name), s.env.NewOutput(s.file), 0
	}
	return err
}

func (s *sectioner) finish() error {
	if s.file == nil {
		return nil
	}
	s.out.Flush()
	s.release()
	if s.size == 0 && s.skipEmpty {
		name := s.made[len(s.made)-1]
		s.made = s.made[:len(s.made)-1]
		return s.env.FS.Remove(name)
	}
	if !s.quiet {
		s.env.Stdout.Line(strconv.Itoa(s.size))
	}
	return nil
}

func (s *sectioner) release() {
	if s.file != nil {
		_ = s.file.Close() // it has no buffer of its own
		s.file = nil
	}
}
