package page

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/mount"
	"github.com/computerfs/computerfs/transfer"
)

// Exports lets the page show what is not yet exported, and export it. The zero value is ready for use.
//
// The browser names no path for either. It gets a key for each change, which stands for the pair of
// directories, the path, and both versions of the file. So it can export only what was on show.
type Exports struct {
	mutex sync.Mutex // guards listed
	// listed has the changes of the latest list, by key.
	listed map[string]transfer.PendingFile
	// exporting makes exports take turns.
	exporting sync.Mutex
}

// pendingPair is what a directory has that the host's does not.
type pendingPair struct {
	Key      string `json:"key"`
	Path     text   `json:"path"`
	HostPath text   `json:"hostPath"`
	// Error says why it cannot be exported.
	Error text          `json:"error,omitempty"`
	Files []pendingFile `json:"files"`
	// LeftOut has the first of LeftOutCount.
	LeftOut      []note `json:"leftOut"`
	LeftOutCount int    `json:"leftOutCount"`
}

// pendingFile is what can be ticked: a change to a file, or the commits of a repository.
type pendingFile struct {
	changedFile
	Key      string `json:"key"`
	Conflict text   `json:"conflict,omitempty"`
	IsHook   bool   `json:"isHook,omitempty"`
	// References says what has become of each branch and tag. The kind is then "commits".
	References []text `json:"references,omitempty"`

	// planned is the zero value for commits, and for a conflict that force does not settle.
	planned transfer.PendingFile
}

type note struct {
	Path text `json:"path"`
	Text text `json:"text"`
}

const maxNotes = 100

func notesOf(all []transfer.Note) []note {
	notes := []note{}
	for _, next := range all[:min(len(all), maxNotes)] {
		notes = append(notes, note{text(next.Path), text(next.Text)})
	}
	return notes
}

func keyOf(parts ...any) string {
	return fmt.Sprintf("%x", xxh3.HashString128(fmt.Sprintf("%#v", parts)).Bytes())
}

func (c *call) pairs() ([]transfer.Pair, error) {
	if c.Exports == nil {
		return nil, refuse(http.StatusForbidden, "export is available only in computerfs ui")
	}
	return transfer.Pairs(c.ctx, c.files)
}

// preview refuses a host directory that shows this very workspace, as it does to a program under run.
// An export would change nothing there, and record that the host has it all.
func (c *call) preview(pair transfer.Pair, only []string) (transfer.Preview, error) {
	if mounted, found := mount.Locate(pair.HostPath); found && mounted.Source == c.Workspace.Path() {
		return transfer.Preview{}, refuse(http.StatusConflict,
			"from here, %s is the workspace itself: start computerfs ui in another terminal", pair.HostPath)
	}
	return transfer.PreviewExport(c.ctx, c.files, pair, only)
}

func (c *call) pending() (any, error) {
	pairs, err := c.pairs()
	if err != nil {
		return nil, err
	}
	answer := []pendingPair{}
	listed := map[string]transfer.PendingFile{}
	for _, pair := range pairs {
		preview, err := c.preview(pair, nil)
		next := pendingPair{
			Key: keyOf(pair), Path: text(pair.Path), HostPath: text(pair.HostPath), Files: pendingFilesOf(pair, preview),
			LeftOut: notesOf(preview.LeftOut), LeftOutCount: len(preview.LeftOut),
		}
		if err != nil {
			next.Error = text(wording.Describe(err))
		}
		for _, file := range next.Files {
			if file.planned.Kind != "" {
				listed[file.Key] = file.planned
			}
		}
		answer = append(answer, next)
	}
	if err := c.ctx.Err(); err != nil {
		return nil, err
	}
	c.Exports.mutex.Lock()
	defer c.Exports.mutex.Unlock()
	c.Exports.listed = listed
	return answer, nil
}

// pendingFilesOf leaves out a directory that comes or goes with its files, which speak for it.
func pendingFilesOf(pair transfer.Pair, preview transfer.Preview) []pendingFile {
	parents := map[string]bool{}
	for _, planned := range preview.Files {
		for dir := planned.Path; dir != "." && !parents[path.Dir(dir)]; dir = path.Dir(dir) {
			parents[path.Dir(dir)] = true
		}
	}
	conflicts := map[string]string{}
	for _, found := range preview.Conflicts {
		conflicts[found.Path] = found.Text
	}
	hooks := map[string]bool{}
	for _, name := range preview.Hooks {
		hooks[name] = true
	}
	files := commitsOf(pair, preview.References)
	for _, planned := range preview.Files {
		if planned.IsDir && planned.Kind != transfer.Modified && parents[planned.Path] {
			continue
		}
		files = append(files, pendingFile{
			changedFile: changedFile{Path: text(planned.Path), Kind: string(planned.Kind), From: text(planned.From)},
			Key:         keyOf(pair, planned.Change, planned.Stamp),
			Conflict:    text(conflicts[planned.Path]),
			IsHook:      hooks[planned.Path],
			planned:     planned,
		})
		delete(conflicts, planned.Path)
	}
	for name, why := range conflicts {
		blocked := changedFile{Path: text(name), Kind: "blocked"}
		files = append(files, pendingFile{changedFile: blocked, Key: keyOf(pair, name, why), Conflict: text(why)})
	}
	slices.SortStableFunc(files, func(a, b pendingFile) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

// commitsOf gives each repository one entry.
func commitsOf(pair transfer.Pair, references []transfer.Note) []pendingFile {
	sentences := map[string][]text{}
	for _, moved := range references {
		sentences[moved.Path] = append(sentences[moved.Path], text(moved.Text))
	}
	files := []pendingFile{}
	for name, moved := range sentences {
		repository := changedFile{Path: text(name), Kind: "commits"}
		files = append(files, pendingFile{changedFile: repository, Key: keyOf(pair, name, moved), References: moved})
	}
	return files
}

func (c *call) pendingDiff() (any, error) {
	if c.Exports == nil {
		return nil, refuse(http.StatusForbidden, "export is available only in computerfs ui")
	}
	c.Exports.mutex.Lock()
	planned, found := c.Exports.listed[c.query.Get("key")]
	c.Exports.mutex.Unlock()
	if !found {
		return nil, refuse(http.StatusNotFound, "this file has changed since it was listed")
	}
	before, after, err := planned.Load(c.ctx, c.files)
	if err != nil {
		return nil, err
	}
	return compare(c.ctx, before, after)
}
