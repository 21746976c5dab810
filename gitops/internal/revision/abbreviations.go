package revision

import (
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// suits reports whether an object is of the kind that a hint, or else core.disambiguate, asks for.
func suits(r *repo.Repo, id object.ID, hint object.Type) bool {
	if hint == 0 {
		word := strings.ToLower(r.Config().Get("core.disambiguate"))
		if exact, ok := object.ParseType(word); ok {
			kind, _ := r.Objects.Info(id)
			return kind == exact
		}
		hint = map[string]object.Type{"committish": object.TypeCommit, "treeish": object.TypeTree}[word]
	}
	_, err := peel(r, id, hint)
	return err == nil
}

func resolveAbbreviation(r *repo.Repo, digits string, hint object.Type) (object.ID, error) {
	found := r.Objects.WithPrefix(strings.ToLower(digits))
	if len(found) > 1 {
		suitable := slices.DeleteFunc(slices.Clone(found), func(id object.ID) bool { return !suits(r, id, hint) })
		if len(suitable) == 1 {
			return suitable[0], nil
		}
	}
	if len(found) > 1 {
		r.Notef("error: short object ID %s is ambiguous\nhint: The candidates are:", digits)
		noteCandidates(r, found)
	}
	if len(found) != 1 {
		return object.ID{}, ErrUnknown
	}
	return found[0], nil
}

// noteCandidates lists objects: tags, commits, trees and then blobs.
func noteCandidates(r *repo.Repo, ids []object.ID) {
	for _, wanted := range [...]object.Type{object.TypeTag, object.TypeCommit, object.TypeTree, object.TypeBlob} {
		for _, id := range ids {
			if kind, _ := r.Objects.Info(id); kind != wanted {
				continue
			}
			detail := ""
			switch wanted {
			case object.TypeTag:
				tag := r.Objects.Tag(id)
				detail = " " + tag.Tagger.When.Format(time.DateOnly) + " - " + tag.Name
			case object.TypeCommit:
				commit := r.Objects.Commit(id)
				detail = " " + commit.Author.When.Format(time.DateOnly) + " - " + commit.Subject()
			}
			r.Notef("hint:   %s %s%s", r.Abbrev(id), wanted, detail)
		}
	}
}
