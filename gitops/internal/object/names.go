package object

import "strings"

// SafePath reports whether a path stays in the working tree and out of .git, on any filesystem
// that the tree may later be copied to.
func SafePath(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." || name == ".." || IsDotGit(name) {
			return false
		}
	}
	return true
}

// IsDotGit reports whether some filesystem takes a name for .git, or for a path through it.
func IsDotGit(name string) bool {
	for part := range strings.SplitSeq(name, `\`) {
		if part = plainName(part); strings.EqualFold(part, ".git") || strings.EqualFold(part, "git~1") {
			return true
		}
	}
	return false
}

// IsDotFile reports whether some filesystem takes a name for a file such as ".gitmodules".
func IsDotFile(name, file string) bool {
	name = plainName(name[strings.LastIndexByte(name, '\\')+1:])
	// Windows also gives a file a short name: six letters, a tilde and a digit.
	isShort := len(name) == 8 && strings.EqualFold(name[:7], file[1:7]+"~") && '1' <= name[7] && name[7] <= '4'
	return isShort || strings.EqualFold(name, file)
}

// plainName drops what Windows and macOS pass over in a name: a stream after a colon, dots and
// spaces at the end, and characters that have no width.
func plainName(name string) string {
	name, _, _ = strings.Cut(name, ":")
	name = strings.Map(func(c rune) rune {
		if c >= 0x200c && (c <= 0x200f || 0x202a <= c && c <= 0x202e || 0x206a <= c && c <= 0x206f || c == 0xfeff) {
			return -1
		}
		return c
	}, name)
	return strings.TrimRight(name, ". ")
}
