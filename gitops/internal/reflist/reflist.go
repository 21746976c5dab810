// Package reflist chooses, orders and describes references, for git for-each-ref, branch and tag.
package reflist

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "for-each-ref", Usage: "[OPTION]... [PATTERN]...", Summary: "Describe references.", Run: run},
	{Name: "pack-refs", Usage: "[OPTION]...", Summary: "Gather references in one file.", Run: packRefs},
}

// Lister describes references as a Filter's options ask.
type Lister struct {
	*repo.Repo
	*Filter
	// Color says whether colours are printed.
	Color bool

	format []part
	quote  func(value string) string
}

// NewLister checks the format. settings is "branch" or "tag", whose keys for sorting and colour then
// count, or "".
func NewLister(r *repo.Repo, filter *Filter, settings string) *Lister {
	l := &Lister{Repo: r, Filter: filter, format: parseFormat(filter.Format)}
	l.Color = *cmp.Or(filter.color, new(colors.Wanted(r.Config(), "color."+cmp.Or(settings, "ui"))))
	if settings != "" && !filter.forgetsSorting {
		filter.sorting = append(r.Config().All(settings+".sort"), filter.sorting...)
	}
	// A fault in the format or a key must not hide behind an empty list.
	l.Describe(refs.Ref{})
	for _, key := range filter.sorting {
		l.sort([]refs.Ref{{}}, key)
	}
	return l
}

// Describe fills in the format.
func (l *Lister) Describe(ref refs.Ref) string {
	text, _ := l.expand(l.format, ref, 0)
	last := strings.LastIndex(l.Format, "%(color:")
	if l.Color && last >= 0 && !strings.HasPrefix(l.Format[last:], "%(color:reset)") {
		text += colors.Reset
	}
	return text
}

func run(git *repo.Session) error {
	filter := Filter{Format: "%(objectname) %(objecttype)\t%(refname)"}
	count, languages := 0, map[string]bool{}
	quoting := func(spelling, language string) command.Option {
		return command.Do(spelling, func() { languages[language] = true }, "quote each field for "+language)
	}
	DefaultToHead(git)
	patterns := git.Parse(filter.Options(
		command.Count("--count=COUNT", &count, "stop after COUNT"),
		quoting("-s --shell", "sh"), quoting("-p --perl", "Perl"), quoting("--python", "Python"), quoting("--tcl", "Tcl"),
	)...)
	if len(languages) > 1 {
		return command.Usagef("more than one quoting style?")
	}
	l := NewLister(git.Repo(), &filter, "")
	for language := range languages {
		l.quote = func(value string) string { return quoteFor(language, value) }
	}
	list := slices.DeleteFunc(l.Refs.List("refs/"), func(ref refs.Ref) bool { return !l.matches(patterns, ref.Name) })
	list = l.Choose(list, nil)
	for _, ref := range list[:min(len(list), cmp.Or(count, len(list)))] {
		git.Stdout.Line(l.Describe(ref))
	}
	return nil
}

func quoteFor(language, value string) string {
	switch language {
	case "Perl":
		return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "'"
	case "Python":
		return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`).Replace(value) + "'"
	case "Tcl":
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`,
			"\f", `\f`, "\r", `\r`, "\n", `\n`, "\t", `\t`, "\v", `\v`).Replace(value) + `"`
	}
	return repo.ShellQuote(value)
}

func (l *Lister) matches(patterns []string, name string) bool {
	if len(patterns) == 0 || slices.Contains(patterns, name) {
		return true
	}
	options := glob.Options{Pathname: true, DoubleStar: true, FoldCase: l.foldCase}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return strings.HasPrefix(name, strings.TrimSuffix(pattern, "/")+"/") ||
			(options.FoldCase || glob.HasMeta(pattern)) && glob.Compile(pattern, options).Match(name)
	})
}
