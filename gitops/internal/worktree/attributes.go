package worktree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/internal/pure/ignore"
)

const attributesFile = ".gitattributes"

// The values of an attribute that is named with no value, and with a minus.
const (
	Set   = "set"
	Unset = "unset"
)

// attributeRule is a line of a .gitattributes file in the directory prefix.
type attributeRule struct {
	prefix  string
	pattern ignore.Rules
	words   []string
}

type attributeCache struct {
	// byDir holds the rules in force in each directory, weakest first. strongest is info/attributes.
	byDir     map[string][]attributeRule
	strongest []attributeRule
	macros    map[string][]string
	mentioned []string
	autocrlf  string
	foldCase  bool
	// stagedFirst is set during a checkout, when the index has the files that are to come.
	stagedFirst bool
}

// WithRulesOf returns a view that takes .gitattributes from an index, and never from the working files.
func (t *Tree) WithRulesOf(staged *index.Index) *Tree {
	view := t.Scratch(staged)
	view.storedRules = true
	return view
}

// Attribute returns a path's attribute: Set, Unset, a value, or "" if nothing specifies it.
func (t *Tree) Attribute(path, name string) string { return t.Attributes(path)[name] }

// Attributes returns all the attributes that rules give to a path.
// A directory's path may end in a slash, which lets the patterns for directories match.
func (t *Tree) Attributes(path string) (values map[string]string) {
	path, isDir := strings.CutSuffix(path, "/")
	for _, rules := range [...][]attributeRule{t.attributeRules(index.Parent(path)), t.attributes.strongest} {
		for i := range rules {
			if rules[i].pattern.Match(path[len(rules[i].prefix):], isDir) == nil {
				continue
			}
			if values == nil {
				values = map[string]string{}
			}
			t.attributes.assign(values, rules[i].words)
		}
	}
	return values
}

// AttributeNames returns the names among values in git's order, which is that of their first mention.
func (t *Tree) AttributeNames(values map[string]string) (names []string) {
	for _, word := range t.attributes.mentioned {
		name, _, _ := strings.Cut(strings.TrimLeft(word, "-!"), "=")
		if values[name] != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (c *attributeCache) assign(values map[string]string, words []string) {
	for _, word := range words {
		switch name, value, hasValue := strings.Cut(word, "="); {
		case word[0] == '-':
			values[name[1:]] = Unset
		case word[0] == '!':
			delete(values, name[1:])
		case hasValue:
			values[name] = value
		default:
			values[name] = Set
			if expansion, ok := c.macros[name]; ok {
				delete(c.macros, name) // while it is expanded, so that it cannot contain itself
				c.assign(values, expansion)
				c.macros[name] = expansion
			}
		}
	}
}

func (t *Tree) attributeRules(dir string) []attributeRule {
	cache := &t.attributes
	rules, ok := cache.byDir[dir]
	if ok {
		return rules
	}
	if dir != "" {
		rules = t.attributeRules(index.Parent(dir))
	} else {
		cache.byDir, cache.autocrlf = map[string][]attributeRule{}, t.autocrlf()
		cache.foldCase = t.foldCase
		cache.macros = map[string][]string{"binary": {"-diff", "-merge", "-text"}}
		cache.mentioned = []string{"binary", "diff", "merge", "text"}
		user, _ := lockfile.Read(t.FS, t.userRules("core.attributesFile", "attributes"))
		local, _ := lockfile.Read(t.FS, t.CommonDir+"/info/attributes")
		rules, cache.strongest = t.parseAttributes(user, ""), t.parseAttributes(local, "")
	}
	rules = append(slices.Clip(rules), t.parseAttributes(t.readAttributes(join(dir, attributesFile)), join(dir, ""))...)
	cache.byDir[dir] = rules
	return rules
}

func (t *Tree) readAttributes(path string) []byte {
	entry := t.Staged.Find(path)
	if !t.storedRules && (entry == nil || !t.attributes.stagedFirst) {
		if text, ok := t.readRules(path); ok || entry == nil {
			return text
		}
	}
	if entry == nil || !entry.Mode.IsFile() {
		return nil
	}
	return t.Objects.Blob(entry.ID)
}

func (t *Tree) parseAttributes(text []byte, prefix string) (rules []attributeRule) {
	const longestLine = 2047
	c, number := &t.attributes, 0
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		number++
		isLong := len(strings.TrimSuffix(line, "\n")) > longestLine
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
			continue
		case isLong:
			t.Notef("warning: ignoring overly long attributes line %d", number)
			continue
		case line[0] == '!':
			t.Notef("warning: Negative patterns are ignored in git attributes\nUse '\\!' for literal leading exclamation.")
			continue
		}
		words := strings.Fields(line)
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			pattern, _ := strconv.Unquote(quoted)
			words = append([]string{pattern}, strings.Fields(line[len(quoted):])...)
		}
		c.mentioned = append(c.mentioned, words[1:]...)
		if macro, ok := strings.CutPrefix(words[0], "[attr]"); ok {
			if prefix == "" { // git allows macros only at the top
				c.macros[macro] = words[1:]
			}
			continue
		}
		rule := attributeRule{prefix: prefix, words: words[1:]}
		rule.pattern.Add(ignore.NewRule(words[0], c.foldCase))
		rules = append(rules, rule)
	}
	return rules
}
