// Package gitmodules reads a .gitmodules file. Anyone may have written it, so what it returns is
// safe to use as a directory's name and as a program's argument.
package gitmodules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
)

// File is the name of the file, at the top of the tree.
const File = ".gitmodules"

// Module is what the file says of one submodule.
type Module struct {
	Name, Path, URL        string
	Branch, Update, Ignore string
	// Fetch says when a fetch goes into it: true, false or on-demand.
	Fetch   string
	Shallow bool
}

// Key returns the key of one of the submodule's settings.
func (m Module) Key(name string) string { return m.Section() + "." + name }

// Section returns the section that holds the submodule's settings.
func (m Module) Section() string { return "submodule." + m.Name }

// Parse returns the submodules by their paths. It skips what is dangerous, and tells warn of it.
func Parse(text []byte, warn func(format string, args ...any)) (map[string]*Module, error) {
	settings, err := config.Parse(text, "", File)
	if err != nil {
		return nil, err
	}
	byName, byPath := map[string]*Module{}, map[string]*Module{}
	for _, entry := range settings {
		section, subsection, key := config.SplitKey(entry.Key)
		if section != "submodule" || subsection == "" {
			continue
		}
		name := subsection[1:]
		if !ValidName(name) {
			warn("warning: ignoring suspicious submodule name: %s", name)
			continue
		}
		if (key == "path" || key == "url") && strings.HasPrefix(entry.Value, "-") {
			warn("warning: ignoring '%s' which may be interpreted as a command-line option: %s", entry.Key, entry.Value)
			continue
		}
		if byName[name] == nil {
			byName[name] = &Module{Name: name}
		}
		module := byName[name]
		switch key {
		case "path":
			delete(byPath, module.Path)
			module.Path, byPath[entry.Value] = entry.Value, module
		case "url":
			module.URL = entry.Value
		case "branch":
			module.Branch = entry.Value
		case "fetchrecursesubmodules":
			module.Fetch = config.Config{entry}.Word(entry.Key)
		case "shallow":
			module.Shallow = entry.Bool()
		case "update":
			// Only the repository's own configuration may name a command, as "!command".
			if !ValidUpdate(entry.Value) {
				return nil, fmt.Errorf("invalid value for '%s'", entry.Key)
			}
			module.Update = entry.Value
		case "ignore":
			if !ValidIgnore(entry.Value) {
				warn("warning: Invalid parameter '%s' for config option 'submodule.%s.ignore'", entry.Value, name)
				continue
			}
			module.Ignore = entry.Value
		}
	}
	return byPath, nil
}

// ValidName reports whether a name stays below .git/modules, and can be written in a .git file.
func ValidName(name string) bool {
	parts := strings.Split(strings.ReplaceAll(name, `\`, "/"), "/")
	return path.Clean("/"+name) != "/" && !slices.Contains(parts, "..") && !strings.ContainsAny(name, "\r\n")
}

// ValidUpdate reports whether a word is one of git's own ways to update a submodule.
func ValidUpdate(word string) bool {
	return slices.Contains([]string{"checkout", "merge", "rebase", "none"}, word)
}

// ValidIgnore reports whether a word says which changes of a submodule to ignore.
func ValidIgnore(word string) bool {
	return slices.Contains([]string{"none", "untracked", "dirty", "all"}, word)
}
