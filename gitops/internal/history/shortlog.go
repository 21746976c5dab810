package history

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

// shortlog gathers subjects under the names of people.
type shortlog struct {
	numbered, summary, emails bool
	// wrapping holds the width and the two indents.
	wrapping [3]int
	groups   map[string][]string
}

func newShortlog() *shortlog {
	return &shortlog{groups: map[string][]string{}, wrapping: [3]int{0, 6, 6}}
}

func (s *shortlog) heading(who object.Signature) string {
	if s.emails {
		return who.Person()
	}
	return who.Name
}

func (s *shortlog) add(who object.Signature, subject string) { s.addUnder(s.heading(who), subject) }

func (s *shortlog) addUnder(name, subject string) {
	subject = strings.TrimSpace(subject)
	if _, rest, closed := strings.Cut(subject, "]"); closed && strings.HasPrefix(subject, "[PATCH") {
		subject = rest
	}
	s.groups[name] = append(s.groups[name], cmp.Or(strings.TrimSpace(subject), "<none>"))
}

func (s *shortlog) print(out io.Writer) {
	names := slices.Sorted(maps.Keys(s.groups))
	if s.numbered {
		slices.SortStableFunc(names, func(a, b string) int { return len(s.groups[b]) - len(s.groups[a]) })
	}
	for _, name := range names {
		if s.summary {
			fmt.Fprintf(out, "%6d\t%s\n", len(s.groups[name]), name)
			continue
		}
		fmt.Fprintf(out, "%s (%d):\n", name, len(s.groups[name]))
		for _, subject := range slices.Backward(s.groups[name]) {
			fmt.Fprintln(out, pretty.Wrap(subject, s.wrapping[0], s.wrapping[1], s.wrapping[2]))
		}
		fmt.Fprintln(out)
	}
}

func (s *shortlog) setWrapping(sizes string) error {
	s.wrapping = [3]int{76, 6, 9}
	for i, word := range strings.SplitN(sizes, ",", len(s.wrapping)) {
		if size, err := strconv.ParseUint(word, 10, 14); err == nil {
			s.wrapping[i] = int(size)
		} else if word != "" {
			return command.Usagef("-w[<width>[,<indent1>[,<indent2>]]]")
		}
	}
	return nil
}

// readLog takes the commits from what git log has printed.
func (s *shortlog) readLog(r *repo.Repo, groups []string) error {
	labels := map[string][]string{"author": {"Author: ", "author "}, "committer": {"Commit: ", "committer "}}[groups[0]]
	switch {
	case len(groups) > 1:
		return errors.New("using multiple --group options with stdin is not supported")
	case labels == nil:
		kind, _, _ := strings.Cut(groups[0], ":")
		return fmt.Errorf("using --group=%s with stdin is not supported", kind)
	}
	var who *object.Signature
	mailmap := pretty.NewMailmap(r)
	for _, line := range r.Records("-", false) {
		for _, label := range labels {
			if person, ok := strings.CutPrefix(line, label); ok {
				who = new(mailmap.Map(object.ParseSignature(person)))
			}
		}
		if who != nil && strings.HasPrefix(line, "    ") {
			s.add(*who, line)
			who = nil
		}
	}
	return nil
}

// readGroup returns a value of --group as author, committer, trailer:KEY or format:FORMAT.
func readGroup(word string) (string, error) {
	switch lower := strings.ToLower(word); {
	case lower == "author" || lower == "committer":
		return lower, nil
	case strings.HasPrefix(word, "trailer:") || strings.HasPrefix(word, "format:"):
		return word, nil
	case strings.Contains(word, "%"):
		return "format:" + word, nil
	}
	return "", command.Usagef("unknown group type: %s", word)
}

// headings returns the names under which a group lists a commit.
func (s *shortlog) headings(n *revwalk.Node, group string, format *pretty.Printer) (names []string) {
	decoded := *n
	decoded.Commit = format.Decode(n.Commit)
	switch kind, argument, _ := strings.Cut(group, ":"); kind {
	case "author":
		return []string{s.heading(format.Mailmap().Map(decoded.Author))}
	case "committer":
		return []string{s.heading(format.Mailmap().Map(decoded.Committer))}
	case "format":
		return []string{format.Expand(argument, &decoded)}
	default:
		values := format.Expand("%(trailers:unfold,valueonly,key="+argument+")", &decoded)
		for line := range strings.Lines(values) {
			name := strings.TrimSuffix(line, "\n")
			if strings.Contains(name, "<") && strings.Contains(name, ">") {
				name = s.heading(format.Mailmap().Map(object.ParseSignature(name)))
			}
			names = append(names, name)
		}
	}
	return names
}

func (s *shortlog) addCommit(n *revwalk.Node, groups []string, format *pretty.Printer) {
	subject := format.Encode(format.Decode(n.Commit).Subject())
	if format.Style == pretty.Custom {
		subject, _ = object.SplitMessage(format.Body(n))
	}
	var names []string
	for _, group := range groups {
		names = append(names, s.headings(n, group, format)...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		s.addUnder(format.Encode(name), subject)
	}
}

func runShortlog(git *repo.Session) error {
	r, missing := git.FindRepo()
	if missing != nil {
		r = &repo.Repo{Session: git, WorkTree: git.RealPath(".")}
	}
	s, w, format, differ := newShortlog(), revwalk.New(r), pretty.New(r), changes.NewPlain(git)
	var groups []string
	options := append([]command.Option{
		command.Flag("-n --numbered", &s.numbered, "most commits first"),
		command.Flag("-s --summary", &s.summary, "only count them"),
		command.Flag("-e --email", &s.emails, "show addresses"),
		command.Do("-c", func() { groups = append(groups, "committer") }, "by committer"),
		command.Func("--group=KIND", func(word string) error {
			group, err := readGroup(word)
			groups = append(groups, group)
			return err
		}, "by author, committer, trailer:KEY or format:FORMAT").Negated(func() { groups = nil }),
		command.Func("-w[WIDTH,FIRST,REST]", s.setWrapping, "wrap subjects"),
		command.Text("--output=FILE", &differ.OutputFile, "write to FILE"),
		repo.AbbrevOption(&format.Abbrev),
	}, format.Table()...)
	named := false
	if missing == nil {
		named = w.Parse(options...)
	} else if len(git.Parse(options...)) > 0 {
		return command.Usagef("too many arguments given outside repository")
	}
	if len(groups) == 0 {
		groups = []string{"author"}
	}
	if named {
		for n := range w.All {
			s.addCommit(n, groups, format)
		}
	} else if err := s.readLog(r, groups); err != nil { // as no stream is a terminal, git would read a log too
		return err
	}
	return printTo(git, differ, func(out *command.Output) { s.print(out) })
}
