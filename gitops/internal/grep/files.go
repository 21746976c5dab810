package grep

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/ignore"
)

func (s *searcher) wants(paths pathspec.Set, path string) bool {
	if s.quiet && s.found || !paths.Match(path) {
		return false
	}
	if s.maxDepth < 0 || len(paths) == 0 {
		return s.maxDepth < 0 || strings.Count(path, "/") <= s.maxDepth
	}
	// Depth counts from each path that is named. A wildcard has no limit.
	return slices.ContainsFunc(paths, func(pattern *pathspec.Pattern) bool {
		below := strings.TrimPrefix(strings.TrimPrefix(path, pattern.Path), "/")
		return !pattern.Exclude && pattern.Match(path) && (pattern.HasWildcard() || strings.Count(below, "/") <= s.maxDepth)
	})
}

func (s *searcher) searchTip(tip revwalk.Tip, paths pathspec.Set) {
	if tree, ok := s.Objects.Peel(tip.ID, object.TypeTree); ok {
		s.searchTree(s.Repo, tip.Name, "", tree, paths)
		return
	}
	_, path, _ := strings.Cut(tip.Name, ":")
	s.search(tip.Name, path, s.Objects.Blob(tip.ID))
}

// searchTree searches a tree of r, which is a submodule at dir unless that is "".
func (s *searcher) searchTree(r *repo.Repo, name, dir string, tree object.ID, paths pathspec.Set) {
	r.Objects.Walk(tree, func(entry object.Entry) bool {
		path := dir + entry.Name
		if entry.Mode.IsFile() && s.wants(paths, path) {
			s.search(name+":"+s.label(path), path, r.Objects.Blob(entry.ID))
		}
		if inner := s.submodule(path, entry.Mode, paths); inner != nil {
			s.searchTree(inner, name, path+"/", inner.Objects.TreeOf(entry.ID), paths)
		}
		return entry.Mode == object.ModeTree && paths.MayContain(path)
	})
}

// submodule opens an entry if it is a submodule that is checked out, and is to be searched.
func (s *searcher) submodule(path string, mode object.Mode, paths pathspec.Set) *repo.Repo {
	if !s.recurses || mode != object.ModeSubmodule || !paths.MayContain(path) || !s.Exists(s.FullPath(path+"/.git")) {
		return nil
	}
	return fatal.Must(s.OpenRepo(s.FullPath(path)))
}

// searchTracked is searchTree for the index, or the files that it lists.
func (s *searcher) searchTracked(r *repo.Repo, dir string, paths pathspec.Set) {
	files := worktree.Open(r)
	if dir == "" {
		s.differ.Files = files
	}
	list := files.StagedFiles()
	if s.untracked {
		search := worktree.Search{Pathspec: paths, NoStandardRules: !*cmp.Or(s.excludeStandard, new(true))}
		for _, path := range files.Others(search).Untracked {
			list = append(list, object.Entry{Name: path, Mode: object.ModeFile})
		}
		slices.SortFunc(list, object.CompareEntries)
	}
	for _, file := range list {
		path := dir + file.Name
		if inner := s.submodule(path, file.Mode, paths); inner != nil {
			s.searchTracked(inner, path+"/", paths)
		}
		if !file.Mode.IsFile() || !s.wants(paths, path) {
			continue
		}
		entry := files.Staged.FindStage(file.Name, index.Merged)
		switch stored := s.cached || entry != nil && entry.AssumeUnchanged; {
		case stored && (entry == nil || entry.IntentToAdd):
		case stored:
			s.search(s.label(path), path, r.Objects.Blob(file.ID))
		case files.Mode(file.Name).IsFile():
			s.search(s.label(path), path, fatal.Must(s.FS.ReadFile(s.FullPath(path))))
		}
	}
}

// searchDirectory is --no-index. rules holds the ignore files above, when there is no repository to ask.
func (s *searcher) searchDirectory(dir string, rules *ignore.Stack, paths pathspec.Set) {
	excludes := *cmp.Or(s.excludeStandard, new(false))
	isIgnored := func(path string, isDir bool) bool {
		rule := rules.Match(path, isDir)
		if s.GitDir != "" {
			rule = s.differ.Files.IgnoreRule(path, isDir)
		}
		return rule != nil && !rule.Negated
	}
	if excludes && s.GitDir == "" {
		text, _ := lockfile.Read(s.FS, s.FullPath(dir+".gitignore"))
		rules = rules.Push(strings.TrimSuffix(dir, "/"), ignore.Parse(text, dir+".gitignore"))
	}
	var entries []object.Entry
	for _, entry := range fatal.Must(s.FS.ReadDir(s.FullPath(cmp.Or(dir, ".")))) {
		switch {
		case entry.Name == ".git":
		case entry.Mode.IsDir():
			entries = append(entries, object.Entry{Name: dir + entry.Name, Mode: object.ModeTree})
		case entry.Mode.IsRegular():
			entries = append(entries, object.Entry{Name: dir + entry.Name, Mode: object.ModeFile})
		}
	}
	slices.SortFunc(entries, object.CompareEntries)
	for _, entry := range entries {
		switch isDir := entry.Mode == object.ModeTree; {
		case excludes && isIgnored(entry.Name, isDir):
		case isDir && paths.MayContain(entry.Name):
			s.searchDirectory(entry.Name+"/", rules, paths)
		case !isDir && s.wants(paths, entry.Name):
			s.search(s.label(entry.Name), entry.Name, fatal.Must(s.FS.ReadFile(s.FullPath(entry.Name))))
		}
	}
}

func (s *searcher) label(path string) string {
	if !s.fullNames {
		path = s.Relative(path)
	}
	if s.nul {
		return path
	}
	return s.Quote(path)
}
