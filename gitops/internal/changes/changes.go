// Package changes finds how trees, the index and the working files differ, and prints that in
// each of git's forms.
//
// A [Differ] lists changes, refines the list (renames, filters), and prints it:
//
//	d := changes.New(r.Session)
//	d.Format = changes.Stat | changes.Summary
//	d.Print(d.Refine(d.Trees(before, after)))
package changes

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// Status is git's letter for a kind of change.
type Status byte

// The kinds of change.
const (
	Added       Status = 'A'
	Copied      Status = 'C'
	Deleted     Status = 'D'
	Modified    Status = 'M'
	Renamed     Status = 'R'
	TypeChanged Status = 'T'
	Unmerged    Status = 'U'
)

// Version is one side of a change. A file that is absent has a path and no mode.
type Version struct {
	Path string
	Mode object.Mode
	// ID is zero for content that is not stored: a working file's, or what Load returns.
	ID   object.ID
	Load func() []byte
	// Dirt is what has changed inside a submodule in the working tree.
	Dirt worktree.Dirt
	// checkedOut marks a submodule whose ID is that of its own HEAD, which listings give as zeros.
	checkedOut bool
}

// Exists reports whether there is a file on this side.
func (v Version) Exists() bool { return v.Mode != 0 }

func (v Version) listedID() object.ID {
	if v.checkedOut {
		return object.ID{}
	}
	return v.ID
}

// Change is what happened to one file.
type Change struct {
	Status   Status
	Old, New Version
	// Score is the similarity of a rename or a copy, in percent.
	Score int
}

// Between returns the change from one version of a file to another.
func Between(old, new Version) Change {
	change := Change{Status: Modified, Old: old, New: new}
	switch {
	case !old.Exists():
		change.Status = Added
	case !new.Exists():
		change.Status = Deleted
	case !old.Mode.SameKind(new.Mode):
		change.Status = TypeChanged
	}
	return change
}

// Moved reports whether the change is a rename or a copy.
func (c Change) Moved() bool { return c.Status == Renamed || c.Status == Copied }

// Differ lists and prints changes. It belongs to one goroutine.
type Differ struct {
	Options
	// Out is where Print writes: the standard output, unless it is changed.
	Out io.Writer
	// Files is the view of the index and the working files. It is opened on first use if nil.
	Files *worktree.Tree
	// Found is set once Print has met a difference, and Faulty once --check has met a fault.
	Found, Faulty bool

	git *repo.Session
	// repo is nil outside a repository.
	repo    *repo.Repo
	drivers map[string]*driver
	palette map[Slot]string
	order   []*glob.Pattern
}

// New returns a Differ with the defaults of git diff, as the configuration changes them.
func New(git *repo.Session) *Differ {
	d := NewPlain(git)
	d.configure(git.Config())
	return d
}

// NewPlain returns a Differ with the defaults of git's plumbing, which finds no renames.
func NewPlain(git *repo.Session) *Differ {
	d := &Differ{git: git, Out: git.Stdout, drivers: map[string]*driver{}, palette: map[Slot]string{}}
	if found, err := git.FindRepo(); err == nil {
		d.repo = found
	}
	d.Options = Options{
		Lines: diff.Options{Context: 3}, OldPrefix: "a/", NewPrefix: "b/", MinimumScore: fullScore / 2,
		indicators: usualIndicators, spaceSigns: "+", moved: moveFinder{mode: "no"},
	}
	d.configureAll(git.Config())
	return d
}

func (d *Differ) files() *worktree.Tree {
	if d.Files == nil {
		d.Files = worktree.Open(d.repo)
	}
	return d.Files
}

// Content returns what a version holds.
func (d *Differ) Content(v Version) []byte {
	switch {
	case !v.Exists():
		return nil
	case v.Load != nil:
		return v.Load()
	case v.Mode == object.ModeSubmodule:
		return describeSubmodule(v)
	case v.ID.IsZero():
		fatal.Stopf("bogus object %s", v.ID)
	}
	return d.repo.Objects.Blob(v.ID)
}

// loaded is a version with its content, and its ID even if it is not stored.
type loaded struct {
	Version
	data []byte
	// converted is set if data is what a textconv program made of the content.
	converted bool
}

func (d *Differ) load(v Version) loaded {
	d.git.CheckInterrupt()
	data := d.Content(v)
	if v.Exists() && v.ID.IsZero() {
		v.ID = object.Hash(object.TypeBlob, data)
	}
	return loaded{Version: v, data: data}
}

func (d *Differ) compare(old, new []byte, options diff.Options) *diff.Script {
	script := fatal.Must(diff.Compare(d.git.Context, old, new, options))
	if d.IgnoreBlankLines {
		script.IgnoreChanges(func(line []byte) bool {
			return len(line) <= 1 || options.Ignore != 0 && strings.TrimSpace(string(line)) == ""
		})
	}
	if d.IgnoredLines != nil {
		script.IgnoreChanges(d.IgnoredLines.Match)
	}
	return script
}

// Refine applies the options that change the list itself: -R, renames, -S, -G and filters.
func (d *Differ) Refine(list []Change) []Change {
	list = d.DropIgnored(list)
	if d.Relative != "" {
		list = slices.DeleteFunc(list, func(c Change) bool { return !strings.HasPrefix(c.New.Path, d.Relative) })
	}
	for i := 0; d.Reverse && i < len(list); i++ {
		if list[i].Status != Unmerged {
			list[i] = Between(list[i].New, list[i].Old)
		}
	}
	if d.Detect != DetectNothing {
		list = d.FindRenames(list)
	}
	return d.Filter(list)
}

// Filter is the last step of Refine: -S, -G, the order and --diff-filter.
func (d *Differ) Filter(list []Change) []Change {
	if d.Searches() {
		list = d.search(list)
	}
	list = d.arrange(list)
	if d.Statuses == "" {
		return list
	}
	onlyExcludes := d.Statuses == strings.ToLower(d.Statuses)
	kept := slices.DeleteFunc(slices.Clone(list), func(c Change) bool {
		return strings.ContainsRune(d.Statuses, rune(c.Status|0x20)) ||
			!onlyExcludes && !strings.ContainsRune(d.Statuses, rune(c.Status))
	})
	if len(kept) > 0 && strings.Contains(d.Statuses, "*") {
		return list
	}
	return kept
}

func (d *Differ) printf(format string, args ...any) { fmt.Fprintf(d.Out, format, args...) }

func (d *Differ) write(text []byte) {
	_, err := d.Out.Write(text)
	fatal.Check(err)
}

// shortID abbreviates to the length that the options ask for, or else to the usual one.
func (d *Differ) shortID(id object.ID) string {
	if d.repo == nil {
		return id.String()[:cmp.Or(d.Abbrev, 7)]
	}
	return d.repo.Objects.Abbreviate(id, cmp.Or(d.Abbrev, d.repo.AbbrevLength()))
}

// shown returns a path as the output has it, before any quoting.
func (d *Differ) shown(path string) string {
	if d.Relative == "" {
		return path
	}
	return strings.TrimPrefix(strings.TrimPrefix(path, d.Relative), "/")
}

// Report prints how two trees differ, in some of the forms and with renames, as the commands
// that make a commit do.
func Report(r *repo.Repo, from, to object.ID, format Format) {
	d := New(r.Session)
	d.Format, d.Detect, d.Relative = format, DetectRenames, ""
	d.Print(d.Refine(d.Trees(from, to)))
}
