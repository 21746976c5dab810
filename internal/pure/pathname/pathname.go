// Package pathname compares paths by their text alone.
package pathname

import "strings"

// IsWithin reports whether a clean path is dir, or lies below it. The top is "" or "/".
func IsWithin(name, dir string) bool {
	rest, found := strings.CutPrefix(name, dir)
	return found && (rest == "" || rest[0] == '/' || dir == "" || dir == "/")
}
