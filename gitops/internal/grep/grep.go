// Package grep is git grep: it searches the tracked files, the index or some trees.
package grep

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{{
	Name: "grep", Usage: "[OPTION]... PATTERN [TREE]... [[--] PATH...]", Summary: "Search tracked files.", Run: run,
}}

type searcher struct {
	// Repo has only its paths when there is no repository.
	*repo.Repo
	differ *changes.Differ
	syntax regex.Options
	tokens []token
	test   expression
	// deciding holds the patterns whose match is a reason to choose a line.
	patterns, deciding []*regex.Regexp
	depthOfNot         int
	palette            palette
	// excludeStandard is nil for the mode's own choice.
	excludeStandard *bool

	cached, untracked, invert, negates, allMatch, asText, skipBinary bool
	numbers, columns, hideNames, fullNames, nul, only, color         bool
	listMatching, listOthers, count, quiet, heading, breaks          bool
	showFunction, wholeFunction, found, printed, noIndex, recurses   bool
	before, after, maxCount, maxDepth                                int
}

func (s *searcher) addFile(name string) error {
	for _, line := range s.Records(name, false) {
		if line != "" {
			s.tokens = append(s.tokens, token{pattern: line})
		}
	}
	return nil
}

func (s *searcher) table() []command.Option {
	operator := func(name, help string) command.Option {
		return command.Do(name, func() { s.tokens = append(s.tokens, token{operator: name}) }, help)
	}
	context := func(value string) (err error) {
		if s.before, err = strconv.Atoi(value); err != nil || s.before < 0 {
			return command.Usagef("switch `C' expects a numerical value")
		}
		s.after = s.before
		return nil
	}
	return append(changes.ColorOptions(&s.color),
		command.Func("-e PATTERN", func(text string) error { s.tokens = append(s.tokens, token{pattern: text}); return nil },
			"search for PATTERN"),
		command.Func("-f FILE", s.addFile, "search for each line of FILE"),
		operator("--and", "both patterns must match a line"), operator("--or", "either"), operator("--not", "negate"),
		command.Flag("--all-match", &s.allMatch, "each alternative must match in a file"),
		command.Set("-G --basic-regexp", &s.syntax.Syntax, regex.Basic, "patterns are basic"),
		command.Set("-E --extended-regexp", &s.syntax.Syntax, regex.Extended, "patterns are extended"),
		command.Set("-F --fixed-strings", &s.syntax.Syntax, regex.Fixed, "patterns are plain text"),
		command.Set("-P --perl-regexp", &s.syntax.Syntax, regex.Perl, "patterns are Perl's"),
		command.Flag("-i --ignore-case", &s.syntax.FoldCase, "ignore case"),
		command.Flag("-w --word-regexp", &s.syntax.WholeWord, "match whole words"),
		command.Flag("-v --invert-match", &s.invert, "choose the other lines"),
		command.Flag("--cached", &s.cached, "search the index"),
		command.Flag("--untracked", &s.untracked, "search untracked files too"),
		command.Flag("--no-index", &s.noIndex, "search the current directory, in a repository or not"),
		command.Set("--exclude-standard", &s.excludeStandard, new(true), "but not ignored files"),
		command.Flag("--recurse-submodules", &s.recurses, "search submodules too"),
		command.Flag("--textconv", &s.differ.Textconv, "search what a driver's textconv makes of each file"),
		command.Func("--threads=COUNT", func(count string) error { return limit(count, new(int)) }, "only one is used"),
		command.Func("--max-depth=LEVELS", func(count string) error { return limit(count, &s.maxDepth) },
			"descend no further"),
		command.Set("-r --recursive", &s.maxDepth, -1, "descend all the way").Negated(func() { s.maxDepth = 0 }),
		command.Flag("-a --text", &s.asText, "take binary files as text"),
		command.Flag("-I", &s.skipBinary, "skip binary files"),
		command.Flag("-n --line-number", &s.numbers, "number the lines"),
		command.Flag("--column", &s.columns, "give each match's column"),
		command.Flag("-h", &s.hideNames, "leave out file names"),
		command.Set("-H", &s.hideNames, false, "show them"),
		command.Flag("--full-name", &s.fullNames, "name files from the top of the tree"),
		command.Flag("-z --null", &s.nul, "end names with NUL"),
		command.Flag("-o --only-matching", &s.only, "print only the matches"),
		command.Flag("-l --files-with-matches --name-only", &s.listMatching, "list the files that match"),
		command.Flag("-L --files-without-match", &s.listOthers, "list those that do not"),
		command.Flag("-c --count", &s.count, "count each file's lines"),
		command.Flag("-q --quiet", &s.quiet, "only set the status"),
		command.Func("-m --max-count=LINES", func(count string) error { return limit(count, &s.maxCount) },
			"stop each file after LINES"),
		command.Flag("--heading", &s.heading, "name each file once"),
		command.Flag("--break", &s.breaks, "part files with a blank line"),
		command.Count("-A --after-context=LINES", &s.after, "show LINES after"),
		command.Count("-B --before-context=LINES", &s.before, "show LINES before"),
		command.Func("-C --context=LINES", context, "show LINES around"), command.Func("-NUM", context, "the same"),
		command.Flag("-p --show-function", &s.showFunction, "show the line that starts the function"),
		command.Flag("-W --function-context", &s.wholeFunction, "show the whole function"),
	)
}

