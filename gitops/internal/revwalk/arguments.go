package revwalk

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// Tip is an object that an argument names.
type Tip struct {
	ID   object.ID
	Name string
	// Left marks the A of A...B, and MergeBase what that range excludes.
	Excluded, Left, MergeBase bool
	// InRange marks both ends of A..B and A...B.
	InRange bool
}

// arguments holds the command line's words, and the options among them whose place matters.
type arguments struct {
	items []argument
	// paths come from the standard input.
	paths []string
	// negated is switched by --not, and hidden filled by --exclude, as the items are read.
	negated bool
	hidden  []*glob.Pattern
}

type argument struct {
	word string
	act  func()
	// namesNothing marks an option that only changes what others name.
	namesNothing bool
}

// Parse reads the session's arguments: the walk's options, more options, revisions and paths.
// It reports whether anything was given that could name a revision.
func (w *Walk) Parse(more ...command.Option) (named bool) {
	w.ParseOptions(slices.Concat(more, w.table()))
	w.checkOptions()
	named = w.ReadWords()
	if !named && w.fallback != "" {
		w.addDefault(w.fallback)
	}
	return named || w.fallback != ""
}

func (w *Walk) checkOptions() {
	limited := w.Order != NewestFirst || w.ancestryPath || w.CherryPick || w.CherryMark || w.WithChildren
	switch {
	case w.Reflogs && w.Reverse:
		fatal.Stopf("options '--reverse' and '--walk-reflogs' cannot be used together")
	case w.Reflogs && limited:
		fatal.Stopf("cannot combine --walk-reflogs with history-limiting options")
	case !w.Reflogs && len(w.reflogMessages) > 0:
		fatal.Stopf("the option '--grep-reflog' requires '--walk-reflogs'")
	case w.LeftOnly && w.RightOnly:
		fatal.Stopf("--left-only is incompatible with --right-only or --cherry")
	case w.CherryPick && w.CherryMark:
		fatal.Stopf("options '--cherry-mark' and '--cherry-pick' cannot be used together")
	}
}

// ParseOptions is the first half of Parse, for a command with a table that is all its own.
// It returns the operands.
func (w *Walk) ParseOptions(options []command.Option) []string {
	return w.repo.ParseWith(command.Parser{Options: options, KeepDashes: true, Exact: true, OnOperand: w.AddWord})
}

// AddWord adds an operand for ReadWords.
func (w *Walk) AddWord(word string) { w.words.items = append(w.words.items, argument{word: word}) }

// ReadWords is the second half of Parse: it fills Tips and Paths.
func (w *Walk) ReadWords() (named bool) {
	items := w.words.items
	dashes := slices.IndexFunc(items, func(item argument) bool { return item.word == "--" })
	var paths []string
	for i, item := range items {
		switch {
		case item.act != nil:
			item.act()
			named = named || !item.namesNothing
		case dashes >= 0 && i > dashes:
			paths = append(paths, item.word)
		case i == dashes:
		case len(paths) == 0 && w.AddRevision(item.word):
			named = true
			if dashes < 0 && w.isFile(item.word) {
				fatal.Check(revision.BothError(item.word))
			}
		case w.ignoresMissing:
			named = true
		case dashes >= 0 || strings.HasPrefix(item.word, "^"):
			fatal.Stopf("bad revision '%s'", item.word)
		default:
			CheckPath(w.repo, item.word, len(paths) == 0)
			paths = append(paths, item.word)
		}
	}
	if paths = append(paths, w.words.paths...); len(paths) > 0 {
		w.Paths = w.repo.Pathspec(paths)
	}
	return named
}

func (w *Walk) isFile(word string) bool {
	if fromTop, ok := strings.CutPrefix(word, ":/"); ok {
		word = w.repo.FullPath(fromTop)
	}
	return w.repo.WorkTree != "" && w.repo.Exists(word)
}

