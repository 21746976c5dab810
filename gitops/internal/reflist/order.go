package reflist

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/refs"
)

// Choose returns those of list that pass the filter and match a pattern, if there is any, in order.
// A detached HEAD, which list must start with, stays first.
func (l *Lister) Choose(list []refs.Ref, patterns []string) []refs.Ref {
	list = l.keep(l.Repo, list, patterns)
	named := list
	if len(list) > 0 && list[0].Name == refs.Head {
		named = list[1:]
	}
	if l.foldCase {
		l.sort(named, "refname")
	}
	for _, key := range l.sorting {
		l.sort(named, key)
	}
	return list
}

func (l *Lister) sort(list []refs.Ref, key string) {
	key, descending := strings.CutPrefix(key, "-")
	field := strings.TrimPrefix(strings.TrimPrefix(key, "version:"), "v:")
	name, _, _ := strings.Cut(field, ":")
	compare := strings.Compare
	switch {
	case field != key:
		compare = VersionOrder(l.Config())
	case strings.HasSuffix(name, "date"):
		field, compare = name+":unix", compareVersions
	case strings.HasSuffix(field, "size") || name == "numparent":
		compare = compareVersions
	}
	values := map[string]string{}
	for _, ref := range list {
		values[ref.Name] = l.field(ref, field)
		if l.foldCase {
			values[ref.Name] = strings.ToLower(values[ref.Name])
		}
	}
	slices.SortStableFunc(list, func(a, b refs.Ref) int {
		if descending {
			a, b = b, a
		}
		return compare(values[a.Name], values[b.Name])
	})
}

// VersionOrder returns the order of version:refname. Where two names part at a suffix that
// versionsort.suffix lists, such as "-rc", that list decides.
func VersionOrder(settings config.Config) func(a, b string) int {
	suffixes := settings.All("versionsort.suffix")
	if suffixes == nil {
		suffixes = settings.All("versionsort.prereleaseSuffix")
	}
	return func(a, b string) int {
		shared := 0
		for shared < min(len(a), len(b)) && a[shared] == b[shared] {
			shared++
		}
		return cmp.Or(suffixRank(a, shared, suffixes)-suffixRank(b, shared, suffixes), compareVersions(a, b))
	}
}

// suffixRank returns the place in suffixes of the earliest, and then the longest, that name has around
// an offset. Having none ranks last.
func suffixRank(name string, offset int, suffixes []string) int {
	rank, earliest, longest := len(suffixes), offset+1, 0
	for i, suffix := range suffixes {
		from := max(offset-len(suffix), 0)
		at := strings.Index(name[from:min(offset+len(suffix), len(name))], suffix)
		if at >= 0 && (from+at < earliest || from+at == earliest && len(suffix) > longest) {
			rank, earliest, longest = i, from+at, len(suffix)
		}
	}
	return rank
}

// compareVersions compares runs of digits as numbers, and all else as bytes.
func compareVersions(a, b string) int {
	run := func(text string) int { return max(len(text)-len(strings.TrimLeft(text, "0123456789")), 1) }
	for a != "" && b != "" {
		x, y := a[:run(a)], b[:run(b)]
		if '1' <= min(x[0], y[0]) && max(x[0], y[0]) <= '9' && len(x) != len(y) {
			return len(x) - len(y)
		}
		if x != y {
			return strings.Compare(x, y)
		}
		a, b = a[len(x):], b[len(y):]
	}
	return len(a) - len(b)
}
