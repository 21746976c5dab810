package merge

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

const longestMarker = 1000

// settings is what the configuration and -X ask for.
type settings struct {
	text                   diff.MergeOptions
	noRenames, renormalize bool
	// score is how alike a renamed file must be, as for diff -M.
	score string
	// shifts is set if one tree belongs inside the other: at subtree, or wherever it fits best.
	shifts  bool
	subtree string
}

func readSettings(git *repo.Session, options Options) (s settings) {
	s.text.Algorithm, s.renormalize = diff.Histogram, git.Config().Bool("merge.renormalize", false)
	s.noRenames = cmp.Or(git.Config().Word("merge.renames"), git.Config().Word("diff.renames")) == "false"
	s.text.Style = Style(git, options.Style)
	for _, word := range options.Strategy {
		if !s.apply(word) {
			fatal.Stopf("unknown strategy option: -X%s", word)
		}
	}
	if options.depth > 0 {
		s.text.Favor = diff.FavorNone
	}
	return s
}

// Style returns the style of conflicts that has the given name, or else merge.conflictStyle.
func Style(git *repo.Session, given string) (style diff.ConflictStyle) {
	switch name := cmp.Or(given, git.Config().Get("merge.conflictStyle"), "merge"); name {
	case "merge":
	case "diff3":
		style = diff.StyleDiff3
	case "zdiff3":
		style = diff.StyleZealousDiff3
	default:
		fatal.Stopf("unknown style '%s' given for 'merge.conflictstyle'", name)
	}
	return style
}

func (s *settings) apply(word string) bool {
	switch name, value, _ := strings.Cut(strings.TrimPrefix(word, "diff-algorithm="), "="); name {
	case "ours":
		s.text.Favor = diff.FavorOurs
	case "theirs":
		s.text.Favor = diff.FavorTheirs
	case "patience":
		s.text.Algorithm = diff.Patience
	case "histogram":
		s.text.Algorithm = diff.Histogram
	case "myers", "minimal":
		s.text.Algorithm = diff.Myers
	case "ignore-all-space":
		s.text.Ignore |= diff.IgnoreAllSpace
	case "ignore-space-change":
		s.text.Ignore |= diff.IgnoreSpaceChange
	case "ignore-space-at-eol":
		s.text.Ignore |= diff.IgnoreTrailingSpace
	case "ignore-cr-at-eol":
		s.text.Ignore |= diff.IgnoreTrailingCR
	case "renormalize", "no-renormalize":
		s.renormalize = name == "renormalize"
	case "no-renames", "find-renames", "rename-threshold":
		s.noRenames, s.score = name == "no-renames", value
		return new(changes.Options).SetScore(value) == nil
	case "subtree":
		s.shifts, s.subtree = true, strings.Trim(value, "/")
	default:
		return false
	}
	return true
}

// File merges three versions of one file, and returns the result, with markers if need be.
func File(files *worktree.Tree, path string, versions [3]object.Entry, options Options) object.Entry {
	merged, _ := newMerger(files, options).mergeVersions(path, versions, 0)
	return merged
}

// Texts merges three versions of a file's content, as its attributes say.
func Texts(files *worktree.Tree, path string, ids [3]object.ID, options Options) (merged object.ID, clean bool) {
	var versions [3]object.Entry
	for side, id := range ids {
		versions[side] = object.Entry{Name: path, Mode: object.ModeFile, ID: id}
	}
	m := newMerger(files, options)
	m.text.Algorithm = diff.Myers
	outcome, clean := m.mergeVersions(path, versions, 0)
	return outcome.ID, clean
}

