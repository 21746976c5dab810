package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// seqOperand is a number, and how it was written.
type seqOperand struct {
	text  string
	value *big.Float
	// decimals is negative for a hexadecimal fraction, which has no decimal precision.
	decimals int
}

type sequence struct {
	out               *command.Output
	first, step, last seqOperand
	separator         string
	// Each number is printed as prefix, directive, suffix.
	prefix, suffix string
	directive      cformat.Directive
	started        bool
}

func seq(env *command.Env) error {
	s := sequence{out: env.Stdout, separator: "\n"}
	var formats []string
	var equalWidth bool
	operands, err := command.Parser{
		InOrder:   true,
		IsOperand: func(word string) bool { return word[1] == '.' || ascii.IsDigit(word[1]) },
		Options: []command.Option{
			command.List("-f --format=FORMAT", &formats, "print by printf's %e, %f or %g"),
			command.Text("-s --separator=STRING", &s.separator, "put STRING between the numbers"),
			command.Flag("-w --equal-width", &equalWidth, "pad with zeros to one width"),
		},
	}.Parse(env, env.Args)
	if err != nil {
		return err
	}
	if err := s.readOperands(env, operands); err != nil {
		return err
	}
	switch {
	case len(formats) > 0 && equalWidth:
		return command.Usagef("format string may not be specified when printing equal width strings")
	case len(formats) > 0:
		if err := s.readFormat(env, formats[len(formats)-1]); err != nil {
			return err
		}
		s.printReals()
	default:
		s.chooseFormat(equalWidth)
		if !s.printIntegers() {
			s.printReals()
		}
	}
	if s.started {
		s.out.Byte('\n')
	}
	return nil
}

func (s *sequence) readOperands(env *command.Env, operands []string) (err error) {
	switch len(operands) {
	case 0:
		return arguments.ErrMissing
	case 1:
		operands = []string{"1", "1", operands[0]}
	case 2:
		operands = []string{operands[0], "1", operands[1]}
	}
	if err := arguments.Check(env, operands, 0, 3); err != nil {
		return err
	}
	for i, target := range []*seqOperand{&s.first, &s.step, &s.last} {
		if *target, err = parseSeqOperand(env, operands[i]); err != nil {
			return err
		}
	}
	if s.step.value.Sign() == 0 {
		return command.Usagef("invalid Zero increment value: %s", wording.Cite(env, s.step.text))
	}
	if s.step.value.IsInf() {
		return command.Usagef("invalid floating point argument: %s", wording.Cite(env, s.step.text))
	}
	return nil
}

func parseSeqOperand(env *command.Env, text string) (seqOperand, error) {
	value, length := cformat.ParseLong(text)
	if length == 0 || length < len(text) {
		return seqOperand{}, command.Usagef("invalid floating point argument: %s", wording.Cite(env, text))
	}
	if value.Big() == nil {
		return seqOperand{}, command.Usagef("invalid ‘not-a-number’ argument: %s", wording.Cite(env, text))
	}
	operand := seqOperand{text: strings.TrimLeft(text, " \t\n+"), value: value.Big()}
	if lower := strings.ToLower(text); !strings.Contains(lower, "x") {
		mantissa, exponent, _ := strings.Cut(lower, "e")
		_, fraction, _ := strings.Cut(mantissa, ".")
		shift, _ := strconv.ParseInt(exponent, 10, 16) // absent, it is 0
		operand.decimals = max(0, len(fraction)-int(shift))
	} else if strings.ContainsAny(lower, ".p") {
		operand.decimals = -1
	}
	return operand, nil
}

// wholeWidth is the width of what comes before the point, leading zeros included.
func (o seqOperand) wholeWidth() int {
	whole, _, _ := strings.Cut(o.text, ".")
	if strings.ContainsAny(o.text, "eExX") || whole == "" || whole == "-" {
		whole, _, _ = strings.Cut(o.value.Text('f', o.decimals), ".")
	}
	return len(whole)
}

func (s *sequence) chooseFormat(equalWidth bool) {
	if min(s.first.decimals, s.step.decimals, s.last.decimals) < 0 {
		s.directive = cformat.Directive{Verb: 'g', Precision: -1}
		return
	}
	s.directive = cformat.Directive{Verb: 'f', Precision: max(s.first.decimals, s.step.decimals), Zero: true}
	if equalWidth {
		point := min(s.directive.Precision, 1)
		s.directive.Width = max(s.first.wholeWidth(), s.last.wholeWidth()) + point + s.directive.Precision
	}
}

