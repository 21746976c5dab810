package bash

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// printfProgram is coreutils' printf, which has no options, and is stricter than the builtin.
func (sh *shell) printfProgram(args []string) int {
	if args = skipDashes(args); len(args) == 0 {
		return sh.misuseProgram("missing operand")
	}
	f := formatter{shell: sh, args: args[1:]}
	if f.passes(args[0]) && len(f.args) > 0 {
		f.report(0, "warning: ignoring excess arguments, starting with %s", f.cite(f.args[0]))
	}
	return f.outcome
}

func (f *formatter) cite(text string) string {
	if f.bytewise() {
		return "'" + text + "'"
	}
	return "‘" + text + "’"
}

// programEscape prints the escape that opens text. It returns its size, or 0 to end all printing.
func (f *formatter) programEscape(text string, escapes cformat.Escapes) (size int) {
	if len(text) > 1 && strings.IndexByte("xuU", text[1]) >= 0 {
		wanted := map[byte]int{'x': 1, 'u': 4, 'U': 8}[text[1]]
		digits := text[2:min(len(text), 2+wanted)]
		point, err := strconv.ParseUint(digits, 16, 32)
		if err != nil || len(digits) < wanted {
			f.report(1, "missing hexadecimal number in escape")
			return 0
		}
		basic := point < 0xa0 && !strings.ContainsRune("$@`", rune(point))
		if text[1] != 'x' && (basic || point > utf8.MaxRune || utf16.IsSurrogate(rune(point))) {
			f.report(1, "invalid universal character name %s", text[:2+wanted])
			return 0
		}
	}
	var stopped bool
	if f.out, size, stopped = escapes.AppendOne(f.out, text); stopped {
		return 0
	}
	return size
}

// programDirective is directive for the program.
func (f *formatter) programDirective(format string) int {
	switch {
	case strings.HasPrefix(format, "%q"):
		if len(f.args) > 0 {
			f.print(wording.QuoteIfNeeded(f.next()))
		}
		return len("%q")
	case strings.HasPrefix(format, "%b"):
		for text := f.next(); text != ""; {
			size := 1
			if text[0] != '\\' {
				f.out = append(f.out, text[0])
			} else if size = f.programEscape(text, cformat.PrintfProgram|cformat.ZeroOctal); size == 0 {
				return 0
			}
			text = text[size:]
		}
		return len("%b")
	}
	if d, size, err := cformat.Parse(format); err != nil || strings.IndexByte("aAcdeEfFgGiosuxX", d.Verb) < 0 {
		if err != nil {
			size = len(format)
		}
		f.report(1, "%s: invalid conversion specification", format[:size])
		return 0
	}
	return f.directive(format)
}

// reportNumber tells of an argument that is not all a number. kind is bash's word for its base.
func (f *formatter) reportNumber(arg, kind string, partly bool) {
	switch {
	case !f.standalone:
		f.report(1, "%s: invalid %snumber", arg, kind)
	case partly:
		f.report(1, "%s: value not completely converted", f.cite(arg))
	default:
		f.report(1, "%s: expected a numeric value", f.cite(arg))
	}
}
