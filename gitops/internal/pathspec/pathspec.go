// Package pathspec matches git's patterns for paths: prefixes, wildcards, and the magic words
// top, exclude, literal, glob and icase.
package pathspec

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/glob"
)

// Pattern is one pathspec.
type Pattern struct {
	// Original is the word as it was given.
	Original string
	// Path is the pattern from the top of the tree, with no magic and no slash at its end.
	Path    string
	Exclude bool

	dirOnly, foldCase bool
	// exact is the start of Path that comes from the current directory, whose case always counts.
	exact string
	// implied marks the pattern that is added to a set of exclusions.
	implied bool
	// fixed is the start of Path that has no wildcard.
	fixed    string
	wildcard *glob.Pattern
}

// Set is a list of pathspecs. An empty or nil Set matches every path.
type Set []*Pattern

// Parse reads words that were given in the directory prefix ("" or "dir/") of the tree at root.
// Each has the usual magic words, unless its own say otherwise.
func Parse(root, prefix string, words []string, usual ...string) (Set, error) {
	var set Set
	includes := false
	for _, word := range words {
		pattern, err := parsePattern(root, prefix, word, usual)
		if err != nil {
			return nil, err
		}
		set, includes = append(set, pattern), includes || !pattern.Exclude
	}
	if len(set) > 0 && !includes {
		set = append(set, &Pattern{implied: true})
	}
	return set, nil
}

// KeepTo makes a set that has only exclusions start from a directory, and not from the whole tree.
func (s Set) KeepTo(dir string) Set {
	for i, pattern := range s {
		if pattern.implied {
			s[i] = Literal(dir)[0]
		}
	}
	return s
}

// AllowSubmodules lets a pattern that ends in a slash match a submodule, which is not stored as a directory.
func (s Set) AllowSubmodules(isSubmodule func(name string) bool) {
	for _, pattern := range s {
		pattern.dirOnly = pattern.dirOnly && !isSubmodule(pattern.Path)
	}
}

// Literal returns the set that matches these paths from the top of the tree, and all below them.
func Literal(paths ...string) (set Set) {
	for _, name := range paths {
		set = append(set, &Pattern{Original: name, Path: name, fixed: name})
	}
	return set
}

func parsePattern(root, prefix, word string, usual []string) (*Pattern, error) {
	if word == "" {
		return nil, fmt.Errorf(
			"empty string is not a valid pathspec. please use . instead if you meant to match all paths")
	}
	pattern := &Pattern{Original: word}
	magic, text := splitMagic(word)
	if slices.Contains(magic, "literal") && slices.Contains(magic, "glob") {
		return nil, fmt.Errorf("%s: 'literal' and 'glob' are incompatible", word)
	}
	literal, pathname := false, false
	for _, name := range slices.Concat(usual, magic) {
		switch name {
		case "top":
			prefix = ""
		case "exclude":
			pattern.Exclude = true
		case "literal":
			literal = true
		case "glob":
			literal, pathname = false, true
		case "icase":
			pattern.foldCase = true
		case "":
		default:
			if strings.HasPrefix(name, "attr:") {
				return nil, fmt.Errorf("the pathspec magic 'attr' is not supported, in '%s'", word)
			}
			return nil, fmt.Errorf("Invalid pathspec magic '%s' in '%s'", name, word)
		}
	}
	var ok bool
	if pattern.Path, ok = Resolve(root, prefix, text); !ok {
		return nil, fmt.Errorf("%s: '%s' is outside repository at '%s'", word, text, root)
	}
	for dir := prefix; pattern.foldCase && dir != ""; dir, _ = path.Split(strings.TrimSuffix(dir, "/")) {
		if strings.HasPrefix(pattern.Path, dir) {
			pattern.exact = dir
			break
		}
	}
	pattern.dirOnly, pattern.fixed = strings.HasSuffix(text, "/"), pattern.Path
	if at := strings.IndexAny(pattern.Path, wildcards); at >= 0 && !literal && strings.ContainsAny(text, wildcards) {
		pattern.fixed = pattern.Path[:at]
		pattern.wildcard = glob.Compile(pattern.Path,
			glob.Options{FoldCase: pattern.foldCase, Pathname: pathname, DoubleStar: pathname, Bytes: true})
	}
	return pattern, nil
}

