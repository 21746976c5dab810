package bash

import (
	"strconv"
	"strings"
)

// flags are the options given to a builtin. Builtins take neither long options nor options after
// an operand, and word their errors differently from programs.
type flags struct {
	// letters holds those given with a dash, in order, and removed those given with a plus.
	letters, removed string
	// values holds each letter that took a value, followed by it.
	values []string
}

func (f *flags) has(letter byte) bool { return strings.IndexByte(f.letters, letter) >= 0 }

// last returns which of the letters was given last, or 0.
func (f *flags) last(letters string) byte {
	if i := strings.LastIndexAny(f.letters, letters); i >= 0 {
		return f.letters[i]
	}
	return 0
}

func (f *flags) value(letter byte) string {
	for i := len(f.values) - 2; i >= 0; i -= 2 {
		if f.values[i][0] == letter {
			return f.values[i+1]
		}
	}
	return ""
}

// parseFlags reads options as getopt does by known, in which a leading plus allows +x too.
func (sh *shell) parseFlags(args []string, known string) (f flags, operands []string, ok bool) {
	known, plus := strings.CutPrefix(known, "+")
	for len(args) > 0 && len(args[0]) > 1 && (args[0][0] == '-' || plus && args[0][0] == '+') {
		word := args[0]
		args = args[1:]
		if word == "--" {
			break
		}
		for i := 1; i < len(word); i++ {
			letter := word[i : i+1]
			at := strings.Index(known, letter)
			switch {
			case at < 0 || letter == ":":
				sh.failf("%c%s: invalid option", word[0], letter)
				sh.usage()
				return f, nil, false
			case word[0] == '+':
				f.removed += letter
				continue
			case !strings.HasPrefix(known[at+1:], ":"):
			case i+1 < len(word):
				f.values, i = append(f.values, letter, word[i+1:]), len(word)
			case len(args) > 0:
				f.values, args = append(f.values, letter, args[0]), args[1:]
			default:
				sh.failf("-%s: option requires an argument", letter)
				sh.usage()
				return f, nil, false
			}
			f.letters += letter
		}
	}
	return f, args, true
}

func skipDashes(args []string) []string {
	if len(args) > 0 && args[0] == "--" {
		return args[1:]
	}
	return args
}

// numericArgument reads the one optional number of break, exit, return or shift.
func (sh *shell) numericArgument(args []string, otherwise int64) (int64, bool) {
	if args = skipDashes(args); len(args) == 0 {
		return otherwise, true
	}
	number, ok := parseInteger(args[0])
	if !ok {
		sh.failf("%s: numeric argument required", args[0])
	} else if len(args) > 1 {
		sh.failf("too many arguments")
		if sh.mode == "c" {
			panic(unwinding{toPrompt, 1})
		}
		panic(unwinding{toLine, 1})
	}
	return number, ok
}

// parseInteger reads a decimal number as builtins do, with blanks around it.
func parseInteger(text string) (int64, bool) {
	if text == "" {
		return 0, false
	}
	number, err := strconv.ParseInt(strings.Trim(text, " \t\n"), 10, 64)
	return number, err == nil
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
