package text

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/units"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

type numberFormatter struct {
	env                                   *command.Env
	from, to, rounding, onInvalid         string
	fromUnit, toUnit                      int64
	fields                                []span
	separator, suffix, before, after      string
	headerLines, padding, zeros, decimals int
	delimiter                             byte
}

func numfmt(env *command.Env) error {
	n := numberFormatter{
		env: env, from: "none", to: "none", rounding: "from-zero", onInvalid: "abort",
		fromUnit: 1, toUnit: 1, fields: []span{{0, 1}}, decimals: -1,
	}
	operands, err := env.Parse(n.options()...)
	if err != nil {
		return err
	}
	for _, operand := range operands {
		if err := n.convertLine([]byte(operand)); err != nil {
			return err
		}
		env.Stdout.Byte(n.delimiter)
	}
	lines := command.NewLines(env.Stdin, n.delimiter)
	for number := 0; len(operands) == 0 && lines.Next(); number++ {
		env.CheckInterrupt()
		if number < n.headerLines {
			env.Stdout.Bytes(lines.Bytes())
		} else if err := n.convertLine(lines.Bytes()); err != nil {
			return err
		}
		if lines.Terminated() {
			env.Stdout.Byte(n.delimiter)
		}
	}
	return lines.Err()
}

func (n *numberFormatter) options() []command.Option {
	choice := func(name string, target *string, choices ...string) command.Option {
		return command.Func(name+"=WORD", func(value string) (err error) {
			*target, err = command.Choose(name, value, choices...)
			return err
		}, strings.Join(choices, ", "))
	}
	unit := func(target *int64) func(string) error {
		return func(value string) (err error) {
			spelled := value
			if skipDigits(value, 0) < len(value) {
				spelled += "B"
			}
			if *target, err = units.Parse(spelled); err != nil || *target == 0 {
				return command.Errorf("invalid unit size: %s", wording.Cite(n.env, value))
			}
			return nil
		}
	}
	return []command.Option{
		choice("--from", &n.from, "none", "auto", "si", "iec", "iec-i"),
		choice("--to", &n.to, "none", "si", "iec", "iec-i"),
		choice("--round", &n.rounding, "up", "down", "from-zero", "towards-zero", "nearest"),
		choice("--invalid", &n.onInvalid, "abort", "fail", "warn", "ignore"),
		command.Func("--from-unit=N", unit(&n.fromUnit), "the input counts units of N"),
		command.Func("--to-unit=N", unit(&n.toUnit), "the output counts units of N"),
		command.Func("-d --delimiter=BYTE", func(value string) error {
			n.separator = cmp.Or(value, "\x00")
			if len(value) > 1 {
				return errors.New("the delimiter must be a single character")
			}
			return nil
		}, "fields are split at BYTE, not at blanks"),
		command.Func("--field=LIST", func(list string) (err error) {
			if list == "-" {
				list = "1-"
			}
			n.fields, err = parseRanges(n.env, list, fieldWords)
			return err
		}, "convert these fields, not the first"),
		command.Func("--format=FORMAT", n.setFormat, "print by printf's %f"),
		command.Implied("--grouping", "the C locales do not group digits"),
		command.Func("--header[=N]", func(value string) (err error) {
			if n.headerLines, err = strconv.Atoi(cmp.Or(value, "1")); err != nil || n.headerLines < 1 {
				return command.Errorf("invalid header value %s", wording.Cite(n.env, value))
			}
			return nil
		}, "leave the first line, or N lines, alone"),
		command.Func("--padding=N", func(value string) (err error) {
			if n.padding, err = strconv.Atoi(value); err != nil || n.padding < -maxWidth || n.padding > maxWidth {
				return command.Errorf("invalid padding value %s", wording.Cite(n.env, value))
			}
			return nil
		}, "pad to N columns; on the right if N is negative"),
		command.Text("--suffix=SUFFIX", &n.suffix, "print SUFFIX after each number, and accept it"),
		zeroOption(&n.delimiter),
	}
}

func (n *numberFormatter) setFormat(format string) error {
	start := directiveStart(format)
	if start < 0 {
		return command.Errorf("format %s has no %% directive", wording.Cite(n.env, format))
	}
	directive, length, err := cformat.ParseBare(format[start:])
	switch {
	case err != nil || directive.Verb != 'f' || directive.WidthStar || directive.PrecisionStar:
		return command.Errorf("invalid format %s, directive must be %%[0]['][-][N][.][N]f", wording.Cite(n.env, format))
	case directiveStart(format[start+length:]) >= 0:
		return command.Errorf("format %s has too many %% directives", wording.Cite(n.env, format))
	case directive.Left:
		n.padding = -directive.Width
	case directive.Zero:
		n.zeros = directive.Width
	case directive.Width > 0:
		n.padding = directive.Width
	}
	n.before, n.after, n.decimals = format[:start], format[start+length:], directive.Precision
	return nil
}

func (n *numberFormatter) convertLine(line []byte) error {
	for index := 0; ; index++ {
		end := skipField(line, 0)
		if n.separator != "" {
			field, _, _ := bytes.Cut(line, []byte(n.separator))
			end = len(field)
		}
		field := string(line[:end])
		if slices.ContainsFunc(n.fields, func(s span) bool { return s.first <= index && index < s.end }) {
			if converted, err := n.convertField(field, index); err == nil {
				field = converted
			} else if err := n.reject(err); err != nil {
				return err
			}
		}
		n.env.Stdout.Text(field)
		if end == len(line) {
			return nil
		}
		n.env.Stdout.Text(cmp.Or(n.separator, " "))
		line = line[end+1:]
	}
}

func (n *numberFormatter) reject(err error) error {
	if n.onInvalid != "ignore" {
		n.env.Warnf("%v", err)
	}
	switch n.onInvalid {
	case "abort":
		return command.Exit(2)
	case "fail":
		n.env.Status = 2
	}
	return nil
}

func (n *numberFormatter) convertField(field string, index int) (string, error) {
	field = strings.TrimSuffix(field, n.suffix)
	bare := strings.TrimLeft(field, " \t")
	value, decimals, err := n.parse(bare)
	if err != nil {
		return "", err
	}
	number, err := n.format(value, decimals)
	padding := n.padding
	if padding == 0 && n.separator == "" && (index > 0 || bare != field) {
		padding = len(field) // the columns stay where they were
	}
	aligned := cformat.Directive{Width: max(padding, -padding), Left: padding < 0, Precision: -1}
	return string(aligned.AppendString([]byte(n.before), number+n.suffix)) + n.after, err
}
