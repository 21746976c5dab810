package files

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// cut is a pattern of csplit: a line's number, or a regular expression and an offset.
type cut struct {
	source       string
	pattern      *regex.Regexp
	line, offset int
	skips        bool
	// repeats is math.MaxInt for {*}.
	repeats int
}

func (c cut) failure(env *command.Env, reason string, repetition int) error {
	if repetition > 0 {
		reason += " on repetition " + strconv.Itoa(repetition)
	}
	return command.Errorf("%s: %s", wording.Cite(env, c.source), reason)
}

func parseCuts(env *command.Env, words []string) (cuts []cut, err error) {
	lastLine := 0
	for i, word := range words {
		c := cut{source: word}
		switch {
		case i > 0 && strings.HasPrefix(word, "{") && !strings.HasPrefix(words[i-1], "{"):
			if cuts[len(cuts)-1].repeats, err = parseRepeats(env, word); err != nil {
				return nil, err
			}
			continue
		case strings.HasPrefix(word, "/") || strings.HasPrefix(word, "%"):
			err = c.parsePattern(env)
		default:
			err = c.parseLine(env, lastLine)
			lastLine = c.line
		}
		if err != nil {
			return nil, err
		}
		cuts = append(cuts, c)
	}
	return cuts, nil
}

func parseRepeats(env *command.Env, word string) (int, error) {
	inside, closed := strings.CutSuffix(word[1:], "}")
	count, err := strconv.Atoi(inside)
	switch {
	case !closed:
		return 0, command.Errorf("%s: '}' is required in repeat count", wording.Cite(env, word))
	case inside == "*":
		return math.MaxInt, nil
	case err != nil || count < 0:
		return 0, command.Errorf("%s}: integer required between '{' and '}'", wording.Cite(env, "{"+inside))
	}
	return count, nil
}

func (c *cut) parseLine(env *command.Env, last int) (err error) {
	switch c.line, err = strconv.Atoi(c.source); {
	case err != nil || c.line < 0:
		return c.failure(env, "invalid pattern", 0)
	case c.line == 0:
		return command.Errorf("%s: line number must be greater than zero", c.source)
	case c.line < last:
		return command.Errorf("line number %s is smaller than preceding line number, %d", wording.Cite(env, c.source), last)
	case c.line == last:
		env.Warnf("warning: line number %s is the same as preceding line number", wording.Cite(env, c.source))
	}
	return nil
}

func (c *cut) parsePattern(env *command.Env) (err error) {
	end := strings.LastIndexByte(c.source, c.source[0])
	c.skips = c.source[0] == '%'
	if end == 0 {
		return command.Errorf("%s: closing delimiter '%c' missing", c.source, c.source[0])
	}
	c.pattern, err = regex.Compile(c.source[1:end], regex.Options{
		Syntax: regex.Basic, Bytes: env.ByteLocale(), Pause: env.CheckInterrupt, OnLimit: env.Stop,
	})
	if err != nil {
		return c.failure(env, "invalid regular expression: "+err.Error(), 0)
	}
	offset, err := strconv.ParseInt(c.source[end+1:], 10, 48)
	c.offset = int(offset)
	if err != nil && end+1 < len(c.source) {
		return c.failure(env, "integer expected after delimiter", 0)
	}
	return nil
}

// parseSuffix reads a format of printf that takes one integer, and returns what applies it.
func parseSuffix(format string) (func(number int) string, error) {
	// No argument holds a NUL, so one can stand for %%.
	format = strings.ReplaceAll(format, "%%", "\x00")
	at := strings.IndexByte(format, '%')
	if at < 0 {
		return nil, errors.New("missing % conversion specification in suffix")
	}
	directive, length, err := cformat.ParseBare(format[at:])
	switch {
	case err != nil:
		return nil, errors.New("missing conversion specifier in suffix")
	case strings.IndexByte("diuoxX", directive.Verb) < 0:
		return nil, command.Errorf("invalid conversion specifier in suffix: %c", directive.Verb)
	case strings.Contains(format[at+length:], "%"):
		return nil, errors.New("too many % conversion specifications in suffix")
	}
	return func(number int) string {
		suffix := string(directive.AppendInt([]byte(format[:at]), int64(number))) + format[at+length:]
		return strings.ReplaceAll(suffix, "\x00", "%")
	}, nil
}
