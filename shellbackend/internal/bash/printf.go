package bash

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// formatter is one call of printf.
type formatter struct {
	*shell
	args []string
	// toVariable keeps all the output in the buffer.
	toVariable bool
	outcome    int
}

func (sh *shell) printfBuiltin(args []string) int {
	flags, args, ok := sh.parseFlags(args, "v:")
	if !ok {
		return statusUsage
	}
	if len(args) == 0 {
		return sh.usage()
	}
	if name, _, rest := script.SplitReference(flags.value('v')); flags.has('v') && (name == "" || rest != "") {
		sh.invalidName(flags.value('v'))
		return statusUsage
	}
	f := formatter{shell: sh, args: args[1:], toVariable: flags.has('v')}
	f.passes(args[0])
	if f.toVariable {
		text, _, _ := strings.Cut(string(sh.out), "\x00")
		sh.out = sh.out[:0]
		if !sh.setReference(flags.value('v'), text) {
			return 1
		}
	}
	return f.outcome
}

// report prints a message, and keeps output that is meant for a variable from going out before it.
func (f *formatter) report(status int, format string, args ...any) {
	var kept []byte
	if f.toVariable {
		kept, f.out = f.out, nil
	}
	f.failf(format, args...)
	f.out, f.outcome = append(f.out, kept...), max(f.outcome, status)
}

// passes repeats the format while it uses arguments, and reports whether nothing cut it short.
func (f *formatter) passes(format string) bool {
	for left := -1; left != len(f.args) && (left < 0 || len(f.args) > 0); {
		left = len(f.args)
		if !f.pass(format) {
			return false
		}
	}
	return true
}

// pass goes through the format once, and reports whether printing may go on.
func (f *formatter) pass(format string) bool {
	for format != "" {
		size := strings.IndexAny(format, `\%`)
		switch {
		case size < 0:
			size = len(format)
			fallthrough
		case size > 0:
			f.print(format[:size])
		case format[0] == '\\' && f.standalone:
			size = f.programEscape(format, cformat.PrintfProgram)
		case format[0] == '\\':
			f.out, size, _ = cformat.PrintfFormat.AppendOne(f.out, format)
		case strings.HasPrefix(format, "%%"):
			f.out, size = append(f.out, '%'), 2
		case f.standalone:
			size = f.programDirective(format)
		default:
			size = f.directive(format)
		}
		if size == 0 {
			return false
		}
		format = format[size:]
		if len(f.out) > maxKeptOutput {
			f.checkAlive()
			f.checkValue(len(f.out))
			if !f.toVariable && !f.flush() {
				f.outcome = 1
				return false
			}
		}
	}
	return true
}

func (f *formatter) next() (arg string) {
	if len(f.args) > 0 {
		arg, f.args = f.args[0], f.args[1:]
	}
	return arg
}

// directive prints the conversion that opens format. It returns its size, or 0 to end all printing.
func (f *formatter) directive(format string) int {
	d, size, err := cformat.Parse(format)
	if err == nil && d.WidthStar {
		err = d.SetWidth(int64(f.integer(true)))
	}
	if err == nil && d.PrecisionStar {
		err = d.SetPrecision(int64(f.integer(true)))
	}
	if err != nil {
		f.report(1, "`%s': %s", format, err)
		return 0
	}
	switch d.Verb {
	case 's':
		f.out = d.AppendString(f.out, f.next())
	case 'd', 'i':
		f.out = d.AppendInt(f.out, int64(f.integer(true)))
	case 'o', 'u', 'x', 'X':
		f.out = d.AppendUint(f.out, f.integer(false))
	case 'a', 'A', 'e', 'E', 'f', 'F', 'g', 'G':
		f.out = d.AppendLong(f.out, f.real())
	case 'c':
		d.Precision = -1
		f.out = d.AppendString(f.out, (f.next() + "\x00")[:1])
	case 'q':
		f.out = d.AppendString(f.out, backslashQuote(f.next()))
	case 'Q':
		text := f.next()
		if d.Precision >= 0 {
			text, d.Precision = text[:min(len(text), d.Precision)], -1
		}
		f.out = d.AppendString(f.out, backslashQuote(text))
	case 'b':
		text, stopped := cformat.PrintfArgument.Expand(nil, f.next())
		f.out = d.AppendString(f.out, string(text))
		if stopped {
			return 0
		}
	default:
		layout, _, closed := strings.Cut(format[size:], ")T")
		if d.Verb != '(' || !closed {
			f.report(1, "`%c': invalid format character", d.Verb)
			return 0
		}
		f.out, size = d.AppendString(f.out, f.formatTime(cmp.Or(layout, "%X"), f.moment())), size+len(layout)+2
	}
	return size
}

func (f *formatter) moment() time.Time {
	if len(f.args) == 0 {
		return time.Now()
	}
	switch seconds := int64(f.integer(true)); seconds {
	case -1:
		return time.Now()
	case -2:
		return f.started
	default:
		return time.Unix(seconds, 0)
	}
}

// character returns the code that an argument such as 'a stands for.
func (f *formatter) character(arg string) (int64, bool) {
	if arg == "" || arg[0] != '\'' && arg[0] != '"' {
		return 0, false
	}
	r, _ := utf8.DecodeRuneInString(arg[1:])
	if f.characterSize(arg[1:]) > 1 {
		return int64(r), true
	}
	return int64((arg + "\x00")[1]), true
}

// integer reads the next argument as strtoimax or strtoumax does.
func (f *formatter) integer(signed bool) uint64 {
	arg := f.next()
	if code, ok := f.character(arg); ok || arg == "" {
		return uint64(code)
	}
	digits, negative := strings.CutPrefix(strings.TrimLeft(arg, " \t\n"), "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	base, valid, kind := 10, "0123456789", ""
	if len(digits) > 2 && strings.EqualFold(digits[:2], "0x") {
		base, valid, kind, digits = 16, "0123456789abcdefABCDEF", "hex ", digits[2:]
	} else if len(digits) > 1 && digits[0] == '0' && isDigits(digits[1:2]) {
		base, valid, kind = 8, "01234567", "octal "
	}
	rest := strings.TrimLeft(digits, valid)
	number, err := strconv.ParseUint(digits[:len(digits)-len(rest)], base, 64)
	overflows := errors.Is(err, strconv.ErrRange)
	limit := uint64(math.MaxInt64)
	if negative {
		limit++
	}
	if signed && number > limit {
		number, overflows = limit, true
	}
	if rest != "" || digits == "" {
		f.reportNumber(arg, kind, rest != digits || base == 16)
	} else if overflows && f.standalone {
		f.report(1, "%s: Numerical result out of range", f.cite(arg))
	} else if overflows {
		f.report(0, "warning: %s: Numerical result out of range", arg)
	}
	if negative && (signed || !overflows) {
		return -number
	}
	return number
}

func (f *formatter) real() *cformat.Long {
	arg := f.next()
	if code, ok := f.character(arg); ok {
		return cformat.LongOf(code)
	}
	number, size := cformat.ParseLong(arg)
	if size < len(arg) {
		f.reportNumber(arg, "", size > 0)
	}
	return number
}
