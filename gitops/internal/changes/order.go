package changes

import (
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// arrange applies -O, --rotate-to and --skip-to.
func (d *Differ) arrange(list []Change) []Change {
	if d.orderFile != "" && len(list) > 0 {
		ranks := map[string]int{}
		for _, change := range list {
			ranks[change.New.Path] = d.rank(change.New.Path)
		}
		slices.SortStableFunc(list, func(a, b Change) int { return ranks[a.New.Path] - ranks[b.New.Path] })
	}
	if d.firstPath == "" || len(list) == 0 {
		return list
	}
	at := slices.IndexFunc(list, func(c Change) bool {
		return c.New.Path == d.firstPath || !d.NeedsFirstPath && c.New.Path > d.firstPath
	})
	switch {
	case at < 0 && d.NeedsFirstPath:
		fatal.Stopf("No such path '%s' in the diff", d.firstPath)
	case at < 0:
		return list
	case d.skipsToFirst:
		return list[at:]
	}
	return slices.Concat(list[at:], list[:at])
}

// rank returns the first pattern of the order file that matches a file, or a directory above it.
func (d *Differ) rank(name string) int {
	if d.order == nil {
		text, err := d.git.FS.ReadFile(d.orderFile)
		if err != nil {
			fatal.Stopf("failed to read orderfile '%s': %w", d.orderFile, err)
		}
		d.order = []*glob.Pattern{}
		for line := range strings.SplitSeq(string(text), "\n") {
			if line != "" && line[0] != '#' {
				d.order = append(d.order, glob.Compile(line, glob.Options{}))
			}
		}
	}
	for i, pattern := range d.order {
		for part := name; part != "." && part != "/"; part = path.Dir(part) {
			if pattern.Match(part) {
				return i
			}
		}
	}
	return len(d.order)
}