// limit reads a number that is negative for no limit.
func limit(text string, target *int) (err error) {
	if *target, err = strconv.Atoi(text); err != nil {
		return command.Usagef("expected a numerical value, not '%s'", text)
	}
	return nil
}

func (s *searcher) configure(git *repo.Session) {
	settings := git.Config()
	s.numbers = settings.Bool("grep.lineNumber", false)
	s.columns = settings.Bool("grep.column", false)
	s.fullNames = settings.Bool("grep.fullName", false)
	s.recurses = settings.Bool("submodule.recurse", false)
	s.color = colors.Wanted(settings, "color.grep")
	s.syntax = regex.Options{
		Syntax: revwalk.PatternSyntax(git), Multiline: true, Bytes: git.ByteLocale(), OnLimit: fatal.Check,
	}
}

// parse reads the options and the patterns, and returns the other words.
func (s *searcher) parse(git *repo.Session) (words []string) {
	git.ParseWith(command.Parser{Options: s.table(), KeepDashes: true, OnOperand: func(word string) {
		if len(words) == 0 && (word == "(" || word == ")") {
			s.tokens = append(s.tokens, token{operator: word})
		} else {
			words = append(words, word)
		}
	}})
	if len(s.tokens) == 0 && len(words) > 0 && words[0] == "--" {
		words = words[1:]
	}
	if len(s.tokens) == 0 && len(words) == 0 {
		fatal.Stopf("no pattern given")
	}
	if len(s.tokens) == 0 {
		s.tokens, words = []token{{pattern: words[0]}}, words[1:]
	}
	s.test = s.parseAlternatives()
	if len(s.tokens) > 0 {
		fatal.Stopf("unmatched parenthesis")
	}
	s.only = s.only && !s.invert
	if s.color {
		s.palette = readPalette(git.Config())
	}
	return words
}

func run(git *repo.Session) error {
	s := searcher{differ: changes.NewPlain(git), maxCount: -1, maxDepth: -1}
	r, missing := git.FindRepo()
	if missing != nil {
		r = &repo.Repo{Session: git, WorkTree: git.RealPath(".")}
	}
	s.Repo = r
	s.configure(git)
	words := s.parse(git)
	s.noIndex = s.noIndex || missing != nil && git.Config().Bool("grep.fallbackToNoIndex", false)
	if missing != nil && !s.noIndex {
		return missing
	}
	tips, paths := s.readWords(words)
	if err := s.checkModes(len(tips) > 0); err != nil {
		return err
	}
	switch {
	case s.noIndex:
		if missing == nil {
			s.differ.Files = worktree.Open(r)
		}
		s.searchDirectory("", nil, paths)
	case len(tips) == 0 && s.cached:
		s.searchTracked(r, "", paths)
	case len(tips) == 0:
		s.searchTracked(git.WorkRepo(), "", paths)
	}
	for _, tip := range tips {
		s.searchTip(tip, paths)
	}
	if !s.found {
		return command.Exit(1)
	}
	return nil
}

func (s *searcher) readWords(words []string) (tips []revwalk.Tip, paths pathspec.Set) {
	if s.noIndex || s.untracked {
		if slices.Index(words, "--") > 0 {
			fatal.Stopf("--no-index or --untracked cannot be used with revs")
		}
		for _, word := range words {
			if words[0] != "--" && !strings.ContainsAny(word, "*?[") && !strings.HasPrefix(word, ":(") && !s.Exists(word) {
				fatal.Stopf("%s: no such path in the working tree.\n"+
					"Use 'git <command> -- <path>...' to specify paths that do not exist locally.", word)
			}
		}
		return nil, s.PathspecHere(slices.DeleteFunc(words, func(word string) bool { return word == "--" }))
	}
	w := revwalk.New(s.Repo)
	for _, word := range words {
		w.AddWord(word)
	}
	w.ReadWords()
	if len(w.Paths) == 0 {
		w.Paths = s.PathspecHere(nil)
	}
	return w.Tips, w.Paths
}

func (s *searcher) checkModes(hasTrees bool) error {
	switch {
	case s.noIndex && s.cached:
		return errors.New("options '--cached' and '--no-index' cannot be used together")
	case s.noIndex && s.untracked:
		return errors.New("options '--untracked' and '--no-index' cannot be used together")
	case s.untracked && s.cached:
		return errors.New("options '--untracked' and '--cached' cannot be used together")
	case s.untracked && s.recurses:
		return errors.New("--untracked not supported with --recurse-submodules")
	case s.excludeStandard != nil && !s.noIndex && !s.untracked:
		return errors.New("--[no-]exclude-standard cannot be used for tracked contents")
	case s.cached && hasTrees:
		return errors.New("both --cached and trees are given")
	}
	return nil
}
