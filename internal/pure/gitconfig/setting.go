// Package gitconfig reads the text of git's configuration files, and edits it without touching other lines.
package gitconfig

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

// Setting is one value of a key.
type Setting struct {
	// Key is section.name or section.subsection.name, in lower case but for the subsection.
	Key, Value string
	// Bare is set for a name with no "=", which means true.
	Bare bool
}

// SplitKey returns the parts of a key as they are written. The subsection keeps its leading dot.
func SplitKey(key string) (section, subsection, name string) {
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first < 0 {
		return "", "", key
	}
	return key[:first], key[first:last], key[last+1:]
}

// Canonical returns a key as a Setting holds it.
func Canonical(key string) string {
	section, subsection, name := SplitKey(key)
	return strings.ToLower(section) + subsection + "." + strings.ToLower(name)
}

// CheckKey returns an error if key cannot be stored.
func CheckKey(key string) error {
	section, subsection, name := SplitKey(key)
	switch {
	case section == "":
		return fmt.Errorf("key does not contain a section: %s", key)
	case name == "":
		return fmt.Errorf("key does not contain variable name: %s", key)
	case nameLength(section) < len(section) || nameLength(name) < len(name) || !ascii.IsLetter(name[0]) ||
		strings.Contains(subsection, "\n"):
		return fmt.Errorf("invalid key: %s", key)
	}
	return nil
}

// ParseBool reads each of git's spellings of true and false.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off", "":
		return false, true
	}
	number, err := strconv.Atoi(text)
	return number != 0, err == nil
}
