package reflist

import (
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// Filter holds the options that choose and order references, and say how they are shown.
type Filter struct {
	contains, lacks, merged, unmerged, pointsAt, sorting []string
	Format                                               string
	color                                                *bool
	foldCase, forgetsSorting                             bool
}

// Options returns the other options, and then those of the filter.
func (f *Filter) Options(others ...command.Option) []command.Option {
	commits := func(spelling string, list *[]string, help string) command.Option {
		return command.List(spelling, list, help).Negated(nil)
	}
	return append(others,
		commits("--contains --with=COMMIT", &f.contains, "list those that contain the commit"),
		commits("--no-contains --without=COMMIT", &f.lacks, "list those that do not"),
		commits("--merged=COMMIT", &f.merged, "list those that the commit contains"),
		commits("--no-merged=COMMIT", &f.unmerged, "list those that it does not"),
		command.List("--points-at=OBJECT", &f.pointsAt, "list those at the object"),
		command.List("--sort=KEY", &f.sorting, "order by a field of for-each-ref").
			Negated(func() { f.sorting, f.forgetsSorting = nil, true }),
		command.Text("--format=FORMAT", &f.Format, "print as for-each-ref does"),
		command.Flag("-i --ignore-case", &f.foldCase, "match and sort in any case"),
		command.Func("--color[=WHEN]", func(when string) error {
			f.color = new(when == "" || when == "always")
			if !*f.color && when != "never" && when != "auto" {
				return command.Usagef("option `color' expects \"always\", \"auto\", or \"never\"")
			}
			return nil
		}, "always, never or auto").Negated(func() { f.color = new(false) }))
}

// DefaultToHead supplies the commit of an option that, as the last word, may go without one.
func DefaultToHead(git *repo.Session) {
	optional := []string{"--contains", "--no-contains", "--merged", "--no-merged", "--points-at", "--with", "--without"}
	if len(git.Args) > 0 && slices.Contains(optional, git.Args[len(git.Args)-1]) {
		git.Args = append(slices.Clip(git.Args), refs.Head)
	}
}

// Narrows reports whether an option asks for only some references.
func (f *Filter) Narrows() bool {
	return len(f.contains)+len(f.lacks)+len(f.merged)+len(f.unmerged)+len(f.pointsAt) > 0
}

func (f *Filter) keep(r *repo.Repo, list []refs.Ref, patterns []string) []refs.Ref {
	resolve := func(names []string, kind object.Type) (ids []object.ID) {
		for _, name := range names {
			id, err := revision.Resolve(r, name)
			if kind != 0 {
				id, err = revision.As(r, name, kind)
			}
			if err != nil || kind != 0 && !r.Objects.Has(id) {
				fatal.Check(command.Usagef("malformed object name %s", name))
			}
			ids = append(ids, id)
		}
		return ids
	}
	contains, lacks := resolve(f.contains, object.TypeCommit), resolve(f.lacks, object.TypeCommit)
	merged, unmerged := resolve(f.merged, object.TypeCommit), resolve(f.unmerged, object.TypeCommit)
	pointsAt := resolve(f.pointsAt, 0)
	return slices.DeleteFunc(list, func(ref refs.Ref) bool {
		if len(patterns) > 0 && !slices.ContainsFunc(patterns, func(pattern string) bool {
			return glob.Compile(pattern, glob.Options{FoldCase: f.foldCase}).Match(refs.Short(ref.Name))
		}) {
			return true
		}
		if !f.Narrows() {
			return false
		}
		tip, isCommit := r.Objects.Peel(ref.ID, object.TypeCommit)
		held := func(id object.ID) bool { return revision.IsAncestor(r, id, tip) }
		return pointsAt != nil && !slices.Contains(pointsAt, ref.ID) && !slices.Contains(pointsAt, tagged(r, ref.ID)) ||
			!isCommit && len(contains)+len(lacks)+len(merged)+len(unmerged) > 0 ||
			contains != nil && !slices.ContainsFunc(contains, held) || slices.ContainsFunc(lacks, held) ||
			merged != nil && !revision.IsAncestor(r, tip, merged...) ||
			unmerged != nil && revision.IsAncestor(r, tip, unmerged...)
	})
}

// tagged returns the object that a tag names, and any other object itself.
func tagged(r *repo.Repo, id object.ID) object.ID {
	if kind, _ := r.Objects.Info(id); kind == object.TypeTag {
		return r.Objects.Tag(id).Target
	}
	return id
}