const wildcards = `*?[\`

func splitMagic(word string) (magic []string, text string) {
	if long, ok := strings.CutPrefix(word, ":("); ok {
		names, text, _ := strings.Cut(long, ")")
		return strings.Split(names, ","), text
	}
	text, ok := strings.CutPrefix(word, ":")
	for ; ok && text != ""; text = text[1:] {
		switch text[0] {
		case '/':
			magic = append(magic, "top")
		case '!', '^':
			magic = append(magic, "exclude")
		default:
			return magic, strings.TrimPrefix(text, ":")
		}
	}
	return magic, text
}

// Resolve returns the path from the top of the tree of a name that was given in prefix.
// It returns false if the name is outside the tree.
func Resolve(root, prefix, name string) (string, bool) {
	root = strings.TrimSuffix(root, "/") + "/"
	if !path.IsAbs(name) {
		if name = path.Clean(prefix + name); name == "." {
			return "", true
		}
		return name, name != ".." && !strings.HasPrefix(name, "../")
	}
	inside, ok := strings.CutPrefix(path.Clean(name)+"/", root)
	return strings.TrimSuffix(inside, "/"), ok
}

// HasWildcard reports whether the pattern is more than a path.
func (p *Pattern) HasWildcard() bool { return p.wildcard != nil }

func (p *Pattern) startsWith(text, prefix string) bool {
	if p.foldCase {
		return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
	}
	return strings.HasPrefix(text, prefix)
}

// Match reports whether the pattern names a path or a directory above it. A directory's path is
// given with a slash at its end.
func (p *Pattern) Match(name string) bool {
	if !strings.HasPrefix(name, p.exact) {
		return false
	}
	if n := len(p.Path); n == 0 || p.startsWith(name, p.Path) &&
		(len(name) == n && !p.dirOnly || len(name) > n && name[n] == '/') {
		return true
	}
	if p.dirOnly && !strings.HasSuffix(name, "/") {
		return false
	}
	dir, isDir := strings.CutSuffix(name, "/")
	return p.wildcard != nil && (p.wildcard.Match(dir) || isDir && p.wildcard.Match(name))
}

// Match reports whether some pattern matches a path, and none excludes it.
func (s Set) Match(name string) bool {
	matched := len(s) == 0
	for _, pattern := range s {
		if pattern.Exclude && pattern.Match(name) {
			return false
		}
		matched = matched || !pattern.Exclude && pattern.Match(name)
	}
	return matched
}

// Excludes reports whether an exclusion matches a path.
func (s Set) Excludes(name string) bool {
	return slices.ContainsFunc(s, func(pattern *Pattern) bool { return pattern.Exclude && pattern.Match(name) })
}

// MayContain reports whether anything in a directory could match, so that a walk must enter it.
func (s Set) MayContain(dir string) bool {
	if len(s) == 0 || dir == "" {
		return true
	}
	dir += "/"
	for _, p := range s {
		if !p.Exclude && (p.Match(dir) || p.startsWith(p.fixed, dir) || p.wildcard != nil && p.startsWith(dir, p.fixed)) {
			return true
		}
	}
	return false
}

// Unmatched returns the patterns, other than exclusions, that match none of the paths.
func (s Set) Unmatched(paths ...[]string) (unmatched Set) {
patterns:
	for _, pattern := range s {
		for _, list := range paths {
			for _, name := range list {
				if pattern.Match(name) {
					continue patterns
				}
			}
		}
		if !pattern.Exclude {
			unmatched = append(unmatched, pattern)
		}
	}
	return unmatched
}
