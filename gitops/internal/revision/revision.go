// Package revision reads git's names for objects, such as main~2^{tree} and :/fix, and answers
// questions of ancestry.
package revision

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// ErrUnknown means that a name stands for nothing. Any other error from Resolve is git's own
// account of why, such as "path 'a' does not exist in 'HEAD'".
var ErrUnknown = errors.New("unknown revision")

const separateAdvice = "Use '--' to separate paths from revisions, like this:\n" +
	"'git <command> [<revision>...] -- [<file>...]'"

// NeitherError returns git's error for a word that is neither a revision nor a file.
func NeitherError(word string) error {
	return fmt.Errorf("ambiguous argument '%s': unknown revision or path not in the working tree.\n%s",
		word, separateAdvice)
}

// BothError returns git's error for a word that is both.
func BothError(word string) error {
	return fmt.Errorf("ambiguous argument '%s': both revision and filename\n%s", word, separateAdvice)
}

// Resolve returns the object that a name stands for. Forty digits need not name a stored object.
func Resolve(r *repo.Repo, name string) (object.ID, error) { return resolve(r, name, 0) }

// resolve is Resolve with a type that the object should lead to, which can settle an ambiguous short name.
func resolve(r *repo.Repo, name string, hint object.Type) (object.ID, error) {
	if pattern, ok := strings.CutPrefix(name, ":/"); ok && pattern != "" {
		return searchMessages(r, allTips(r), pattern)
	}
	if staged, ok := strings.CutPrefix(name, ":"); ok {
		return resolveStaged(r, staged)
	}
	if colon := indexOutsideBraces(name, ":"); colon >= 0 {
		return resolveInTree(r, name[:colon], name[colon+1:])
	}
	end := indexOutsideBraces(name, "~^")
	if end < 0 {
		return resolveBase(r, name, hint)
	}
	id, err := resolveBase(r, name[:end], neededBy(name[end:]))
	for suffixes := name[end:]; err == nil && suffixes != ""; {
		id, suffixes, err = applySuffix(r, id, suffixes)
	}
	return id, err
}

// neededBy returns the type that some suffixes must start from, or 0 if any will do.
func neededBy(suffixes string) object.Type {
	switch {
	case strings.HasPrefix(suffixes, "^{tree}"):
		return object.TypeTree
	case !strings.HasPrefix(suffixes, "^{"), strings.HasPrefix(suffixes, "^{commit}"), strings.HasPrefix(suffixes, "^{/"):
		return object.TypeCommit
	}
	return 0
}

// ResolveCommitish is Resolve for a place where a commit is most likely meant.
func ResolveCommitish(r *repo.Repo, name string) (object.ID, error) {
	return resolve(r, name, object.TypeCommit)
}

// As resolves a name, and peels it to an object of the given type.
func As(r *repo.Repo, name string, kind object.Type) (object.ID, error) {
	id, err := resolve(r, name, kind)
	if err != nil {
		return id, err
	}
	return peel(r, id, kind)
}

// Commit returns the commit that a name leads to.
func Commit(r *repo.Repo, name string) (object.ID, bool) {
	id, err := As(r, name, object.TypeCommit)
	return id, err == nil
}

// Tree returns the tree that a name leads to.
func Tree(r *repo.Repo, name string) (object.ID, bool) {
	id, err := As(r, name, object.TypeTree)
	return id, err == nil
}

// SplitRange splits A..B or A...B. A side that is left out is HEAD.
func SplitRange(word string) (from, to string, symmetric, ok bool) {
	from, to, ok = strings.Cut(word, "..")
	if !ok || word == ".." || indexOutsideBraces(from, ":") >= 0 {
		return "", "", false, false
	}
	if to, symmetric = strings.CutPrefix(to, "."); to == "" {
		to = "HEAD"
	}
	if from == "" {
		from = "HEAD"
	}
	return from, to, symmetric, true
}

// SplitParents reads A^@, A^! and A^-N. It returns A, its commit, and the parents that are meant.
func SplitParents(r *repo.Repo, word string) (name string, commit object.ID, parents []object.ID, ok bool) {
	at := strings.LastIndexByte(word, '^')
	if at <= 0 {
		return "", commit, nil, false
	}
	name, suffix := word[:at], word[at+1:]
	digits, picksOne := strings.CutPrefix(suffix, "-")
	if !picksOne && suffix != "@" && suffix != "!" {
		return "", commit, nil, false
	}
	if commit, ok = Commit(r, name); !ok {
		return "", commit, nil, false
	}
	parents = r.Objects.Commit(commit).Parents
	if !picksOne {
		return name, commit, parents, true
	}
	number, err := strconv.Atoi(cmp.Or(digits, "1"))
	if err != nil || number < 1 || number > len(parents) {
		return "", commit, nil, false
	}
	return name, commit, parents[number-1 : number], true
}

func indexOutsideBraces(text, characters string) int {
	depth := 0
	for i, c := range []byte(text) {
		switch {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case depth == 0 && strings.IndexByte(characters, c) >= 0:
			return i
		}
	}
	return -1
}

func peel(r *repo.Repo, id object.ID, kind object.Type) (object.ID, error) {
	if id == object.EmptyTree || r.Objects.Has(id) {
		if peeled, ok := r.Objects.Peel(id, kind); ok {
			return peeled, nil
		}
	}
	return object.ID{}, ErrUnknown
}

