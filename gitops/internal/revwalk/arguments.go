package revwalk

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// Tip is an object that an argument names.
type Tip struct {
	ID   object.ID
	Name string
	// Left marks the A of A...B, and MergeBase what that range excludes.
	Excluded, Left, MergeBase bool
}

// arguments holds the command line's words, and the options among them whose place matters.
type arguments struct {
	items []argument
	// negated is switched by --not, and hidden filled by --exclude, as the items are read.
	negated bool
	hidden  []*glob.Pattern
}

type argument struct {
	word string
	act  func()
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
			named = true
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
			w.checkPath(item.word, len(paths) == 0)
			paths = append(paths, item.word)
		}
	}
	if len(paths) > 0 {
		w.Paths = w.repo.Pathspec(paths)
	}
	return named
}

func (w *Walk) isFile(word string) bool { return w.repo.WorkTree != "" && w.repo.Exists(word) }

func (w *Walk) checkPath(word string, first bool) {
	bare := strings.TrimLeft(strings.TrimPrefix(word, ":"), "!^")
	if strings.ContainsAny(word, "*?[") || strings.HasPrefix(word, ":(") || w.repo.Exists(word) ||
		len(bare) < len(word)-1 && w.repo.Exists(bare) ||
		strings.HasPrefix(word, ":/") && w.repo.Exists(w.repo.FullPath(word[2:])) {
		return
	}
	if !first {
		fatal.Stopf("%s: no such path in the working tree.\n"+
			"Use 'git <command> -- <path>...' to specify paths that do not exist locally.", word)
	}
	if _, err := revision.Resolve(w.repo, word); err != nil && !errors.Is(err, revision.ErrUnknown) {
		fatal.Check(err)
	}
	fatal.Check(revision.NeitherError(word))
}

// AddHead starts the walk at HEAD. That it has no commit is fatal.
func (w *Walk) AddHead() { w.addDefault(refs.Head) }

func (w *Walk) addDefault(name string) {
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
	id, err := revision.Resolve(w.repo, name)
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
		if ids[i], err = revision.Resolve(w.repo, name); err != nil {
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
	w.add(Tip{ID: ids[0], Name: from, Excluded: !symmetric, Left: symmetric})
	w.add(Tip{ID: ids[1], Name: to})
	return true
}

// addParents reads A^@, A^! and A^-N.
func (w *Walk) addParents(word string) bool {
	at := strings.LastIndexByte(word, '^')
	if at <= 0 || at == len(word)-1 || !strings.Contains("@!-", word[at+1:at+2]) {
		return false
	}
	name, suffix := word[:at], word[at+1:]
	id, ok := revision.Commit(w.repo, name)
	if !ok {
		return false
	}
	parents := w.repo.Objects.Commit(id).Parents
	if suffix != "@" && suffix != "!" {
		number, err := strconv.Atoi(cmp.Or(strings.TrimPrefix(suffix, "-"), "1"))
		if err != nil || number < 1 || number > len(parents) {
			return false
		}
		parents = parents[number-1 : number]
	}
	for _, parent := range parents {
		w.add(Tip{ID: parent, Name: name, Excluded: suffix != "@"})
	}
	if suffix != "@" {
		w.add(Tip{ID: id, Name: name})
	}
	return true
}

// addRefs adds the references below a prefix that match a pattern, and uses up --exclude.
func (w *Walk) addRefs(prefix, pattern string) {
	if pattern != "" && !strings.ContainsAny(pattern, "*?[") {
		pattern = strings.TrimSuffix(pattern, "/") + "/*"
	}
	wanted := glob.Compile(prefix+cmp.Or(pattern, "*"), glob.Options{})
	for _, ref := range w.repo.Refs.List(cmp.Or(prefix, "refs/")) {
		name := strings.TrimPrefix(ref.Name, prefix)
		hides := func(pattern *glob.Pattern) bool { return pattern.Match(name) }
		if wanted.Match(ref.Name) && !slices.ContainsFunc(w.words.hidden, hides) {
			w.add(Tip{ID: ref.ID, Name: name})
		}
	}
	w.words.hidden = nil
}

// addAll adds every reference, and HEAD.
func (w *Walk) addAll() {
	w.addRefs("", "")
	if head := w.repo.HeadID(); !head.IsZero() {
		w.add(Tip{ID: head, Name: refs.Head})
	}
}

func (w *Walk) addLogged() {
	for _, ref := range append(w.repo.Refs.List("refs/"), refs.Ref{Name: refs.Head}) {
		for _, entry := range w.repo.Refs.Log(ref.Name) {
			if w.repo.Objects.Has(entry.New) {
				w.add(Tip{ID: entry.New})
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

func (w *Walk) readInput() error {
	text, err := w.repo.ReadInput("-")
	for line := range strings.Lines(string(text)) {
		if word := strings.TrimRight(line, "\r\n"); word != "" {
			w.AddWord(word)
		}
	}
	w.words.items = append(w.words.items, argument{act: func() {}})
	return err
}
