package history

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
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

func (s *shortlog) add(who object.Signature, subject string) {
	name := who.Name
	if s.emails {
		name = who.Person()
	}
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
func (s *shortlog) readLog(text []byte, label string, mailmap *pretty.Mailmap) {
	var who *object.Signature
	for line := range strings.Lines(string(text)) {
		if person, ok := strings.CutPrefix(line, label); ok {
			who = new(mailmap.Map(object.ParseSignature(person)))
		} else if who != nil && strings.HasPrefix(line, " ") {
			s.add(*who, line)
			who = nil
		}
	}
}

func groupMembers(commit *object.Commit, group string) (people []object.Signature) {
	key, isTrailer := strings.CutPrefix(group, "trailer:")
	switch {
	case group == "author":
		return []object.Signature{commit.Author}
	case group == "committer":
		return []object.Signature{commit.Committer}
	case !isTrailer:
		fatal.Check(command.Usagef("unknown group type: %s", group))
	}
	for _, trailer := range pretty.Trailers(commit.Message) {
		if strings.EqualFold(trailer.Key, key) {
			people = append(people, object.ParseSignature(trailer.Value))
		}
	}
	return people
}

func runShortlog(git *repo.Session) error {
	r, s := git.Repo(), newShortlog()
	w, format, mailmap := revwalk.New(r), pretty.New(r), pretty.NewMailmap(r)
	var groups []string
	w.Parse(append([]command.Option{
		command.Flag("-n --numbered", &s.numbered, "most commits first"),
		command.Flag("-s --summary", &s.summary, "only count them"),
		command.Flag("-e --email", &s.emails, "show addresses"),
		command.Do("-c", func() { groups = append(groups, "committer") }, "by committer"),
		command.List("--group=KIND", &groups, "by author, committer or trailer:KEY"),
		command.Func("-w[WIDTH,FIRST,REST]", s.setWrapping, "wrap subjects"),
	}, format.Table()...)...)
	if len(groups) == 0 {
		groups = []string{"author"}
	}
	if len(w.Tips) == 0 {
		// As no stream is a terminal, git would read a log here.
		label := map[string]string{"author": "Author: ", "committer": "Commit: "}[groups[0]]
		s.readLog(fatal.Must(git.ReadInput("-")), label, mailmap)
	}
	for n := range w.All {
		commit := format.Decode(n.Commit)
		subject := format.Encode(commit.Subject())
		if format.Style == pretty.Custom {
			subject, _ = object.SplitMessage(format.Body(n))
		}
		seen := map[string]bool{}
		for _, group := range groups {
			for _, who := range groupMembers(commit, group) {
				if who = mailmap.Map(who); !seen[who.Person()] {
					seen[who.Person()] = true
					who.Name = format.Encode(who.Name)
					s.add(who, subject)
				}
			}
		}
	}
	s.print(git.Stdout)
	return nil
}
