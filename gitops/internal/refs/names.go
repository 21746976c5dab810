package refs

import (
	"slices"
	"strings"
)

// rules are the places where git looks for a short name, in order.
var rules = [...]struct{ prefix, suffix string }{
	{"", ""}, {"refs/", ""}, {Tags, ""}, {Heads, ""}, {Remotes, ""}, {Remotes, "/HEAD"},
}

// ValidName reports whether a reference may have this name.
func ValidName(name string) bool {
	forbidden := func(r rune) bool { return r <= ' ' || r == 0x7f || strings.ContainsRune(`~^:?*[\`, r) }
	if name == "@" || strings.HasSuffix(name, ".") || strings.Contains(name, "..") ||
		strings.Contains(name, "@{") || strings.ContainsFunc(name, forbidden) {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return true
}

// Meanings returns the full names that a short one could stand for, the best first.
func Meanings(short string) (names []string) {
	for _, rule := range rules {
		names = append(names, rule.prefix+short+rule.suffix)
	}
	return names
}

// Expand returns those of the Meanings that exist.
func (s *Store) Expand(short string) []string {
	return slices.DeleteFunc(Meanings(short), func(name string) bool { return !mayExist(name) || !s.Exists(name) })
}

// mayExist keeps files such as "index" and "config" from being taken for references.
func mayExist(name string) bool {
	return strings.HasPrefix(name, "refs/") || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-") == ""
}

// Shorten returns the shortest name that means this reference and no other.
func (s *Store) Shorten(name string) string {
	for i := len(rules) - 2; i > 0; i-- {
		short, ok := strings.CutPrefix(name, rules[i].prefix)
		if !ok {
			continue
		}
		if meanings := s.Expand(short); len(meanings) == 0 || len(meanings) == 1 && meanings[0] == name {
			return short
		}
	}
	return name
}

// Short returns a name without refs/heads/, refs/tags/ or refs/remotes/.
func Short(name string) string {
	for _, prefix := range [...]string{Heads, Tags, Remotes} {
		if short, ok := strings.CutPrefix(name, prefix); ok {
			return short
		}
	}
	return name
}

// Map matches a name against one side of a refspec, and returns what the other side makes of it.
func Map(from, to, name string) (string, bool) {
	prefix, suffix, starred := strings.Cut(from, "*")
	if !starred {
		return to, name == from
	}
	rest, hasPrefix := strings.CutPrefix(name, prefix)
	middle, hasSuffix := strings.CutSuffix(rest, suffix)
	return strings.Replace(to, "*", middle, 1), hasPrefix && hasSuffix
}

// ValidBranch reports whether a branch may have this short name.
func ValidBranch(name string) bool {
	return ValidName(Heads+name) && name != Head && !strings.HasPrefix(name, "-")
}