// applySuffix takes one ~N, ^N or ^{...} from the start of suffixes.
func applySuffix(r *repo.Repo, id object.ID, suffixes string) (_ object.ID, rest string, err error) {
	if braced, ok := strings.CutPrefix(suffixes, "^{"); ok {
		inside, rest, closed := strings.Cut(braced, "}")
		if !closed {
			return id, "", ErrUnknown
		}
		id, err = applyBraces(r, id, inside)
		return id, rest, err
	}
	rest = strings.TrimLeft(suffixes[1:], "0123456789")
	count := 1
	if digits := suffixes[1 : len(suffixes)-len(rest)]; digits != "" {
		count, _ = strconv.Atoi(digits) // too large a number gives the largest, which no commit has
	}
	steps, parent := count, 1
	if suffixes[0] == '^' {
		steps, parent = min(count, 1), count
	} else if suffixes[0] != '~' {
		return id, "", ErrUnknown
	}
	for id, err = peel(r, id, object.TypeCommit); err == nil && steps > 0; steps-- {
		r.CheckInterrupt()
		parents := r.Objects.Commit(id).Parents
		if parent > len(parents) {
			return id, "", ErrUnknown
		}
		id = parents[parent-1]
	}
	return id, rest, err
}

func applyBraces(r *repo.Repo, id object.ID, inside string) (object.ID, error) {
	kind, isType := object.ParseType(inside)
	switch {
	case isType || inside == "":
		return peel(r, id, kind)
	case inside == "object" && r.Objects.Has(id):
		return id, nil
	case inside[0] == '/':
		if commit, err := peel(r, id, object.TypeCommit); err == nil {
			return searchMessages(r, []object.ID{commit}, inside[1:])
		}
	}
	return id, ErrUnknown
}

// treePath reads the path after a colon, which starts at the top unless it starts with a dot.
func treePath(r *repo.Repo, name string) string {
	if first, _, _ := strings.Cut(name, "/"); first == "." || first == ".." {
		if r.Prefix == "" && r.WorkTree != r.RealPath(".") {
			fatal.Stopf("relative path syntax can't be used outside working tree")
		}
		return r.TreePath(name)
	}
	return name
}

// PathOf returns the path and the mode that a name such as HEAD:a or :2:a gives its object.
func PathOf(r *repo.Repo, name string) (path string, mode object.Mode, ok bool) {
	colon := indexOutsideBraces(name, ":")
	if colon < 0 || strings.HasPrefix(name, ":/") {
		return "", 0, false
	}
	if colon == 0 {
		stage, path := splitStage(r, name[1:])
		if entry := r.Index().FindStage(path, stage); entry != nil {
			mode = entry.Mode
		}
		return path, mode, true
	}
	path = treePath(r, name[colon+1:])
	tree, _ := Tree(r, name[:colon])
	entry, _ := r.Objects.Lookup(tree, path)
	return path, entry.Mode, true
}

func splitStage(r *repo.Repo, name string) (stage int, path string) {
	if len(name) > 1 && name[1] == ':' && '0' <= name[0] && name[0] <= '3' {
		return int(name[0] - '0'), treePath(r, name[2:])
	}
	return index.Merged, treePath(r, name)
}

func resolveInTree(r *repo.Repo, treeish, name string) (object.ID, error) {
	tree, ok := Tree(r, treeish)
	if !ok {
		return tree, fmt.Errorf("invalid object name '%s'.", treeish)
	}
	name = treePath(r, name)
	if entry, ok := r.Objects.Lookup(tree, name); ok {
		return entry.ID, nil
	}
	if _, ok := r.Objects.Lookup(tree, r.Prefix+name); ok {
		return object.ID{}, fmt.Errorf("path '%s' exists, but not '%s'\nhint: Did you mean '%s:%[1]s' aka '%[3]s:./%[2]s'?",
			r.Prefix+name, name, treeish)
	}
	if r.Exists(name) {
		return object.ID{}, fmt.Errorf("path '%s' exists on disk, but not in '%s'", name, treeish)
	}
	return object.ID{}, fmt.Errorf("path '%s' does not exist in '%s'", name, treeish)
}

func resolveStaged(r *repo.Repo, name string) (object.ID, error) {
	stage, name := splitStage(r, name)
	if entry := r.Index().FindStage(name, stage); entry != nil {
		return entry.ID, nil
	}
	if others := r.Index().Stages(name); len(others) > 0 {
		return object.ID{}, fmt.Errorf("path '%s' is in the index, but not at stage %d\nhint: Did you mean ':%d:%[1]s'?",
			name, stage, others[0].Stage)
	}
	if below := r.Index().Stages(r.Prefix + name); len(below) > 0 {
		return object.ID{}, fmt.Errorf("path '%s' is in the index, but not '%s'\n"+
			"hint: Did you mean ':%d:%[1]s' aka ':%[3]d:./%[2]s'?", r.Prefix+name, name, below[0].Stage)
	}
	if r.Exists(name) {
		return object.ID{}, fmt.Errorf("path '%s' exists on disk, but not in the index", name)
	}
	return object.ID{}, fmt.Errorf("path '%s' does not exist (neither on disk nor in the index)", name)
}
