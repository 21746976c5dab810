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
	"github.com/computerfs/computerfs/internal/glob"
)

// filter holds the options that choose and order references, which branch and tag share.
type filter struct {
	contains, lacks, merged, unmerged, pointsAt, sorting []string
	format                                               string
	foldCase                                             bool
}

func (f *filter) options(others ...command.Option) []command.Option {
	return append(others,
		command.List("--contains=COMMIT", &f.contains, "list those that contain the commit"),
		command.List("--no-contains=COMMIT", &f.lacks, "list those that do not"),
		command.List("--merged=COMMIT", &f.merged, "list those that the commit contains"),
		command.List("--no-merged=COMMIT", &f.unmerged, "list those that it does not"),
		command.List("--points-at=OBJECT", &f.pointsAt, "list those at the object"),
		command.List("--sort=KEY", &f.sorting, "order by a field of for-each-ref"),
		command.Text("--format=FORMAT", &f.format, "print as for-each-ref does"),
		command.Flag("-i --ignore-case", &f.foldCase, "match patterns in any case"),
		command.Implied("--no-color", "there is no colour"),
		command.Implied("--no-column", "there are no columns"),
		command.Func("--color[=WHEN]", func(when string) error {
			if when != "never" && when != "auto" {
				return command.Usagef("--color=%s is not supported here", cmp.Or(when, "always"))
			}
			return nil
		}, "never or auto"))
}

// defaultToHead supplies the commit of an option that, as the last word, may go without one.
func defaultToHead(git *repo.Session) {
	optional := []string{"--contains", "--no-contains", "--merged", "--no-merged", "--points-at"}
	if len(git.Args) > 0 && slices.Contains(optional, git.Args[len(git.Args)-1]) {
		git.Args = append(slices.Clip(git.Args), refs.Head)
	}
}

func (f *filter) narrows() bool {
	return len(f.contains)+len(f.lacks)+len(f.merged)+len(f.unmerged)+len(f.pointsAt) > 0
}

// keep returns those of list that pass the filter and match a pattern, if there is any.
func (f *filter) keep(r *repo.Repo, list []refs.Ref, patterns []string) []refs.Ref {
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
			return glob.Compile(pattern, glob.Options{FoldCase: f.foldCase}).Match(refs.Short(ref.Name))
		}) {
			return true
		} else if !f.narrows() {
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
func (f *filter) arrange(r *repo.Repo, list []refs.Ref, setting string) (ordered []refs.Ref) {
	if f.sorting == nil {
		f.sorting = r.Config().All(setting)
	}
	if len(list) == 0 || f.sorting == nil && f.format == "" && !f.foldCase {
		return list
	}
	args := []string{"for-each-ref", "--format=" + cmp.Or(f.format, "%(refname)")}
	if f.foldCase {
		args = append(args, "--ignore-case")
	}
	for _, key := range f.sorting {
		args = append(args, "--sort="+key)
	}
	byName := map[string]refs.Ref{}
	for _, ref := range list {
		args, byName[ref.Name] = append(args, ref.Name), ref
	}
	output := r.Capture(args...)
	if f.format != "" {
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
