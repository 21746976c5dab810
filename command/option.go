package command

import (
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

// Option is a row of a command's table of options.
//
// Its spelling is written as --help shows it: "-n --number", "-r -R --recursive",
// "-o --output=FILE", "-e SCRIPT" or "--color[=WHEN]". An optional value must be attached:
// "-i[SUFFIX] --in-place[=SUFFIX]". The spelling "-NUM" takes a run of digits, as in head -5.
type Option struct {
	spelling, help string
	hidden         bool
	set            func(value string) error
	// unset, if not nil, takes the option back, for a parser with [Parser.Negations].
	unset func()
}

// Negated returns the option with what its --no- form does. [Flag], [Text], [List] and [Count] have
// that already, and so has [Set] for a bool or a *bool.
func (o Option) Negated(unset func()) Option {
	o.unset = unset
	return o
}

// Func is an option that calls set with its value, or with "" if it has none.
// An error from set ends the command.
func Func(spelling string, set func(value string) error, help string) Option {
	return Option{spelling: spelling, help: help, set: set}
}

// Do is an option with no value that calls do.
func Do(spelling string, do func(), help string) Option {
	return Func(spelling, func(string) error { do(); return nil }, help)
}

// Set is an option with no value that stores a constant.
func Set[T any](spelling string, target *T, value T, help string) Option {
	option := Func(spelling, func(string) error { *target = value; return nil }, help)
	switch truth := any(target).(type) {
	case *bool:
		option.unset = func() { *truth = !any(value).(bool) }
	case **bool:
		option.unset = func() { *truth = new(!*any(value).(*bool)) }
	}
	return option
}

// Flag is an option that turns something on.
func Flag(spelling string, target *bool, help string) Option {
	return Set(spelling, target, true, help)
}

// Implied is an option that asks for what the command does anyway. The help says why.
func Implied(spelling, help string) Option { return Do(spelling, func() {}, help) }

// Unsupported is an option of the real tool that the command lacks. It needs a row only if its name
// begins another's, for which it would pass as an abbreviation. It is left out of --help.
func Unsupported(name string) Option {
	return Option{spelling: name + "[=VALUE]", hidden: true, set: func(string) error { return unrecognized(name) }}
}

// Text is an option that stores its value. Its --no- form brings back the default.
func Text(spelling string, target *string, help string) Option {
	initial := *target
	return Func(spelling, func(value string) error { *target = value; return nil }, help).
		Negated(func() { *target = initial })
}

// List is an option that collects each value given.
func List(spelling string, target *[]string, help string) Option {
	return Func(spelling, func(value string) error {
		*target = append(*target, value)
		return nil
	}, help).Negated(func() { *target = nil })
}

// Count is an option whose value is a decimal number, zero or more.
func Count(spelling string, target *int, help string) Option {
	return Func(spelling, func(value string) error {
		number, err := strconv.Atoi(value)
		if err != nil || number < 0 {
			return Errorf("invalid number: %s", wording.Quote(value))
		}
		*target = number
		return nil
	}, help).Negated(func() { *target = 0 })
}

// Choose returns the one of choices that value names or abbreviates. The error names the option.
func Choose(option, value string, choices ...string) (string, error) {
	if slices.Contains(choices, value) {
		return value, nil
	}
	matches := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool {
		return !strings.HasPrefix(choice, value)
	})
	if len(matches) == 1 {
		return matches[0], nil
	}
	fault := "invalid"
	if len(matches) > 1 {
		fault = "ambiguous"
	}
	return "", Usagef("%s argument ‘%s’ for ‘%s’\nValid arguments are:\n  - ‘%s’",
		fault, value, option, strings.Join(choices, "’\n  - ‘"))
}

type arity int

const (
	noValue arity = iota
	optionalValue
	requiredValue
)

func (o *Option) arity() arity {
	if strings.Contains(o.spelling, "[") {
		return optionalValue
	}
	last := o.spelling[strings.LastIndexByte(o.spelling, ' ')+1:]
	if last[0] != '-' || strings.Contains(last, "=") {
		return requiredValue
	}
	return noValue
}

// names yields each way to write the option, with its dashes and without its value.
func (o *Option) names(yield func(string) bool) {
	for word := range strings.SplitSeq(o.spelling, " ") {
		if end := strings.IndexAny(word, "[="); end > 1 {
			word = word[:end]
		}
		if word[0] == '-' && !yield(word) {
			return
		}
	}
}
