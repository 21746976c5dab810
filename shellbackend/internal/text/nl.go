package text

import (
	"errors"
	"math"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// The sections of a page. Each opens with the section mark, written one more time than its number.
const (
	footerSection = iota
	bodySection
	headerSection
)

type numberStyle struct {
	letter  byte
	pattern *regex.Regexp
}

type numberer struct {
	out                         *command.Output
	styles                      [3]numberStyle
	section                     int
	mark, separator             string
	directive                   cformat.Directive
	first, step, number         int
	blanksPerNumber, blanksSeen int
	continuous                  bool
	digits                      []byte
}

func nl(env *command.Env) error {
	n := numberer{
		out: env.Stdout, styles: [3]numberStyle{{letter: 'n'}, {letter: 't'}, {letter: 'n'}}, section: bodySection,
		mark: `\:`, separator: "\t", directive: cformat.Directive{Verb: 'd', Width: 6, Precision: -1}, first: 1, step: 1,
	}
	style := func(section int, name string) func(string) error {
		return func(value string) error { return n.styles[section].set(env, value, name) }
	}
	const least, most = math.MinInt, math.MaxInt
	names, err := env.Parse(
		command.Func("-b --body-numbering=STYLE", style(bodySection, "body"),
			"number a: all lines, t: those not empty, n: none, pREGEX: those that match"),
		command.Func("-f --footer-numbering=STYLE", style(footerSection, "footer"), "the same for footers"),
		command.Func("-h --header-numbering=STYLE", style(headerSection, "header"), "the same for headers"),
		command.Text("-d --section-delimiter=CC", &n.mark, `mark sections with CC, not \:`),
		numberOption(env, "-i --line-increment=N", &n.step, least, most, "invalid line number increment", "count by N"),
		numberOption(env, "-l --join-blank-lines=N", &n.blanksPerNumber, 1, most, "invalid line number of blank lines",
			"count N empty lines as one"),
		command.Func("-n --number-format=FORMAT", func(value string) error { return n.setFormat(env, value) },
			"ln: left, rn: right, rz: with zeros"),
		command.Flag("-p --no-renumber", &n.continuous, "count on across sections"),
		command.Text("-s --number-separator=STRING", &n.separator, "put STRING after the number"),
		numberOption(env, "-v --starting-line-number=N", &n.first, least, most, "invalid starting line number",
			"start at N"),
		numberOption(env, "-w --number-width=N", &n.directive.Width, 1, maxWidth, "invalid line number field width",
			"give the number N columns"),
	)
	if err != nil {
		return err
	}
	n.number = n.first
	if len(n.mark) == 1 {
		n.mark += ":"
	}
	err = eachLine(env, names, '\n', n.print)
	for _, style := range n.styles {
		if style.pattern != nil {
			err = errors.Join(err, style.pattern.Err())
		}
	}
	return err
}

func (s *numberStyle) set(env *command.Env, value, section string) (err error) {
	if value == "" || !strings.Contains("atnp", value[:1]) {
		return command.Usagef("invalid %s numbering style: %s", section, wording.Cite(env, value))
	}
	if s.letter = value[0]; s.letter == 'p' {
		s.pattern, err = regex.Compile(value[1:], regex.Options{Syntax: regex.Basic, Bytes: env.ByteLocale()})
	}
	return err
}

func (n *numberer) setFormat(env *command.Env, value string) error {
	if value != "ln" && value != "rn" && value != "rz" {
		return command.Usagef("invalid line numbering format: %s", wording.Cite(env, value))
	}
	n.directive.Left, n.directive.Zero = value == "ln", value == "rz"
	return nil
}

func (n *numberer) print(line []byte, _ bool) {
	switch {
	case n.startSection(line):
		line = nil
	case n.numbered(line):
		n.digits = n.directive.AppendInt(n.digits[:0], int64(n.number))
		n.out.Bytes(n.digits)
		n.out.Text(n.separator)
		n.number += n.step
	default:
		writeRepeated(n.out, ' ', n.directive.Width+len(n.separator))
	}
	n.out.Bytes(line)
	n.out.Byte('\n')
}

func (n *numberer) startSection(line []byte) bool {
	if n.mark == "" || len(line) == 0 || len(line) > 3*len(n.mark) || line[0] != n.mark[0] {
		return false
	}
	marks := len(line) / len(n.mark)
	if string(line) != strings.Repeat(n.mark, marks) {
		return false
	}
	n.section = marks - 1
	if !n.continuous {
		n.number = n.first
	}
	return true
}

func (n *numberer) numbered(line []byte) bool {
	switch style := n.styles[n.section]; style.letter {
	case 'a':
		if n.blanksSeen++; len(line) > 0 || n.blanksSeen >= n.blanksPerNumber {
			n.blanksSeen = 0
		}
		return n.blanksSeen == 0
	case 'p':
		return style.pattern.Match(line)
	default:
		return style.letter == 't' && len(line) > 0
	}
}
