package changes

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// driver tells which lines start a function, for files whose diff attribute names it. The first
// pattern that matches decides.
type driver struct {
	patterns []*regex.Regexp
	refuses  []bool
}

// builtInDriver returns a language's patterns, as diff.NAME.xfuncname would give them.
func builtInDriver(name string) string {
	switch name {
	case "python":
		return `^\s*((async\s+)?def\s.*|class\s.*)`
	case "golang":
		return `^\s*(func.*|type\s.*(struct|interface)\s*\{?)`
	case "ruby":
		return `^\s*((def|class|module)\s.*)`
	case "rust":
		return `^\s*((pub(\([^)]+\))?\s+)?((const|async|unsafe|extern(\s+"[^"]+"))\s+)?` +
			`(fn|impl|struct|enum|trait|mod|union|macro_rules!)[< 	][^;]*)$`
	case "markdown":
		return `^ {0,3}#{1,6}\s.*`
	}
	return ""
}

func (d *Differ) diffAttribute(path string) string {
	if d.repo == nil || strings.HasPrefix(path, "/") {
		return ""
	}
	return d.files().Attribute(path, "diff")
}

// IsBinary reports whether a file is not shown as text, by its attributes or else its content.
func (d *Differ) IsBinary(path string, data []byte) bool {
	switch name := d.diffAttribute(path); name {
	case "":
		return diff.IsBinary(data)
	case worktree.Set, worktree.Unset:
		return name == worktree.Unset
	default:
		return d.git.Config().Bool("diff."+name+".binary", diff.IsBinary(data))
	}
}

func (d *Differ) isBinary(old, new loaded) bool {
	return !d.AsText && (d.IsBinary(old.Path, old.data) || d.IsBinary(new.Path, new.data))
}

// Headings returns the function that tells which lines of a file start a function.
func (d *Differ) Headings(path string) func(line []byte) ([]byte, bool) {
	name := d.diffAttribute(path)
	found, known := d.drivers[name]
	if !known {
		found = &driver{}
		for pattern := range strings.Lines(cmp.Or(d.git.Config().Get("diff."+name+".xfuncname"), builtInDriver(name))) {
			pattern, refuses := strings.CutPrefix(strings.TrimSuffix(pattern, "\n"), "!")
			compiled, err := regex.Compile(pattern, regex.Options{Syntax: regex.Extended, OnLimit: fatal.Check})
			if err != nil {
				fatal.Stopf("Invalid regexp to look for hunk header: %s", pattern)
			}
			found.patterns, found.refuses = append(found.patterns, compiled), append(found.refuses, refuses)
		}
		d.drivers[name] = found
	}
	return found.heading
}

func startsWithName(line []byte) bool {
	return len(line) > 0 && (line[0] == '_' || line[0] == '$' || 'a' <= line[0]|0x20 && line[0]|0x20 <= 'z')
}

func (r *driver) heading(line []byte) ([]byte, bool) {
	const longest = 80
	found := len(r.patterns) == 0 && startsWithName(line)
	for i, pattern := range r.patterns {
		if offsets := pattern.FindAt(bytes.TrimRight(line, "\r\n"), 0); offsets != nil {
			if len(offsets) > 2 && offsets[2] >= 0 {
				offsets = offsets[2:]
			}
			line, found = line[offsets[0]:offsets[1]], !r.refuses[i]
			break
		}
	}
	if !found {
		return nil, false
	}
	return bytes.TrimRight(line[:min(len(line), longest)], " \t\r\n"), true
}
