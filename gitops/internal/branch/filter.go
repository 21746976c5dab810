package branch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// Filter holds the options that choose and order references, which branch and tag share.
type Filter struct {
	contains, lacks, merged, unmerged, pointsAt, Sorting []string
	Format                                               string
	FoldCase                                             bool
}

// Options returns the other options, and then those of the filter.
func (f *Filter) Options(others ...command.Option) []command.Option {
	return append(others,
		command.List("--contains=COMMIT", &f.contains, "list those that contain the commit"),
		command.List("--no-contains=COMMIT", &f.lacks, "list those that do not"),
		command.List("--merged=COMMIT", &f.merged, "list those that the commit contains"),
		command.List("--no-merged=COMMIT", &f.unmerged, "list those that it does not"),
		command.List("--points-at=OBJECT", &f.pointsAt, "list those at the object"),
		command.List("--sort=KEY", &f.Sorting, "order by a field of for-each-ref"),
		command.Text("--format=FORMAT", &f.Format, "print as for-each-ref does"),
		command.Flag("-i --ignore-case", &f.FoldCase, "match patterns in any case"),
		command.Implied("--no-color", "there is no colour"),
		command.Implied("--no-column", "there are no columns"),
		command.Func("--color[=WHEN]", func(when string) error {
			if when != "never" && when != "auto" {
				return command.Usagef("--color=%s is not supported here", cmp.Or(when, "always"))
			}
			return nil
		}, "never or auto"))
}

// DefaultToHead supplies the commit of an option that, as the last word, may go without one.
func DefaultToHead(git *repo.Session) {
	optional := []string{"--contains", "--no-contains", "--merged", "--no-merged", "--points-at"}
	if len(git.Args) > 0 && slices.Contains(optional, git.Args[len(git.Args)-1]) {
		git.Args = append(slices.Clip(git.Args), refs.Head)
	}
}

func (f *Filter) narrows() bool {
	return len(f.contains)+len(f.lacks)+len(f.merged)+len(f.unmerged)+len(f.pointsAt) > 0
}

// Keep returns those of list that pass the filter and match a pattern, if there is any.
func (f *Filter) Keep(r *repo.Repo, list []refs.Ref, patterns []string) []refs.Ref {
	resolve := func(names []string, kind object.Type) (ids []object.ID) {
		for _, name := range names {
			id, err := revision.Resolve(r, name)
			if kind != 0 {
				id, err = revision.As(r, name, kind)
			}
			if err != nil {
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
			return glob.Compile(pattern, glob.Options{FoldCase: f.FoldCase}).Match(refs.Short(ref.Name))
		}) {
			return true
		}
		if !f.narrows() {
			return false
		}
		tip, isCommit := r.Objects.Peel(ref.ID, object.TypeCommit)
		held := func(id object.ID) bool { return revision.IsAncestor(r, id, tip) }
		return pointsAt != nil && !slices.Contains(pointsAt, ref.ID) && !slices.Contains(pointsAt, tip) ||
			!isCommit && len(contains)+len(lacks)+len(merged)+len(unmerged) > 0 ||
			contains != nil && !slices.ContainsFunc(contains, held) || slices.ContainsFunc(lacks, held) ||
			merged != nil && !revision.IsAncestor(r, tip, merged...) ||
			unmerged != nil && revision.IsAncestor(r, tip, unmerged...)
	})
}

// arrange orders list as --sort or the configured key says. With --format it prints it too, and
// returns nothing.
func (f *Filter) arrange(r *repo.Repo, list []refs.Ref, setting string) (ordered []refs.Ref) {
	if f.Sorting == nil {
		f.Sorting = r.Config().All(setting)
	}
	if len(list) == 0 || f.Sorting == nil && f.Format == "" && !f.FoldCase {
		return list
	}
	args := []string{"for-each-ref", "--format=" + cmp.Or(f.Format, "%(refname)")}
	if f.FoldCase {
		args = append(args, "--ignore-case")
	}
	for _, key := range f.Sorting {
		args = append(args, "--sort="+key)
	}
	byName := map[string]refs.Ref{}
	for _, ref := range list {
		args, byName[ref.Name] = append(args, ref.Name), ref
	}
	output := r.Capture(args...)
	if f.Format != "" {
		r.Stdout.Text(output)
		return nil
	}
	for name := range strings.FieldsSeq(output) {
		if ref, ok := byName[name]; ok {
			ordered = append(ordered, ref)
		}
	}
	return ordered
}
