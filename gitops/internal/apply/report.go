package apply

import (
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

// describe prints --stat, --numstat and --summary.
func (a *applier) describe(files []*patch.File) {
	var counts []changes.Counted
	var list []changes.Change
	for _, file := range files {
		path := changes.Version{Path: file.New.Name}
		count := changes.Counted{Change: changes.Change{Old: path, New: path}, IsBinary: file.IsBinary}
		count.Insertions, count.Deletions = file.Counts()
		counts, list = append(counts, count), append(list, changeOf(file))
	}
	d := *a.differ
	if d.Format&changes.Stat != 0 {
		a.printBars(counts)
	}
	d.Format = a.differ.Format & changes.NumStat
	d.PrintCounts(counts)
	d.Format = a.differ.Format & changes.Summary
	d.Print(list)
}

func changeOf(file *patch.File) changes.Change {
	var versions [2]changes.Version
	for i, side := range []patch.Side{file.Old, file.New} {
		versions[i].Path = side.Name
		if !side.Absent {
			versions[i].Mode = cmp.Or(object.Mode(side.Mode), object.ModeFile)
		}
	}
	change := changes.Between(versions[0], versions[1])
	change.Score = file.Score
	if file.IsRename {
		change.Status = changes.Renamed
	} else if file.IsCopy {
		change.Status = changes.Copied
	}
	return change
}

// printBars has a layout of its own, which is older than that of git diff.
func (a *applier) printBars(counts []changes.Counted) {
	nameWidth, most := 0, 1
	for _, c := range counts {
		nameWidth, most = min(max(nameWidth, len(a.Quote(c.New.Path))), 50), max(most, c.Insertions+c.Deletions)
	}
	scale := func(count int) int { return (count*min(most, 70-nameWidth) + most/2) / most }
	for _, c := range counts {
		a.Stdout.Printf(" %s |", changes.FitName(a.Quote(c.New.Path), nameWidth))
		if c.IsBinary {
			a.Stdout.Line("  Bin")
			continue
		}
		total, plus := c.Insertions+c.Deletions, scale(c.Insertions)
		a.Stdout.Printf("%5d %s%s\n", total, strings.Repeat("+", plus), strings.Repeat("-", scale(total)-plus))
	}
	a.Stdout.Line(changes.Totals(counts))
}
