package changes

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/diff"
	"github.com/computerfs/computerfs/internal/regex"
)

// Searches reports whether -S, -G or --find-object was given.
func (o *Options) Searches() bool { return o.counted != "" || o.touched != "" || len(o.objects) > 0 }

func (d *Differ) search(list []Change) []Change {
	if d.sought == nil && len(d.objects) == 0 {
		options := regex.Options{Syntax: regex.Extended, FoldCase: d.FoldCase, Multiline: true, OnLimit: fatal.Check}
		if d.counted != "" && d.touched != "" {
			fatal.Stopf("options '-G', '-S', and '--find-object' cannot be used together")
		} else if d.counted != "" && !d.countsRegex {
			options.Syntax = regex.Fixed
		}
		var err error
		if d.sought, err = regex.Compile(d.counted+d.touched, options); err != nil {
			fatal.Stopf("invalid regex: %w", err)
		}
	}
	if d.keepAll && slices.ContainsFunc(list, d.isSought) {
		return list
	}
	return slices.DeleteFunc(list, func(c Change) bool { return !d.isSought(c) })
}

func (d *Differ) isSought(c Change) bool {
	if len(d.objects) > 0 {
		return slices.Contains(d.objects, c.Old.ID) || slices.Contains(d.objects, c.New.ID)
	}
	old, new := d.load(c.Old), d.load(c.New)
	if d.counted != "" {
		return d.occurrences(old.data) != d.occurrences(new.data)
	}
	if d.isBinary(old, new) || !d.sought.Match(old.data) && !d.sought.Match(new.data) {
		return false
	}
	script := fatal.Must(diff.Compare(d.git.Context, old.data, new.data, diff.Options{}))
	matches := func(line []byte) bool { return d.sought.Match(bytes.TrimSuffix(line, []byte("\n"))) }
	return slices.ContainsFunc(script.Changes, func(c diff.Change) bool {
		return slices.ContainsFunc(script.Old[c.OldStart:c.OldEnd], matches) ||
			slices.ContainsFunc(script.New[c.NewStart:c.NewEnd], matches)
	})
}

func (d *Differ) occurrences(data []byte) (count int) {
	for range d.sought.All(data) {
		count++
	}
	return count
}

// PatchID names what a commit changes, whatever its place, line numbers and white space. It is
// not the name that git patch-id prints.
func (d *Differ) PatchID(commit *object.Commit) object.ID {
	var parent object.ID
	if len(commit.Parents) > 0 {
		parent = commit.Parents[0]
	}
	var text []byte
	for _, change := range d.Trees(d.repo.Objects.TreeOf(parent), commit.Tree) {
		old, new := d.load(change.Old), d.load(change.New)
		if text = fmt.Appendf(text, "%c%s\x00", change.Status, new.Path); old.Mode != new.Mode {
			text = fmt.Appendf(text, "%s%s", old.Mode, new.Mode)
		}
		if d.isBinary(old, new) {
			text = append(append(text, old.ID[:]...), new.ID[:]...)
			continue
		}
		script := d.compare(old.data, new.data, diff.Options{Context: 3, NoIndentHeuristic: true})
		for _, hunk := range script.Hunks(diff.Layout{}) {
			for sign, line := range script.Lines(hunk) {
				text = append(append(text, sign), bytes.Join(bytes.Fields(line), nil)...)
			}
		}
	}
	return object.Hash(object.TypeBlob, text)
}
