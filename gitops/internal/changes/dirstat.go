package changes

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type dirStatOptions struct {
	// unit is "changes", "lines" or "files".
	unit       string
	cumulative bool
	// least is the smallest share that is shown, in thousandths.
	least int
}

func (o *Options) setDirStat(how string) error {
	o.Format |= DirStat
	if err := o.dirStat.set(how); err != nil {
		return fmt.Errorf("Failed to parse --dirstat/-X option parameter:\n%w", err)
	}
	return nil
}

func (o *dirStatOptions) set(how string) error {
	var faults []error
	for word := range strings.SplitSeq(how, ",") {
		switch percent, err := strconv.ParseFloat(word, 64); {
		case err == nil && percent >= 0:
			o.least = int(percent * 10)
		case word == "cumulative", word == "noncumulative":
			o.cumulative = word == "cumulative"
		case word == "changes", word == "lines", word == "files":
			o.unit = word
		case word != "":
			faults = append(faults, fmt.Errorf("  Unknown dirstat parameter '%s'", word))
		}
	}
	return errors.Join(faults...)
}

type damage struct {
	path   string
	amount int
}

func (d *Differ) damageOf(c Change) int {
	switch {
	case c.Old.ID == c.New.ID && c.Old.Exists() && !c.Old.ID.IsZero():
		return 0
	case d.dirStat.unit == "files":
		return 1
	case d.dirStat.unit == "lines":
		count := Counted{Change: c}
		d.measure(&count)
		if count.IsBinary {
			return (count.Insertions + count.Deletions + 63) / 64
		}
		return count.Insertions + count.Deletions
	}
	old, new := d.Content(c.Old), d.Content(c.New)
	return max(len(old)+len(new)-2*sharedBytes(cutPieces(old), cutPieces(new)), 1)
}

func (d *Differ) printDirStat(list []Change) {
	var files []damage
	total := 0
	for _, change := range list {
		files = append(files, damage{change.New.Path, d.damageOf(change)})
		total += files[len(files)-1].amount
	}
	slices.SortFunc(files, func(a, b damage) int { return strings.Compare(a.path, b.path) })
	// gather consumes the files in dir, and returns the damage that its parent should count.
	var gather func(dir string) int
	gather = func(dir string) (sum int) {
		// A directory with nothing but one subdirectory is not shown.
		sources := 0
		for len(files) > 0 && strings.HasPrefix(files[0].path, dir) {
			if name, _, nested := strings.Cut(files[0].path[len(dir):], "/"); nested {
				sum, sources = sum+gather(dir+name+"/"), sources+1
			} else {
				sum, sources, files = sum+files[0].amount, sources+2, files[1:]
			}
		}
		if dir != "" && sources != 1 && sum > 0 && sum*1000/total >= d.dirStat.least {
			share := sum * 1000 / total
			d.printf("%4d.%d%% %s\n", share/10, share%10, dir)
			if !d.dirStat.cumulative {
				return 0
			}
		}
		return sum
	}
	gather("")
}
