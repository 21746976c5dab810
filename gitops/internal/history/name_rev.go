package history

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// route leads from a reference down to a commit: to start, and then along first parents.
type route struct {
	start           string
	steps, distance int
	fromTag         bool
	date            int64
}

func (r route) String() string {
	if r.steps == 0 {
		return r.start
	}
	return strings.TrimSuffix(r.start, "^0") + "~" + strconv.Itoa(r.steps)
}

// mergeDistance is what a step to a later parent counts for.
const mergeDistance = 65535

func (r route) length() int { return r.distance + min(r.steps, 1)*mergeDistance }

// beats prefers a tag, an older one, and then the shorter way.
func (r route) beats(other route) bool {
	switch {
	case r.fromTag != other.fromTag:
		return r.fromTag
	case r.fromTag:
		return cmp.Or(cmp.Compare(r.date, other.date), r.length()-other.length()) < 0
	}
	return cmp.Or(r.length()-other.length(), cmp.Compare(r.date, other.date)) < 0
}

// namer names commits after the references that have them in their history.
type namer struct {
	*repo.Repo
	tagsOnly, bare     bool
	matching, excluded []string
	routes             map[object.ID]route
}

func (n *namer) name(id object.ID) string {
	if n.routes == nil {
		n.routes = map[object.ID]route{}
		for _, ref := range n.Refs.List("refs/") {
			n.spreadFrom(ref)
		}
	}
	return n.routes[id].String()
}

func (n *namer) spreadFrom(ref refs.Ref) {
	matches := func(patterns []string) bool {
		return matchingTail(patterns, ref.Name) != ""
	}
	first := route{fromTag: strings.HasPrefix(ref.Name, refs.Tags)}
	id, ok := n.Objects.Peel(ref.ID, object.TypeCommit)
	if !ok || n.tagsOnly && !first.fromTag || matches(n.excluded) || len(n.matching) > 0 && !matches(n.matching) {
		return
	}
	first.start, first.date = strings.TrimPrefix(ref.Name, "refs/"), n.Objects.Commit(id).Committer.When.Unix()
	if tail := matchingTail(n.matching, ref.Name); n.tagsOnly && n.bare || tail != "" && tail != ref.Name {
		first.start = n.Refs.Shorten(ref.Name)
	} else if strings.HasPrefix(ref.Name, refs.Heads) {
		first.start = refs.Short(ref.Name)
	}
	if id != ref.ID {
		n.routes[ref.ID] = cmp.Or(n.routes[ref.ID], first)
		first.start, first.date = first.start+"^0", n.Objects.Tag(ref.ID).Tagger.When.Unix()
	}
	var pending []object.ID
	offer := func(id object.ID, way route) {
		if known, ok := n.routes[id]; !ok || way.beats(known) {
			n.routes[id], pending = way, append(pending, id)
		}
	}
	for offer(id, first); len(pending) > 0; n.CheckInterrupt() {
		id, pending = pending[len(pending)-1], pending[:len(pending)-1]
		for i, parent := range slices.Backward(n.Objects.Commit(id).Parents) {
			way := n.routes[id]
			if i == 0 {
				way.steps, way.distance = way.steps+1, way.distance+1
			} else {
				way.start = strings.TrimSuffix(way.String(), "^0") + "^" + strconv.Itoa(i+1)
				way.steps, way.distance = 0, way.distance+mergeDistance
			}
			offer(parent, way)
		}
	}
}

// matchingTail returns the longest run of a name's last parts that a pattern matches, or "".
func matchingTail(patterns []string, name string) string {
	for name != "" && !matchesAny(patterns, name) {
		_, name, _ = strings.Cut(name, "/")
	}
	return name
}

// annotate prints text with a name after, or in place of, each whole object name.
func (n *namer) annotate(text string) {
	isDigit := func(r rune) bool { return strings.ContainsRune("0123456789abcdef", r) }
	for text != "" {
		rest := strings.TrimLeftFunc(text, isDigit)
		word := text[:len(text)-len(rest)]
		name := ""
		if id, ok := object.ParseID(word); ok {
			name = n.name(id)
		}
		if name != "" && n.bare {
			word = name
		} else if name != "" {
			word += " (" + name + ")"
		}
		text = strings.TrimLeftFunc(rest, func(r rune) bool { return !isDigit(r) })
		n.Stdout.Text(word + rest[:len(rest)-len(text)])
	}
}

func runNameRev(git *repo.Session) error {
	n := namer{Repo: git.Repo()}
	var always, strict, annotates, all bool
	words := git.Parse(
		command.Flag("--name-only", &n.bare, "leave out the argument"),
		command.Flag("--tags", &n.tagsOnly, "use only tags"),
		command.List("--refs=GLOB", &n.matching, "use only matching references"),
		command.List("--exclude=GLOB", &n.excluded, "use no matching references"),
		command.Flag("--no-undefined", &strict, "fail if there is no name"),
		command.Flag("--always", &always, "then fall back on the commit's own"),
		command.Flag("--annotate-stdin --stdin", &annotates, "name each commit that the input mentions"),
		command.Flag("--all", &all, "name every commit that a reference leads to"),
	)
	if annotates && all || (annotates || all) && len(words) > 0 {
		return command.Usagef("Specify either a list, or --all, not both!")
	}
	if slices.Contains(git.Args, "--stdin") {
		git.Notef("warning: --stdin is deprecated. Please use --annotate-stdin instead, which is functionally equivalent.\n" +
			"This option will be removed in a future release.")
	}
	if annotates {
		n.annotate(string(fatal.Must(git.ReadInput("-"))))
	}
	if all {
		n.name(object.ID{})
		for id := range n.routes {
			if kind, _ := n.Objects.Info(id); kind == object.TypeCommit {
				words = append(words, id.String())
			}
		}
		slices.Sort(words)
	}
	for _, word := range words {
		id, err := revision.Resolve(n.Repo, word)
		if err != nil {
			git.Notef("Could not get sha1 for %s. Skipping.", word)
			continue
		}
		name := n.name(id)
		if name == "" && strict && !always {
			return command.Errorf("cannot describe '%s'", id)
		}
		if name == "" && strict {
			name = n.Abbrev(id)
		}
		if !n.bare {
			git.Stdout.Text(word + " ")
		}
		git.Stdout.Line(cmp.Or(name, "undefined"))
	}
	return nil
}
