package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/computerfs/computerfs/sqlfs"
)

const defaultHome = "/home/agent"

// location is the path that a model meant.
type location struct {
	path string
	// note is set if the file's name is spelled otherwise than it was typed.
	note string
}

// locate reads a path as a model types it.
func (s toolSet) locate(ctx context.Context, typed string) (location, error) {
	files := s.workspace.FS().WithContext(ctx)
	name, err := s.expandHome(files, typed)
	if err != nil {
		return location{}, err
	}
	if _, err := files.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return location{path: name}, nil
	}
	respelled := respell(files, name)
	if respelled == name {
		return location{path: name}, nil
	}
	note := fmt.Sprintf("The path is really %+q, which looks the same.", respelled)
	if !s.options.ReadOnly {
		note += " In bash, use a wildcard for what differs."
	}
	return location{respelled, note}, nil
}

// expandHome does what a shell would with the start of a path. Otherwise write would make a directory
// named ~, and the natural way to remove that is rm -rf ~.
func (s toolSet) expandHome(files *sqlfs.FS, typed string) (string, error) {
	first, rest, hasMore := strings.Cut(typed, "/")
	if slices.Contains([]string{"~", "~agent", "$HOME", "${HOME}"}, first) {
		return cmp.Or(s.options.Env["HOME"], defaultHome) + typed[len(first):], nil
	}
	if first == "file:" && strings.HasPrefix(rest, "//") {
		return rest[1:], nil
	}
	if hasMore && strings.HasPrefix(first, "~") {
		if _, err := files.Lstat(first); err != nil {
			return "", fmt.Errorf("there is no home directory %s. Yours is ~; for a plain name, start with ./", first)
		}
	}
	return typed, nil
}

// looks returns a name as it appears. macOS stores accents apart from their letters, and puts a narrow
// space in the name of a screenshot. A model can see neither.
func looks(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Zs, r):
			return ' '
		case r == '‘' || r == '’':
			return '\''
		}
		return r
	}, norm.NFC.String(name))
}

// respell replaces each missing name of a path by the one in its directory that looks the same, if
// there is just one.
func respell(files *sqlfs.FS, name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if _, err := files.Lstat(strings.Join(parts[:i+1], "/")); err == nil || part == "" {
			continue
		}
		appearance := looks(part)
		alike := namesIn(files, parts[:i], func(other string) bool { return looks(other) == appearance })
		if len(alike) != 1 {
			break
		}
		parts[i] = alike[0]
	}
	return strings.Join(parts, "/")
}

// namesIn returns the wanted names in the directory whose path has those parts.
func namesIn(files *sqlfs.FS, parts []string, wanted func(name string) bool) (names []string) {
	entries, _ := files.ReadDir(strings.Join(append(slices.Clone(parts), "."), "/")) // then there are none
	for _, entry := range entries {
		if wanted(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names
}

// missingError is for a path that does not exist, with others that may be meant.
type missingError struct {
	error
	near []string
}

// withNearPaths adds, to the error for a missing path, those that may be meant.
func (s toolSet) withNearPaths(ctx context.Context, name string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	const offered = 5
	files := s.workspace.FS().WithContext(ctx)
	near := nearPaths(files, strings.ReplaceAll(strings.Trim(name, " \t\r\n\"'"), `\`, "/"))
	if len(near) == 0 {
		near = findByName(ctx, files, path.Base(name))
	}
	near = slices.DeleteFunc(near, func(other string) bool { return other == name })
	return missingError{err, near[:min(len(near), offered)]}
}

// nearPaths returns the paths that exist, and differ a little from name in one of its parts.
func nearPaths(files *sqlfs.FS, name string) (near []string) {
	if _, err := files.Stat(name); err == nil {
		return []string{name}
	}
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if _, err := files.Stat(strings.Join(parts[:i+1], "/")); err == nil || part == "" {
			continue
		}
		for _, other := range namesIn(files, parts[:i], func(other string) bool { return isNear(part, other) }) {
			candidate := strings.Join(slices.Concat(parts[:i], []string{other}, parts[i+1:]), "/")
			if _, err := files.Stat(candidate); err == nil {
				near = append(near, candidate)
			}
		}
		break
	}
	return near
}

// isNear reports whether two names differ only in case, in their extension, or by a slip in one place.
func isNear(typed, name string) bool {
	typed, name = strings.ToLower(looks(typed)), strings.ToLower(looks(name))
	stem := func(name string) string { return cmp.Or(strings.TrimSuffix(name, path.Ext(name)), name) }
	if stem(typed) == stem(name) {
		return true
	}
	left, right := []rune(typed), []rune(name)
	for len(left) > 0 && len(right) > 0 && left[0] == right[0] {
		left, right = left[1:], right[1:]
	}
	for len(left) > 0 && len(right) > 0 && left[len(left)-1] == right[len(right)-1] {
		left, right = left[:len(left)-1], right[:len(right)-1]
	}
	const longestSlip = 2
	return max(len(left), len(right)) <= min(longestSlip, len(stem(typed))/2)
}

// findByName returns the project's files of that name, as far as a short search finds them.
func findByName(ctx context.Context, files *sqlfs.FS, name string) []string {
	const directories, most = 2000, 5
	walk := &globWalk{ctx: ctx, files: files, limit: most, directories: directories}
	anywhere := globPattern{{anyDepth: true}, {matches: func(other string) bool { return strings.EqualFold(other, name) }}}
	_ = walk.own(".", []globPattern{anywhere}) // it is only for a hint
	return walk.found
}