func (s *sequence) readFormat(env *command.Env, format string) error {
	start := directiveStart(format)
	if start < 0 {
		return command.Errorf("format %s has no %% directive", wording.Cite(env, format))
	}
	directive, length, err := cformat.ParseBare(format[start:])
	if directive.Verb == 'L' {
		directive, length, err = cformat.Parse(format[start:])
	}
	suffix := format[start+length:]
	switch {
	case errors.Is(err, cformat.ErrIncomplete):
		return command.Errorf("format %s ends in %%", wording.Cite(env, format))
	case err != nil:
		return err
	case directive.WidthStar || directive.PrecisionStar:
		return command.Errorf("format %s has unknown %%* directive", wording.Cite(env, format))
	case !strings.Contains("aefgAEFG", string(directive.Verb)):
		return command.Errorf("format %s has unknown %%%c directive", wording.Cite(env, format), directive.Verb)
	case directiveStart(suffix) >= 0:
		return command.Errorf("format %s has too many %% directives", wording.Cite(env, format))
	}
	s.directive = directive
	s.prefix, s.suffix = strings.ReplaceAll(format[:start], "%%", "%"), strings.ReplaceAll(suffix, "%%", "%")
	return nil
}

// directiveStart finds the first % that is not half of a %%.
func directiveStart(format string) int {
	return strings.IndexByte(strings.ReplaceAll(format, "%%", ".."), '%')
}

func (s *sequence) print(number []byte) {
	if s.started && len(s.separator) == 1 {
		s.out.Byte(s.separator[0])
	} else if s.started {
		s.out.Text(s.separator)
	}
	s.started = true
	s.out.Bytes(number)
}

// printIntegers counts exactly, at any size. It reports false if an operand is not plain digits.
func (s *sequence) printIntegers() bool {
	at, firstOK := new(big.Int).SetString(s.first.text, 10)
	step, stepOK := new(big.Int).SetString(s.step.text, 10)
	last, lastOK := new(big.Int).SetString(s.last.text, 10)
	if !firstOK || !stepOK || !lastOK || s.first.text == "-0" {
		return false
	}
	var digits []byte
	if max(at.BitLen(), step.BitLen(), last.BitLen()) < 63 {
		directive := cformat.Directive{Verb: 'd', Precision: -1, Zero: true, Width: s.directive.Width}
		by, end, direction := step.Int64(), last.Int64(), step.Sign()
		for number := at.Int64(); cmp.Compare(number, end) != direction; number += by {
			if by == 1 && number > 0 && len(digits) > 0 && digits[len(digits)-1] != '9' {
				digits[len(digits)-1]++
			} else {
				digits = directive.AppendInt(digits[:0], number)
			}
			s.print(digits)
		}
		return true
	}
	for ; at.Cmp(last) != step.Sign(); at.Add(at, step) {
		digits = fmt.Appendf(digits[:0], "%0*d", s.directive.Width, at)
		s.print(digits)
	}
	return true
}

func (s *sequence) printReals() {
	var number, previous []byte
	at := new(big.Float).Set(s.first.value)
	for i := int64(1); ; i++ {
		past := at.Cmp(s.last.value) == s.step.value.Sign()
		number = s.appendReal(append(number[:0], s.prefix...), at)
		if past {
			// Rounding may have carried the last number just past the end.
			shown, _ := cformat.ParseLong(string(number[len(s.prefix):]))
			if i == 1 || shown.Big().Cmp(s.last.value) != 0 || bytes.Equal(number, previous) {
				return
			}
		}
		s.print(append(number, s.suffix...))
		if past {
			return
		}
		number, previous = previous, number
		at.SetPrec(64).SetInt64(i).Mul(at, s.step.value).Add(at, s.first.value)
	}
}

func (s *sequence) appendReal(out []byte, value *big.Float) []byte {
	if short, accuracy := value.Float64(); accuracy == big.Exact && s.directive.Verb|0x20 != 'a' {
		return s.directive.AppendFloat(out, short) // the same digits, much sooner
	}
	return s.directive.AppendLong(out, cformat.NewLong(value))
}
