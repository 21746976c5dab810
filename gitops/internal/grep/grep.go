// Package grep is git grep: it searches the tracked files, the index or some trees.
package grep

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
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
	*repo.Repo
	differ   *changes.Differ
	syntax   regex.Options
	tokens   []token
	test     expression
	patterns []*regex.Regexp

	cached, untracked, invert, negates, allMatch, asText, skipBinary bool
	numbers, columns, hideNames, fullNames, nul, only, color         bool
	listMatching, listOthers, count, quiet, heading, breaks          bool
	showFunction, wholeFunction, found, printed, excludeStandard     bool
	before, after, maxCount, maxDepth                                int
}

func (s *searcher) addFile(name string) error {
	for _, line := range s.Records(name, false) {
		s.tokens = append(s.tokens, token{pattern: line})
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
		command.Do("--no-index", func() { s.untracked, s.excludeStandard = true, false }, "and ignored ones"),
		command.Flag("--exclude-standard", &s.excludeStandard, "but not ignored ones"),
		command.Set("--no-exclude-standard", &s.excludeStandard, false, "ignored ones too"),
		command.Count("--max-depth=LEVELS", &s.maxDepth, "descend no further"),
		command.Set("-r --recursive", &s.maxDepth, -1, "descend all the way"),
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
		command.Count("-m --max-count=LINES", &s.maxCount, "stop each file after LINES"),
		command.Flag("--heading", &s.heading, "name each file once"),
		command.Flag("--break", &s.breaks, "part files with a blank line"),
		command.Count("-A --after-context=LINES", &s.after, "show LINES after"),
		command.Count("-B --before-context=LINES", &s.before, "show LINES before"),
		command.Func("-C --context=LINES", context, "show LINES around"), command.Func("-NUM", context, "the same"),
		command.Flag("-p --show-function", &s.showFunction, "show the line that starts the function"),
		command.Flag("-W --function-context", &s.wholeFunction, "show the whole function"),
	)
}

func run(git *repo.Session) error {
	s := searcher{Repo: git.Repo(), differ: changes.NewPlain(git), maxCount: -1, maxDepth: -1, excludeStandard: true}
	s.numbers, s.syntax = s.Config().Bool("grep.lineNumber", false), regex.Options{
		Multiline: true, Bytes: git.ByteLocale(), OnLimit: fatal.Check,
	}
	isBracket := func(word string) bool { return word == "(" || word == ")" }
	words := git.ParseWith(command.Parser{Options: s.table(), KeepDashes: true, OnOperand: func(word string) {
		if isBracket(word) && slices.Contains(git.Args, "-e") {
			s.tokens = append(s.tokens, token{operator: word})
		}
	}})
	if len(s.tokens) > 0 {
		words = slices.DeleteFunc(words, isBracket)
	} else if len(words) > 0 && words[0] == "--" {
		words = words[1:]
	}
	if len(s.tokens) == 0 && len(words) == 0 {
		return errors.New("no pattern given")
	}
	if len(s.tokens) == 0 {
		s.tokens, words = []token{{pattern: words[0]}}, words[1:]
	}
	s.test = s.parseAlternatives()
	if len(s.tokens) > 0 {
		return errors.New("unmatched parenthesis")
	}
	w := revwalk.New(s.Repo)
	for _, word := range words {
		w.AddWord(word)
	}
	w.ReadWords()
	if len(w.Paths) == 0 {
		w.Paths = s.PathspecHere(nil)
	}
	for _, tip := range w.Tips {
		s.searchTree(tip, w.Paths)
	}
	if len(w.Tips) == 0 {
		s.searchTracked(w.Paths)
	}
	if !s.found {
		return command.Exit(1)
	}
	return nil
}

func (s *searcher) wants(paths pathspec.Set, path string) bool {
	if s.quiet && s.found || !paths.Match(path) {
		return false
	}
	for _, pattern := range paths {
		if pattern.Match(path) && !pattern.HasWildcard() {
			path = strings.TrimPrefix(strings.TrimPrefix(path, pattern.Path), "/")
		}
	}
	return s.maxDepth < 0 || strings.Count(path, "/") <= s.maxDepth
}

func (s *searcher) searchTree(tip revwalk.Tip, paths pathspec.Set) {
	tree, ok := s.Objects.Peel(tip.ID, object.TypeTree)
	if !ok {
		s.search(tip.Name, "", s.Objects.Blob(tip.ID))
		return
	}
	s.Objects.Walk(tree, func(entry object.Entry) bool {
		if entry.Mode.IsFile() && s.wants(paths, entry.Name) {
			s.search(tip.Name+":"+s.label(entry.Name), entry.Name, s.Objects.Blob(entry.ID))
		}
		return entry.Mode == object.ModeTree && paths.MayContain(entry.Name)
	})
}

func (s *searcher) searchTracked(paths pathspec.Set) {
	files := worktree.Open(s.Repo)
	s.differ.Files = files
	list := files.StagedFiles()
	if s.untracked {
		for _, path := range files.Others(worktree.Search{Pathspec: paths, NoStandardRules: !s.excludeStandard}).Untracked {
			list = append(list, object.Entry{Name: path, Mode: object.ModeFile})
		}
		slices.SortFunc(list, object.CompareEntries)
	}
	for _, file := range list {
		switch {
		case !file.Mode.IsFile() || !s.wants(paths, file.Name):
		case s.cached:
			s.search(s.label(file.Name), file.Name, s.Objects.Blob(file.ID))
		case files.Mode(file.Name).IsFile():
			s.search(s.label(file.Name), file.Name, fatal.Must(s.FS.ReadFile(s.FullPath(file.Name))))
		}
	}
}

func (s *searcher) label(path string) string {
	if !s.fullNames {
		path = s.Relative(path)
	}
	if s.nul {
		return path
	}
	return s.Quote(path)
}
