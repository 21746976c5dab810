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

// driver is what the diff attribute of a file names.
type driver struct {
	// name is "default" for a file that names none.
	name string
	// patterns tell which lines start a function. The first that matches decides.
	patterns    []*regex.Regexp
	refuses     []bool
	wordPattern string
	words       *regex.Regexp
	// converter is diff.NAME.textconv, and program is diff.NAME.command.
	converter, program string
}

func (d *Differ) attribute(path, name string) string {
	if d.repo == nil || strings.HasPrefix(path, "/") {
		return ""
	}
	return d.files().Attribute(path, name)
}

func (d *Differ) driver(path string) *driver {
	name := cmp.Or(d.attribute(path, "diff"), "default")
	if found, known := d.drivers[name]; known {
		return found
	}
	settings, key := d.git.Config(), "diff."+name+"."
	headings, words := language(name)
	found := &driver{
		name: name, wordPattern: cmp.Or(settings.Get(key+"wordRegex"), words),
		converter: settings.Get(key + "textconv"), program: settings.Get(key + "command"),
	}
	options := regex.Options{Syntax: regex.Extended, FoldCase: foldsCase(name), OnLimit: fatal.Check}
	for _, entry := range settings {
		switch entry.Key {
		case key + "funcname":
			headings, options.Syntax, options.FoldCase = entry.Value, regex.Basic, false
		case key + "xfuncname":
			headings, options.Syntax, options.FoldCase = entry.Value, regex.Extended, false
		}
	}
	for pattern := range strings.Lines(headings) {
		pattern, refuses := strings.CutPrefix(strings.TrimSuffix(pattern, "\n"), "!")
		compiled, err := regex.Compile(pattern, options)
		if err != nil {
			fatal.Stopf("Invalid regexp to look for hunk header: %s", pattern)
		}
		found.patterns, found.refuses = append(found.patterns, compiled), append(found.refuses, refuses)
	}
	if count := len(found.refuses); count > 0 && found.refuses[count-1] {
		fatal.Stopf("Last expression must not be negated: %s", headings)
	}
	d.drivers[name] = found
	return found
}

// IsBinary reports whether a file is not shown as text, by its attributes or else its content.
func (d *Differ) IsBinary(path string, data []byte) bool {
	name := d.driver(path).name
	if name == worktree.Set || name == worktree.Unset {
		return name == worktree.Unset
	}
	settings, key := d.git.Config(), "diff."+name+".binary"
	if word := settings.Word(key); word != "" && word != "auto" {
		return settings.Bool(key, false)
	}
	return diff.IsBinary(data) || len(data) > settings.Int("core.bigFileThreshold", 512<<20)
}

func (d *Differ) isBinary(old, new loaded) bool {
	return !d.AsText &&
		(!old.converted && d.IsBinary(old.Path, old.data) || !new.converted && d.IsBinary(new.Path, new.data))
}

// Headings returns the function that tells which lines of a file start a function.
func (d *Differ) Headings(path string) func(line []byte) ([]byte, bool) {
	return d.driver(path).heading
}

func (d *Differ) headingsOf(oldPath, newPath string) func(line []byte) ([]byte, bool) {
	if len(d.driver(oldPath).patterns) == 0 {
		return d.Headings(newPath)
	}
	return d.Headings(oldPath)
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
