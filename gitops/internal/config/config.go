// Package config holds git's settings, and edits their files under git's locks. Package gitconfig has the syntax.
package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/internal/pure/gitconfig"
)

// Entry is one setting.
type Entry struct {
	// Key is section.name or section.subsection.name, in lower case but for the subsection.
	Key, Value string
	// Bare is set for a name with no "=", which means true.
	Bare bool
	// Scope is system, global, local, worktree or command. Origin is the file, if any.
	Scope, Origin string
}

// Config is a list of settings, in which the last of a key wins.
type Config []Entry

// SplitKey returns the parts of a key as they are written. The subsection keeps its leading dot.
func SplitKey(key string) (section, subsection, name string) { return gitconfig.SplitKey(key) }

// Canonical returns a key as an Entry holds it.
func Canonical(key string) string { return gitconfig.Canonical(key) }

// CheckKey returns an error if key cannot be stored.
func CheckKey(key string) error { return gitconfig.CheckKey(key) }

// Parse reads the text of a file, whose name is origin.
func Parse(text []byte, scope, origin string) (Config, error) {
	settings, err := gitconfig.Parse(text, origin)
	var config Config
	for _, setting := range settings {
		config = append(config, Entry{setting.Key, setting.Value, setting.Bare, scope, origin})
	}
	return config, err
}

// Lookup returns the last entry of a key.
func (c Config) Lookup(key string) (Entry, bool) {
	key = Canonical(key)
	for _, entry := range slices.Backward(c) {
		if entry.Key == key {
			return entry, true
		}
	}
	return Entry{}, false
}

// Get returns a key's value, or "".
func (c Config) Get(key string) string {
	entry, _ := c.Lookup(key)
	return entry.Value
}

// All returns every value of a key.
func (c Config) All(key string) (values []string) {
	key = Canonical(key)
	for _, entry := range c {
		if entry.Key == key {
			values = append(values, entry.Value)
		}
	}
	return values
}

// Subsections returns the subsections of a section, such as the names of remotes, as first seen.
func (c Config) Subsections(section string) (names []string) {
	for _, entry := range c {
		own, subsection, _ := SplitKey(entry.Key)
		if own == section && subsection != "" && !slices.Contains(names, subsection[1:]) {
			names = append(names, subsection[1:])
		}
	}
	return names
}

// Bool returns a key's value, or fallback if it is not set. A value that is not a boolean is fatal.
func (c Config) Bool(key string, fallback bool) bool {
	entry, ok := c.Lookup(key)
	if !ok {
		return fallback
	}
	return entry.Bool()
}

// Int is Bool for a number.
func (c Config) Int(key string, fallback int) int {
	entry, ok := c.Lookup(key)
	if !ok {
		return fallback
	}
	return entry.Int()
}

// Word returns a value that is a boolean, as "true" or "false", or some other word, or "".
func (c Config) Word(key string) string {
	entry, ok := c.Lookup(key)
	if value, isBool := ParseBool(entry.Value); ok && isBool {
		return strconv.FormatBool(value || entry.Bare)
	}
	return entry.Value
}

// Bool returns the value as a boolean, or is fatal.
func (e Entry) Bool() bool {
	if number, err := ParseInt(e.Value); err == nil {
		return number != 0
	}
	value, ok := ParseBool(e.Value)
	if !ok {
		fatal.Stopf("bad boolean config value '%s' for '%s'", e.Value, e.Key)
	}
	return value || e.Bare
}

// Int returns the value as a number, which may end in k, m or g, or is fatal.
func (e Entry) Int() int {
	number, err := ParseInt(e.Value)
	if err == nil {
		return number
	}
	place := ""
	if e.Origin != "" {
		place = " in file " + e.Origin
	}
	fatal.Stopf("bad numeric config value '%s' for '%s'%s: %w", e.Value, e.Key, place, err)
	return 0
}

// ParseInt reads a number that may end in k, m or g.
func ParseInt(text string) (int, error) {
	digits, scale := text, 1
	if digits != "" {
		if unit := strings.IndexByte("kmg", digits[len(digits)-1]|0x20); unit >= 0 {
			digits, scale = digits[:len(digits)-1], 1<<(10*(unit+1))
		}
	}
	number, err := strconv.ParseInt(digits, 0, 64)
	switch {
	case errors.Is(err, strconv.ErrRange) || int(number)*scale/scale != int(number):
		return 0, errors.New("out of range")
	case err != nil || strings.Contains(digits, "_"):
		return 0, errors.New("invalid unit")
	}
	return int(number) * scale, nil
}

// ParseBool reads each of git's spellings of true and false.
func ParseBool(text string) (value, ok bool) { return gitconfig.ParseBool(text) }

// Fault returns the error for a setting whose value makes no sense.
func (e Entry) Fault() error {
	if e.Origin == "" {
		return fmt.Errorf("unable to parse '%s' from command-line config", e.Key)
	}
	return fmt.Errorf("bad config variable '%s' in file '%s'", e.Key, e.Origin)
}
