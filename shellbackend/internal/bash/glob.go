package bash

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/sqlfs"
)

// glob returns the names that a pattern matches, sorted.
func (sh *shell) glob(pattern string) []string {
	components := splitOutside(pattern, '/')
	// Each path but the last ones is empty or ends in a slash.
	paths, verified := []string{""}, true
	for i, component := range components {
		last := i == len(components)-1
		var next []string
		switch {
		case component == "**" && sh.options.has(globstar):
			if !last && components[i+1] == "**" {
				continue
			}
			for _, path := range paths {
				next = sh.appendTree(next, path, last, i == len(components)-2 && components[i+1] == "")
			}
			verified = true
		case glob.HasMeta(component):
			next, verified = sh.matchComponent(paths, component, last), true
		default:
			name := glob.Unescape(component)
			if !last {
				name += "/"
			}
			for _, path := range paths {
				next = append(next, path+name)
			}
			verified = verified && component == ""
		}
		paths = next
	}
	ignored := sh.ignoredPatterns()
	paths = slices.DeleteFunc(paths, func(path string) bool {
		if !verified {
			if _, err := sh.fs.Lstat(path); err != nil {
				return true
			}
		}
		return path == "" || slices.ContainsFunc(ignored, func(p *glob.Pattern) bool { return p.Match(path) })
	})
	slices.Sort(paths)
	return paths
}

// splitOutside splits a pattern at each separator that is not in a group, nor a colon in brackets.
func splitOutside(pattern string, separator byte) (pieces []string) {
	start, depth := 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && !strings.HasPrefix(pattern[i+1:], "/"):
			i++
		case c == '[' && separator == ':':
			depth++
		case c == ']' && depth > 0:
			depth--
		case c == separator && depth == 0:
			pieces, start = append(pieces, pattern[start:i]), i+1
		}
	}
	return append(pieces, pattern[start:])
}

func (sh *shell) ignoredPatterns() (patterns []*glob.Pattern) {
	if list := sh.get("GLOBIGNORE"); list != "" {
		options := glob.Options{Extended: sh.options.has(extglob), FoldCase: sh.options.has(nocaseglob), Pathname: true}
		for _, pattern := range splitOutside(list, ':') {
			patterns = append(patterns, glob.Compile(pattern, options))
		}
	}
	return patterns
}

func (sh *shell) matchComponent(directories []string, component string, last bool) (paths []string) {
	pattern := glob.Compile(component, glob.Options{
		Extended: sh.options.has(extglob), FoldCase: sh.options.has(nocaseglob), Period: !sh.options.has(dotglob),
		Bytes: sh.bytewise(),
	})
	for _, directory := range directories {
		sh.checkAlive()
		sh.checkValue(len(paths) * (len(directory) + fieldOverhead))
		entries, err := sh.fs.ReadDir(cmp.Or(directory, "."))
		if err == nil && !sh.options.has(globskipdots) && component[0] == '.' && sh.get("GLOBIGNORE") == "" {
			entries = append(entries,
				sqlfs.Entry{Name: ".", Attr: directoryAttr()}, sqlfs.Entry{Name: "..", Attr: directoryAttr()})
		}
		for _, entry := range entries {
			if !pattern.Match(entry.Name) {
				continue
			}
			if last {
				paths = append(paths, directory+entry.Name)
			} else if sh.leadsToDirectory(directory+entry.Name, entry.Mode) {
				paths = append(paths, directory+entry.Name+"/")
			}
		}
	}
	return paths
}

func (sh *shell) leadsToDirectory(path string, mode sqlfs.Mode) bool {
	return mode.IsDir() || mode.IsSymlink() && sh.isDirectory(path)
}

func (sh *shell) isDirectory(path string) bool {
	attr, err := sh.fs.Stat(path)
	return err == nil && attr.Mode.IsDir()
}

// appendTree adds what ** matches in a directory: every file if it is last, and else the directories,
// with the links to them if only a slash follows.
func (sh *shell) appendTree(paths []string, directory string, last, withLinks bool) []string {
	root := cmp.Or(directory, "./")
	_ = command.Walker{FS: sh.fs, Follow: command.FollowRoot, Enter: func(node *command.Node) error {
		sh.checkAlive()
		path := directory + strings.TrimPrefix(node.Path, root)
		switch {
		case node.Depth > 0 && node.Name[0] == '.' && !sh.options.has(dotglob):
			return fs.SkipDir
		case node.Depth == 0 || last:
			paths = append(paths, path)
		case node.Mode.IsDir() || withLinks && sh.leadsToDirectory(path, node.Mode):
			paths = append(paths, path+"/")
		}
		return nil
	}}.Walk(root) // what cannot be read matches nothing
	return paths
}
