package merge

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// The places of a file's three versions.
const (
	base = iota
	ours
	theirs
)

// Labels name the three versions, in conflict markers and messages.
type Labels struct{ Base, Ours, Theirs string }

func (l Labels) of(side int) string { return [...]string{l.Base, l.Ours, l.Theirs}[side] }

// Options say how to merge.
type Options struct {
	Labels Labels
	// Style overrides merge.conflictStyle.
	Style string
	// Strategy holds the values of -X.
	Strategy []string
	// depth is above 0 while the merge bases are merged with each other.
	depth int
}

// Result is a merge that has not touched the index or the files.
type Result struct {
	// Files is the flattened tree for the working files, markers included.
	Files []object.Entry
	// Conflicts holds the index's entries for the paths that are not settled.
	Conflicts []*index.Entry
	// Messages tell what happened, in the order of their paths.
	Messages []string
	// doubtful is set by a conflict that the index cannot show: a directory with no one new name.
	doubtful bool
}

// slot is what the three trees have at a path. A version that a rename brought keeps its own name.
type slot struct {
	versions [3]object.Entry
	// disputed is set when the path itself is in conflict, whatever becomes of its content.
	disputed bool
}

type message struct{ path, text string }

type merger struct {
	*worktree.Tree
	Options
	settings
	trees    [3]object.ID
	slots    map[string]*slot
	messages []message
	// files is the result so far, and dirs the directories that it has.
	files     map[string]object.Entry
	dirs      map[string]bool
	conflicts []*index.Entry
	doubtful  bool
}

func newMerger(files *worktree.Tree, options Options) *merger {
	return &merger{
		Tree: files, Options: options, settings: readSettings(files.Session, options),
		slots: map[string]*slot{}, files: map[string]object.Entry{}, dirs: map[string]bool{},
	}
}

// Trees merges two trees that grew from a third, as git's ort strategy does.
func Trees(files *worktree.Tree, baseTree, oursTree, theirsTree object.ID, options Options) *Result {
	m := newMerger(files, options)
	if m.shifts {
		baseTree, theirsTree = m.shift(baseTree, oursTree), m.shift(theirsTree, oursTree)
	}
	m.trees = [3]object.ID{baseTree, oursTree, theirsTree}
	for path, row := range worktree.Align(m.Files(baseTree), m.Files(oursTree), m.Files(theirsTree)) {
		if row[base] == row[ours] && row[base] == row[theirs] {
			m.keep(path, row[base])
		} else {
			m.slots[path] = &slot{versions: [3]object.Entry(row)}
		}
	}
	if m.renormalize {
		m.adoptAttributes()
	}
	if !m.noRenames {
		m.followRenames()
	}
	// What is in a directory comes first, since a file must make way if any of that remains.
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(m.slots))) {
		m.CheckInterrupt()
		m.settle(path, m.slots[path])
	}
	result := &Result{Files: slices.SortedFunc(maps.Values(m.files), object.CompareEntries), Conflicts: m.conflicts}
	result.doubtful = m.doubtful
	slices.SortFunc(result.Conflicts, index.Compare)
	slices.SortStableFunc(m.messages, func(a, b message) int { return strings.Compare(a.path, b.path) })
	for _, message := range m.messages {
		result.Messages = append(result.Messages, message.text)
	}
	return result
}

// mergeCommits merges two commits. Several merge bases are first merged into one.
func mergeCommits(files *worktree.Tree, oursCommits []object.ID, oursTree, other object.ID, options Options) *Result {
	first, rest := other, oursCommits
	if len(oursCommits) == 1 {
		// Bases of the same date come in an order that depends on which commit is first.
		first, rest = oursCommits[0], []object.ID{other}
	}
	bases := revision.MergeBases(files.Repo, first, rest...)
	slices.Reverse(bases)
	tree := object.EmptyTree
	options.Labels.Base = "empty tree"
	for i, next := range bases {
		if i == 0 {
			tree, options.Labels.Base = files.Objects.TreeOf(next), files.Abbrev(next)
			continue
		}
		inner := options
		inner.depth++
		inner.Labels = Labels{Ours: "Temporary merge branch 1", Theirs: "Temporary merge branch 2"}
		tree = mergeCommits(files, bases[:i], tree, next, inner).Tree(files.Repo)
		options.Labels.Base = "merged common ancestors"
	}
	return Trees(files, tree, oursTree, files.Objects.TreeOf(other), options)
}

func (m *merger) say(path, format string, args ...any) {
	m.messages = append(m.messages, message{path, fmt.Sprintf(format, args...)})
}

// keep puts a version, unless it is absent, in the result.
func (m *merger) keep(path string, version object.Entry) {
	version.Name = path
	if version.Mode != 0 {
		m.files[path] = version
		for dir := index.Parent(path); dir != "" && !m.dirs[dir]; dir = index.Parent(dir) {
			m.dirs[dir] = true
		}
	}
}

func (m *merger) recordConflict(path string, versions [3]object.Entry) {
	for side, version := range versions {
		if version.Mode != 0 {
			m.conflicts = append(m.conflicts, &index.Entry{Path: path, Mode: version.Mode, ID: version.ID, Stage: side + 1})
		}
	}
}