// CheckPath ends the command unless a word that no "--" comes before can be taken for a path. The
// first such word could have been meant as a revision.
func CheckPath(r *repo.Repo, word string, first bool) {
	if strings.HasPrefix(word, "-") {
		fatal.Stopf("option '%s' must come before non-option arguments", word)
	}
	bare := strings.TrimLeft(strings.TrimPrefix(word, ":"), "!^")
	if hasWildcard(word) || strings.HasPrefix(word, ":(") || r.Exists(word) ||
		len(bare) < len(word)-1 && (bare == "" || r.Exists(bare)) ||
		strings.HasPrefix(word, ":/") && r.Exists(r.FullPath(word[2:])) {
		return
	}
	if !first {
		fatal.Stopf("%s: no such path in the working tree.\n"+
			"Use 'git <command> -- <path>...' to specify paths that do not exist locally.", word)
	}
	if _, err := revision.Resolve(r, word); err != nil && !errors.Is(err, revision.ErrUnknown) {
		fatal.Check(err)
	}
	fatal.Check(revision.NeitherError(word))
}

func hasWildcard(word string) bool {
	for i := 0; i < len(word); i++ {
		switch word[i] {
		case '\\':
			i++
		case '*', '?', '[':
			return true
		}
	}
	return false
}

// AddHead starts the walk at HEAD. That it has no commit is fatal.
func (w *Walk) AddHead() { w.addDefault(refs.Head) }

func (w *Walk) addDefault(name string) {
	w.words.negated = false
	if w.AddRevision(name) {
		return
	}
	branch, id := w.repo.Head()
	if !id.IsZero() || !refs.ValidName(branch) || w.repo.Exists(w.repo.CommonDir+"/"+branch) {
		fatal.Stopf("your current branch appears to be broken")
	}
	fatal.Stopf("your current branch '%s' does not have any commits yet", refs.Short(branch))
}

func (w *Walk) add(tip Tip) {
	if !w.repo.Objects.Has(tip.ID) && tip.ID != object.EmptyTree {
		if w.ignoresMissing {
			return
		}
		fatal.Stopf("bad object %s", tip.Name)
	}
	tip.Excluded = tip.Excluded != w.words.negated
	w.Tips = append(w.Tips, tip)
}

// AddRevision adds the tips that a word such as A, ^A, A..B or A^! names, if it names any.
func (w *Walk) AddRevision(word string) bool {
	if w.addRange(word) || w.addParents(word) {
		return true
	}
	name, excluded := strings.CutPrefix(word, "^")
	resolve := revision.Resolve
	if w.PrefersCommits {
		resolve = revision.ResolveCommitish
	}
	id, err := resolve(w.repo, name)
	if err == nil {
		w.add(Tip{ID: id, Name: name, Excluded: excluded})
	} else if !errors.Is(err, revision.ErrUnknown) && strings.Contains(name, "@{") {
		fatal.Check(err)
	}
	return err == nil
}

func (w *Walk) addRange(word string) bool {
	from, to, symmetric, ok := revision.SplitRange(word)
	if !ok || word == ".." {
		return false
	}
	var ids [2]object.ID
	for i, name := range []string{from, to} {
		var err error
		if ids[i], err = revision.ResolveCommitish(w.repo, name); err != nil {
			if !errors.Is(err, revision.ErrUnknown) && strings.Contains(name, "@{") {
				fatal.Check(err)
			}
			return false
		}
	}
	if symmetric {
		one, oneOK := w.repo.Objects.Peel(ids[0], object.TypeCommit)
		other, otherOK := w.repo.Objects.Peel(ids[1], object.TypeCommit)
		if !oneOK || !otherOK {
			fatal.Stopf("Invalid symmetric difference expression %s", word)
		}
		for _, base := range revision.MergeBases(w.repo, one, other) {
			w.add(Tip{ID: base, Name: base.String(), Excluded: true, MergeBase: true})
		}
	}
	w.add(Tip{ID: ids[0], Name: from, Excluded: !symmetric, Left: symmetric, InRange: true})
	w.add(Tip{ID: ids[1], Name: to, InRange: true})
	return true
}

// addParents reads A^@, A^! and A^-N.
func (w *Walk) addParents(word string) bool {
	bare, negated := strings.CutPrefix(word, "^")
	name, id, parents, ok := revision.SplitParents(w.repo, bare)
	if !ok {
		return false
	}
	onlyParents := strings.HasSuffix(word, "^@")
	for _, parent := range parents {
		w.add(Tip{ID: parent, Name: name, Excluded: onlyParents == negated})
	}
	if !onlyParents {
		w.add(Tip{ID: id, Name: name, Excluded: negated})
	}
	return true
}

