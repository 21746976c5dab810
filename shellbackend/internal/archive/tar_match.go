package archive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// matching is the options that say how the patterns after them match. Until wildcards or anchored is
// given, it is nil, and exclusions and members' names have opposite defaults.
type matching struct {
	wildcards, anchored    *bool
	foldCase, slashLiteral bool
}

func (m *matching) options() []command.Option {
	return []command.Option{
		command.Set("--wildcards", &m.wildcards, new(true), "patterns are globs; the default for exclusions"),
		command.Set("--no-wildcards", &m.wildcards, new(false), "they are plain; the default for members' names"),
		command.Set("--anchored", &m.anchored, new(true), "patterns match from the start; the default for members' names"),
		command.Set("--no-anchored", &m.anchored, new(false), "they also match after any /; the default for exclusions"),
		command.Flag("--ignore-case", &m.foldCase, "patterns match either case"),
		command.Set("--no-ignore-case", &m.foldCase, false, "undo --ignore-case"),
		command.Flag("--no-wildcards-match-slash", &m.slashLiteral, "wildcards do not match /"),
		command.Set("--wildcards-match-slash", &m.slashLiteral, false, "they do"),
	}
}

// namePattern is an exclusion, or the name of members.
type namePattern struct {
	// glob is nil if the text is compared as it is.
	glob     *glob.Pattern
	text     string
	foldCase bool
	anchored bool
	// shallow keeps a directory's pattern from matching what is in it.
	shallow bool
}

func (o *tarOperand) compile(text string, exclusion bool) namePattern {
	pattern := namePattern{
		text: text, foldCase: o.foldCase, anchored: *cmp.Or(o.anchored, new(!exclusion)), shallow: o.shallow,
	}
	if *cmp.Or(o.wildcards, &exclusion) {
		pattern.glob = glob.Compile(text, glob.Options{FoldCase: o.foldCase, Pathname: o.slashLiteral})
	}
	return pattern
}

// matches reports whether the pattern matches a path, or a directory that leads to it.
func (p namePattern) matches(name string) bool {
	for tail, more := strings.TrimRight(name, "/"), true; more; _, tail, more = strings.Cut(tail, "/") {
		for end := len(tail); end > 0; end = strings.LastIndexByte(tail[:end], '/') {
			if p.matchesWhole(tail[:end]) {
				return true
			}
			if p.shallow {
				break
			}
		}
		if p.anchored {
			break
		}
	}
	return p.text == "" && strings.HasPrefix(name, "/")
}

func (p namePattern) matchesWhole(name string) bool {
	if p.glob != nil {
		return p.glob.Match(name)
	}
	return name == p.text || p.foldCase && strings.EqualFold(name, p.text)
}

func (o *tarOperand) excluded(name string) bool {
	return slices.ContainsFunc(o.excludes, func(pattern namePattern) bool { return pattern.matches(name) })
}

func (t *tarRun) exclude(text string) {
	t.current.excludes = append(t.current.excludes, t.current.compile(text, true))
	t.idleExcludes = append(t.idleExcludes, text)
}

// excludeOption is an option that stands for some exclusions.
func (t *tarRun) excludeOption(spelling, globs, help string) command.Option {
	return command.Do(spelling, func() {
		for text := range strings.FieldsSeq(globs) {
			t.current.excludes = append(t.current.excludes, new(tarOperand).compile(text, true))
		}
	}, help)
}
