// Package reflist is git for-each-ref, whose formats and sort keys branch and tag use too.
package reflist

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/branch"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "for-each-ref", Usage: "[OPTION]... [PATTERN]...", Summary: "Describe references.", Run: run},
	{Name: "pack-refs", Usage: "[OPTION]...", Summary: "Gather references in one file.", Run: packRefs},
}

type lister struct {
	*repo.Repo
	filter  branch.Filter
	printer *pretty.Printer
	quotes  bool
}

func run(git *repo.Session) error {
	l := lister{Repo: git.Repo(), printer: pretty.New(git.Repo())}
	count := 0
	branch.DefaultToHead(git)
	patterns := git.Parse(l.filter.Options(append(changes.ColorOptions(&l.printer.Color),
		command.Count("--count=COUNT", &count, "stop after COUNT"),
		command.Flag("-s --shell", &l.quotes, "quote each field for a shell"),
	)...)...)
	format := parseFormat(cmp.Or(l.filter.Format, "%(objectname) %(objecttype)\t%(refname)"))
	list := slices.DeleteFunc(l.Refs.List("refs/"), func(ref refs.Ref) bool { return !l.matches(patterns, ref.Name) })
	list = l.filter.Keep(l.Repo, list, nil)
	for _, key := range append([]string{"refname"}, l.filter.Sorting...) {
		l.sort(list, key)
	}
	for _, ref := range list[:min(len(list), cmp.Or(count, len(list)))] {
		text, _ := l.expand(format, ref, 0)
		git.Stdout.Line(text)
	}
	return nil
}

func (l *lister) matches(patterns []string, name string) bool {
	if len(patterns) == 0 || slices.Contains(patterns, name) {
		return true
	}
	options := glob.Options{Pathname: true, DoubleStar: true, FoldCase: l.filter.FoldCase}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return strings.HasPrefix(name, strings.TrimSuffix(pattern, "/")+"/") ||
			(options.FoldCase || glob.HasMeta(pattern)) && glob.Compile(pattern, options).Match(name)
	})
}

func (l *lister) sort(list []refs.Ref, key string) {
	key, descending := strings.CutPrefix(key, "-")
	field := strings.TrimPrefix(strings.TrimPrefix(key, "version:"), "v:")
	name, _, _ := strings.Cut(field, ":")
	natural := field != key || strings.HasSuffix(name, "size") || strings.HasSuffix(name, "date")
	if strings.HasSuffix(name, "date") {
		field = name + ":unix"
	}
	values := map[string]string{}
	for _, ref := range list {
		values[ref.Name] = l.field(ref, field)
		if l.filter.FoldCase {
			values[ref.Name] = strings.ToLower(values[ref.Name])
		}
	}
	slices.SortStableFunc(list, func(a, b refs.Ref) int {
		if descending {
			a, b = b, a
		}
		if natural {
			return CompareVersions(values[a.Name], values[b.Name])
		}
		return strings.Compare(values[a.Name], values[b.Name])
	})
}

// CompareVersions compares runs of digits as numbers, and all else as bytes.
func CompareVersions(a, b string) int {
	run := func(text string) int { return max(len(text)-len(strings.TrimLeft(text, "0123456789")), 1) }
	for a != "" && b != "" {
		x, y := a[:run(a)], b[:run(b)]
		if '1' <= min(x[0], y[0]) && max(x[0], y[0]) <= '9' && len(x) != len(y) {
			return len(x) - len(y)
		}
		if x != y {
			return strings.Compare(x, y)
		}
		a, b = a[len(x):], b[len(y):]
	}
	return len(a) - len(b)
}

// part is some literal text, and then a field unless that is "".
type part struct{ text, field string }

func parseFormat(format string) (parts []part) {
	var text []byte
	for format != "" {
		code, notHex := hex.DecodeString(format[1:min(3, len(format))])
		switch {
		case strings.HasPrefix(format, "%("):
			field, rest, closed := strings.Cut(format[2:], ")")
			if !closed {
				fatal.Check(command.Usagef("malformed format string %s", format))
			}
			parts, text, format = append(parts, part{string(text), field}), nil, rest
		case strings.HasPrefix(format, "%%"):
			text, format = append(text, '%'), format[2:]
		case format[0] == '%' && notHex == nil && len(code) == 1:
			text, format = append(text, code[0]), format[3:]
		default:
			text, format = append(text, format[0]), format[1:]
		}
	}
	return append(parts, part{text: string(text)})
}

// expand fills in parts up to a %(then), %(else) or %(end), with which the rest starts.
func (l *lister) expand(parts []part, ref refs.Ref, depth int) (text string, rest []part) {
	const deepest = 100
	if depth > deepest {
		fatal.Stopf("format: blocks nest past the limit of %d", deepest)
	}
	block := func(closers ...string) (inside string) {
		if inside, parts = l.expand(parts[1:], ref, depth+1); len(parts) == 0 || !slices.Contains(closers, parts[0].field) {
			fatal.Stopf("format: %%(%s) atom missing", closers[0])
		}
		return inside
	}
	for ; len(parts) > 0; parts = parts[1:] {
		text += parts[0].text
		var value string
		switch name, argument, _ := strings.Cut(parts[0].field, ":"); name {
		case "":
			continue
		case "then", "else", "end":
			if depth == 0 {
				fatal.Stopf("format: %%(%s) atom used without corresponding atom", name)
			}
			return text, parts
		case "align":
			value = align(block("end"), argument)
		case "if":
			holds, otherwise := satisfies(block("then"), argument), ""
			value = block("end", "else")
			if parts[0].field == "else" {
				otherwise = block("end")
			}
			if !holds {
				value = otherwise
			}
		default:
			value = l.field(ref, parts[0].field)
		}
		if l.quotes && depth == 0 {
			value = repo.ShellQuote(value)
		}
		text += value
	}
	return text, nil
}

func satisfies(value, test string) bool {
	if kind, wanted, compares := strings.Cut(test, "="); compares {
		return (value == wanted) == (kind == "equals")
	}
	return strings.TrimSpace(value) != ""
}

func align(text, arguments string) string {
	room, before := 0, 0
	for word := range strings.SplitSeq(arguments, ",") {
		if width, err := strconv.ParseUint(strings.TrimPrefix(word, "width="), 10, 14); err == nil {
			room = max(int(width)-pretty.VisibleWidth(text), 0)
		}
	}
	if strings.Contains(arguments, "right") {
		before = room
	} else if strings.Contains(arguments, "middle") {
		before = room / 2
	}
	return strings.Repeat(" ", before) + text + strings.Repeat(" ", room-before)
}
