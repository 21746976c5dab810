package revwalk

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// Filter chooses commits by what they say of themselves.
type Filter struct {
	// MaxParents is negative for no limit.
	MinParents, MaxParents int
	// Since and Until bound the commit date, unless they are zero.
	Since, Until                     time.Time
	Authors, Committers, Messages    []string
	FoldCase, matchAll, invertSearch bool

	// View, if set, returns a commit as the patterns see it.
	View func(commit *object.Commit) *object.Commit

	// notBefore is Since for a walk that goes on past older commits.
	notBefore                        time.Time
	reflogMessages                   []string
	syntax                           *regex.Syntax
	author, committer, reflogMessage *regex.Regexp
	messages                         []*regex.Regexp
}

// PatternSyntax returns the kind of patterns that grep.patternType and grep.extendedRegexp ask for.
func PatternSyntax(git *repo.Session) regex.Syntax {
	switch kind := cmp.Or(git.Config().Get("grep.patternType"), "default"); {
	case kind == "extended" || kind == "default" && git.Config().Bool("grep.extendedRegexp", false):
		return regex.Extended
	case kind == "fixed":
		return regex.Fixed
	case kind == "perl":
		return regex.Perl
	case kind != "basic" && kind != "default":
		fatal.Stopf("bad grep.patterntype argument: %s", kind)
	}
	return regex.Basic
}

// Matches returns where the patterns match an "Author", a "Commit"ter, or with "" a line of a message.
func (f *Filter) Matches(role, text string) (spans [][2]int) {
	patterns := map[string][]*regex.Regexp{"Author": {f.author}, "Commit": {f.committer}, "": f.messages}[role]
	patterns = slices.DeleteFunc(slices.Clone(patterns), func(pattern *regex.Regexp) bool { return pattern == nil })
	for at := 0; !f.invertSearch; {
		start, end := FirstMatch(patterns, []byte(text), at)
		if start == end {
			break
		}
		spans, at = append(spans, [2]int{start, end}), end
	}
	return spans
}

// FirstMatch returns the leftmost longest match of any pattern, or -1, -1.
func FirstMatch(patterns []*regex.Regexp, line []byte, from int) (start, end int) {
	start, end = -1, -1
	for _, pattern := range patterns {
		if a, b := pattern.Locate(line, from); a >= 0 && (start < 0 || a < start || a == start && b > end) {
			start, end = a, b
		}
	}
	return start, end
}

func (f *Filter) compile(r *repo.Repo) {
	compile := func(patterns ...string) *regex.Regexp {
		if len(patterns) == 0 {
			return nil
		}
		options := regex.Options{
			Syntax: *cmp.Or(f.syntax, new(PatternSyntax(r.Session))), FoldCase: f.FoldCase, Multiline: true,
			Bytes: r.ByteLocale(), OnLimit: fatal.Check,
		}
		compiled, err := regex.CompileAny(patterns, options)
		if err != nil {
			fatal.Stopf("command line, '%s': %w", patterns[0], err)
		}
		return compiled
	}
	f.author, f.committer, f.reflogMessage = compile(f.Authors...), compile(f.Committers...), compile(f.reflogMessages...)
	f.messages = nil
	for _, pattern := range f.Messages {
		f.messages = append(f.messages, compile(pattern))
	}
}

func (n *Node) when() time.Time {
	if n.Reflog != nil {
		return n.Reflog.Who.When
	}
	return n.Committer.When
}

func (f *Filter) tooOld(n *Node) bool { return !f.Since.IsZero() && n.when().Before(f.Since) }

func (f *Filter) admits(n *Node, parents int) bool {
	switch {
	case parents < f.MinParents, f.MaxParents >= 0 && parents > f.MaxParents,
		!f.Until.IsZero() && n.when().After(f.Until),
		n.when().Before(f.notBefore),
		f.reflogMessage != nil && (n.Reflog == nil || !f.reflogMessage.MatchString(n.Reflog.Message)):
		return false
	case f.author == nil && f.committer == nil && len(f.messages) == 0:
		return true
	case f.View != nil:
		return f.matches(f.View(n.Commit))
	}
	return f.matches(repo.Reencode(n.Commit, "UTF-8"))
}

func (f *Filter) matches(commit *object.Commit) bool {
	switch {
	case f.author != nil && !f.author.MatchString(commit.Author.Person()),
		f.committer != nil && !f.committer.MatchString(commit.Committer.Person()):
		return false
	case len(f.messages) == 0:
		return true
	}
	matches := 0
	for _, pattern := range f.messages {
		if pattern.MatchString(strings.TrimSuffix(commit.Message, "\n")) {
			matches++
		}
	}
	return (matches == len(f.messages) || matches > 0 && !f.matchAll) != f.invertSearch
}
