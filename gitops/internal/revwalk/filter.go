package revwalk

import (
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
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

	reflogMessages                   []string
	syntax                           regex.Syntax
	author, committer, reflogMessage *regex.Regexp
	messages                         []*regex.Regexp
}

func (f *Filter) compile(r *repo.Repo) {
	compile := func(patterns ...string) *regex.Regexp {
		if len(patterns) == 0 {
			return nil
		}
		options := regex.Options{
			Syntax: f.syntax, FoldCase: f.FoldCase, Multiline: true, Bytes: r.ByteLocale(), OnLimit: fatal.Check,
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
		f.author != nil && !f.author.MatchString(n.Author.Person()),
		f.committer != nil && !f.committer.MatchString(n.Committer.Person()),
		f.reflogMessage != nil && (n.Reflog == nil || !f.reflogMessage.MatchString(n.Reflog.Message)):
		return false
	case len(f.messages) == 0:
		return true
	}
	matches := 0
	for _, pattern := range f.messages {
		if pattern.MatchString(strings.TrimSuffix(n.Message, "\n")) {
			matches++
		}
	}
	return (matches == len(f.messages) || matches > 0 && !f.matchAll) != f.invertSearch
}