func same(a, b object.Entry) bool { return a.ID == b.ID && a.Mode == b.Mode }

// trivial returns the outcome if at most one side changed a file, or both did alike.
func (s *slot) trivial() (object.Entry, bool) {
	switch v := s.versions; {
	case same(v[ours], v[theirs]):
		return v[ours], true
	case v[base].Name != cmp.Or(v[ours].Name, v[theirs].Name) && v[base].Mode != 0 &&
		min(v[ours].Mode, v[theirs].Mode) == 0:
		// One side renamed it, so the other side's deletion does not win.
	case same(v[base], v[theirs]):
		return v[ours], true
	case same(v[base], v[ours]):
		return v[theirs], true
	}
	return object.Entry{}, false
}

func (m *merger) settle(path string, s *slot) {
	outcome, clean := s.trivial()
	v, side := s.versions, ours
	if v[ours].Mode == 0 {
		side = theirs
	}
	if !clean && v[ours+theirs-side].Mode == 0 && !s.disputed && m.onlyRenormalized(path, v[base], v[side]) {
		return
	}
	if m.dirs[path] && v[side].Mode == 0 {
		return // neither side has the file that was here
	}
	displaced := m.dirs[path] && (outcome.Mode != 0 || !clean)
	owner := side
	if displaced {
		if v[theirs].Mode != 0 && !m.lacksDir(ours, path) {
			owner = theirs
		}
		old := path
		path = m.freeName(path, owner)
		m.say(path, "CONFLICT (file/directory): directory in the way of %s from %s; moving it to %s instead.",
			old, m.Labels.of(owner), path)
	}
	switch {
	case v[ours].Mode != 0 && v[theirs].Mode != 0 && (!clean || displaced):
		if !v[ours].Mode.SameKind(v[theirs].Mode) {
			m.separateKinds(path, v)
			return
		}
		outcome, clean = m.mergeVersions(path, v, 0)
		if !clean {
			m.say(path, "CONFLICT (%s): Merge conflict in %s", conflictReason(v), path)
		} else if displaced {
			v = [3]object.Entry{}
			v[owner] = outcome
		}
	case !clean:
		outcome = v[side]
		if m.depth > 0 {
			outcome = v[base]
		}
		if !s.disputed || v[base].ID != v[side].ID {
			m.say(path, "CONFLICT (modify/delete): %s deleted in %s and modified in %s.  Version %[3]s of %[1]s left in tree.",
				path, m.Labels.of(ours+theirs-side), m.Labels.of(side))
		}
	}
	m.keep(path, outcome)
	if !clean || s.disputed || displaced {
		m.recordConflict(path, v)
	}
}

// adoptAttributes lets the top attributes file that is being merged in count, if the files have none.
func (m *merger) adoptAttributes() {
	s := m.slots[".gitattributes"]
	if s == nil {
		return
	}
	if outcome, _ := s.trivial(); outcome.Mode.IsFile() {
		staged := m.Staged.Clone()
		staged.Add(index.NewEntry(outcome))
		m.Tree = m.Scratch(staged)
	}
}

// onlyRenormalized reports whether, under merge.renormalize, a file has not really changed.
func (m *merger) onlyRenormalized(path string, before, after object.Entry) bool {
	if !m.renormalize || before.Mode != after.Mode || !after.Mode.IsFile() {
		return false
	}
	return bytes.Equal(m.Normalize(path, m.Objects.Blob(before.ID)), m.Normalize(path, m.Objects.Blob(after.ID)))
}

func conflictReason(versions [3]object.Entry) string {
	switch {
	case versions[ours].Mode == object.ModeSubmodule:
		return "submodule"
	case versions[base].Mode == 0:
		return "add/add"
	}
	return "content"
}

// separateKinds records a file and a link, say, that both want one path. A plain file makes way.
func (m *merger) separateKinds(path string, v [3]object.Entry) {
	if m.depth > 0 {
		m.keep(path, v[base])
		return
	}
	which, neitherIsFile := "one", !v[ours].Mode.IsFile() && !v[theirs].Mode.IsFile()
	if neitherIsFile {
		which = "both"
	}
	m.say(path, "CONFLICT (distinct types): %s had different types on each side; "+
		"renamed %s of them so each can be recorded somewhere.", path, which)
	for side := ours; side <= theirs; side++ {
		var own [3]object.Entry
		own[side] = v[side]
		if v[base].Mode.SameKind(v[side].Mode) {
			own[base] = v[base]
		}
		name := path
		if neitherIsFile || v[side].Mode.IsFile() {
			name = m.freeName(path, side)
		}
		m.keep(name, v[side])
		m.recordConflict(name, own)
	}
}

// freeName returns PATH~SIDE, with a number if that is taken.
func (m *merger) freeName(path string, side int) string {
	stem := path + "~" + strings.ReplaceAll(m.Labels.of(side), "/", "_")
	name := stem
	for n := 0; m.slots[name] != nil || m.files[name].Mode != 0 || m.dirs[name]; n++ {
		name = stem + "_" + strconv.Itoa(n)
	}
	return name
}
