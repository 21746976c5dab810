package changes

import (
	"bytes"
	"slices"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// Searches reports whether -S, -G or --find-object was given.
func (o *Options) Searches() bool { return o.counted != "" || o.touched != "" || len(o.objects) > 0 }

func (d *Differ) search(list []Change) []Change {
	if d.sought == nil && len(d.objects) == 0 {
		options := regex.Options{Syntax: regex.Extended, FoldCase: d.FoldCase, Multiline: true, OnLimit: fatal.Check}
		if d.counted != "" && !d.countsRegex {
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
	old, new := d.loadText(c.Old), d.loadText(c.New)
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