// mergeVersions merges the mode and the content of two files of one kind. extra lengthens the markers
// of a result that will be merged again.
func (m *merger) mergeVersions(path string, v [3]object.Entry, extra int) (merged object.Entry, clean bool) {
	merged, clean = v[ours], true
	merged.Name = path
	if v[ours].Mode == v[theirs].Mode || v[ours].Mode == v[base].Mode {
		merged.Mode = v[theirs].Mode
	} else {
		clean = v[theirs].Mode == v[base].Mode
	}
	settled := true
	switch {
	case v[ours].ID == v[theirs].ID || v[ours].ID == v[base].ID:
		merged.ID = v[theirs].ID
	case v[theirs].ID == v[base].ID:
	case merged.Mode.IsFile():
		merged.ID, settled = m.mergeContent(path, v, extra)
		m.say(path, "Auto-merging %s", path)
	case merged.Mode == object.ModeSubmodule:
		merged.ID, settled = m.mergeSubmodule(path, v)
	case m.depth > 0:
		settled = false
	default:
		merged.ID, settled = m.chooseWhole(v)
	}
	if m.depth > 0 && !settled && !merged.Mode.IsFile() {
		// A merge of bases must favour neither side, or the real merge would take the other for a change.
		merged.ID, merged.Mode = v[base].ID, v[base].Mode
	}
	return merged, clean && settled
}

// chooseWhole settles what has no lines to merge.
func (m *merger) chooseWhole(v [3]object.Entry) (id object.ID, clean bool) {
	switch {
	case m.depth > 0 && v[base].Mode.IsFile():
		return v[base].ID, true
	case m.depth > 0:
		return m.Objects.Write(object.TypeBlob, nil), true
	case m.text.Favor == diff.FavorTheirs:
		return v[theirs].ID, true
	}
	return v[ours].ID, m.text.Favor == diff.FavorOurs
}

func (m *merger) mergeContent(path string, v [3]object.Entry, extra int) (id object.ID, clean bool) {
	var texts [3][]byte
	var labels [3]string
	moved := v[ours].Name != v[theirs].Name || v[base].Mode != 0 && v[base].Name != v[ours].Name
	for side, version := range v {
		if version.Mode.IsFile() {
			texts[side] = m.Objects.Blob(version.ID)
		}
		if m.renormalize {
			texts[side] = m.Normalize(path, texts[side])
		}
		labels[side] = m.Labels.of(side)
		if moved {
			labels[side] += ":" + version.Name
		}
	}
	options, driver := m.text, cmp.Or(m.Attribute(path, "merge"), m.Config().Get("merge.default"))
	if m.depth > 0 {
		driver = cmp.Or(m.Config().Get("merge."+driver+".recursive"), driver)
	}
	options.BaseLabel, options.OursLabel, options.TheirsLabel = labels[base], labels[ours], labels[theirs]
	size, _ := strconv.Atoi(m.Attribute(path, "conflict-marker-size"))
	options.MarkerSize = cmp.Or(min(max(size, 0), longestMarker), 7) + 2*m.depth + extra
	switch script := m.Config().Get("merge." + driver + ".driver"); {
	case script != "":
		return m.runDriver(script, path, texts, options.MarkerSize)
	case driver == worktree.Unset || driver == "binary" || slices.ContainsFunc(texts[:], diff.IsBinary):
		if id, clean = m.chooseWhole(v); !clean {
			m.say(path, "warning: Cannot merge binary files: %s (%s vs. %s)", path, labels[ours], labels[theirs])
		}
		return id, clean
	case driver == "union":
		options.Favor = diff.FavorUnion
	}
	text, conflicts, err := diff.Merge(m.Context, texts[base], texts[ours], texts[theirs], options)
	fatal.Check(err)
	return m.Objects.Write(object.TypeBlob, text), conflicts == 0
}

// runDriver lets a configured script merge a file. It leaves its result in our version's place.
func (m *merger) runDriver(script, path string, texts [3][]byte, markerSize int) (id object.ID, clean bool) {
	names := []string{"merge-base-version", "merge-our-version", "merge-their-version"}
	defer m.RemoveState(names...)
	replacements := []string{"%%", "%", "%L", strconv.Itoa(markerSize), "%P", wording.Quote(path)}
	for side, placeholder := range [...]string{"%O", "%A", "%B"} {
		m.SetState(names[side], string(texts[side]))
		replacements = append(replacements, placeholder, wording.Quote(m.GitDir+"/"+names[side]))
	}
	status := m.RunScript(m.WorkTree, strings.NewReplacer(replacements...).Replace(script))
	return m.Objects.Write(object.TypeBlob, []byte(m.State(names[ours]))), status == 0
}