// MatchingRefs returns the references below a prefix that match a pattern and none of hidden, each
// named without that prefix.
func MatchingRefs(r *repo.Repo, prefix, pattern string, hidden []*glob.Pattern) (tips []Tip) {
	if pattern != "" && !strings.ContainsAny(pattern, "*?[") {
		pattern = strings.TrimSuffix(pattern, "/") + "/*"
	}
	if prefix == "" {
		pattern = "refs/" + strings.TrimPrefix(cmp.Or(pattern, "*"), "refs/")
	}
	wanted := glob.Compile(prefix+cmp.Or(pattern, "*"), glob.Options{})
	for _, ref := range r.Refs.List(cmp.Or(prefix, "refs/")) {
		if name := strings.TrimPrefix(ref.Name, prefix); wanted.Match(ref.Name) && !hides(hidden, name) {
			tips = append(tips, Tip{ID: ref.ID, Name: name})
		}
	}
	return tips
}

func hides(patterns []*glob.Pattern, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern *glob.Pattern) bool { return pattern.Match(name) })
}

// addRefs adds what MatchingRefs returns, and uses up --exclude.
func (w *Walk) addRefs(prefix, pattern string) {
	for _, tip := range MatchingRefs(w.repo, prefix, pattern, w.words.hidden) {
		w.add(tip)
	}
	w.words.hidden = nil
}

// addAll adds every reference, and the HEAD of each working tree.
func (w *Walk) addAll() {
	hidesHead := hides(w.words.hidden, refs.Head)
	w.addRefs("", "")
	if head := w.repo.HeadID(); !head.IsZero() && !hidesHead {
		w.add(Tip{ID: head, Name: refs.Head})
	}
	for _, other := range w.otherCheckouts() {
		name := "worktrees/" + path.Base(other.GitDir) + "/HEAD"
		if other.GitDir == w.repo.CommonDir {
			name = "main-worktree/HEAD"
		}
		if !other.Head.IsZero() {
			w.add(Tip{ID: other.Head, Name: name})
		}
	}
}

func (w *Walk) otherCheckouts() []repo.Checkout {
	if w.singleWorktree || !w.repo.Exists(w.repo.CommonDir+"/worktrees") {
		return nil
	}
	return slices.DeleteFunc(w.repo.Checkouts(), func(c repo.Checkout) bool { return c.GitDir == w.repo.GitDir })
}

func (w *Walk) addLogged() {
	var entries []refs.LogEntry
	for _, ref := range append(w.repo.Refs.List("refs/"), refs.Ref{Name: refs.Head}) {
		entries = append(entries, w.repo.Refs.Log(ref.Name)...)
	}
	for _, other := range w.otherCheckouts() {
		entries = append(entries, w.repo.RefsAt(other.GitDir).Log(refs.Head)...)
	}
	for _, entry := range entries {
		for _, id := range [...]object.ID{entry.Old, entry.New} {
			if !id.IsZero() && w.repo.Objects.Has(id) {
				w.add(Tip{ID: id})
			}
		}
	}
}

// addConflict is --merge: both sides of a merge, within the paths that are in conflict.
func (w *Walk) addConflict() {
	if !w.AddRevision("HEAD...MERGE_HEAD") {
		fatal.Stopf("--merge without MERGE_HEAD?")
	}
	w.Paths = pathspec.Literal(w.repo.Index().Unmerged()...)
}

// readInput is --stdin: revisions up to an empty line, and paths after "--".
func (w *Walk) readInput() error {
	lines := w.repo.Records("-", false)
	if at := slices.Index(lines, "--"); at >= 0 {
		lines, w.words.paths = lines[:at], lines[at+1:]
	}
	w.words.items = append(w.words.items, argument{act: func() {
		for _, line := range lines {
			switch word := strings.TrimSuffix(line, "\r"); {
			case word == "":
				return
			case word[0] == '-':
				fatal.Stopf("options not supported in --stdin mode")
			case !w.AddRevision(word) && !w.ignoresMissing:
				fatal.Stopf("bad revision '%s'", word)
			}
		}
	}})
	return nil
}
