package stage

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/submodule"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/ignore"
)

type fileLister struct {
	*worktree.Tree
	cached, stages, unmerged, modified, deleted, others, ignored bool
	nul, fullName, deduplicate, tags, flags, endings             bool
	resolved, recursive, hasPatterns, killed                     bool
	abbrev                                                       int
	format                                                       string
	listed                                                       []string
}

func (l *fileLister) options(git *repo.Session, search *worktree.Search, mustMatch *bool) []command.Option {
	return []command.Option{
		command.Flag("-c --cached", &l.cached, "list tracked files"),
		command.Flag("-s --stage", &l.stages, "show each entry's mode, object and stage"),
		command.Flag("-u --unmerged", &l.unmerged, "list only entries in conflict"),
		command.Flag("-m --modified", &l.modified, "list files that differ from the index"),
		command.Flag("-d --deleted", &l.deleted, "list files that are gone"),
		command.Flag("-o --others", &l.others, "list untracked files"),
		command.Flag("-k --killed", &l.killed, "list untracked files that are in the way of tracked ones"),
		command.Flag("-i --ignored", &l.ignored, "list only ignored files"),
		command.Set("--exclude-standard", &search.NoStandardRules, false, "use the usual ignore files"),
		command.Func("-x --exclude=PATTERN", func(pattern string) error {
			l.hasPatterns = true
			search.Rules.Add(ignore.NewRule(pattern, false))
			return nil
		}, "also ignore what matches PATTERN"),
		command.Func("-X --exclude-from=FILE", func(name string) error {
			l.hasPatterns = true
			text, err := git.ReadInput(name)
			search.WeakRules = search.WeakRules.Push("", ignore.Parse(text, name))
			return err
		}, "also ignore what FILE's patterns match"),
		command.Text("--exclude-per-directory=NAME", &search.RulesFile, "read patterns from each file of this name"),
		command.Flag("--directory", &search.Collapse, "name an untracked directory, not its files"),
		command.Set("--no-empty-directory", &search.EmptyDirs, false, "leave out empty directories"),
		command.Flag("--error-unmatch", mustMatch, "fail if a pathspec matches nothing"),
		command.Flag("--full-name", &l.fullName, "print paths from the top"),
		command.Flag("--deduplicate", &l.deduplicate, "print each path once"),
		command.Flag("-z", &l.nul, "end each line with NUL"),
		command.Flag("-t", &l.tags, "start each line with a letter for its kind"),
		command.Flag("-v", &l.flags, "as -t, in lower case for assume-unchanged"),
		command.Flag("--eol", &l.endings, "show line endings"),
		command.Text("--format=FORMAT", &l.format, "print %(objectmode), %(objectname), %(stage) or %(path)"),
		command.Flag("--resolve-undo", &l.resolved, "list the conflicts that have been resolved"),
		command.Flag("--recurse-submodules", &l.recursive, "list the files of submodules in their place"),
		repo.AbbrevOption(&l.abbrev),
	}
}

func listFiles(git *repo.Session) error {
	var mustMatch bool
	l := fileLister{abbrev: object.HexSize}
	search := worktree.Search{NoStandardRules: true, EmptyDirs: true, Rules: &ignore.Rules{}}
	words := git.Parse(l.options(git, &search, &mustMatch)...)
	l.Tree = worktree.Open(git.Repo())
	l.stages = l.stages || l.unmerged
	if err := l.checkOptions(search, mustMatch); err != nil {
		return err
	}
	l.cached = l.cached || l.stages || !l.modified && !l.deleted && !l.others && !l.resolved && !l.killed
	search.Pathspec, search.Ignored = l.PathspecHere(words), l.ignored
	if l.others {
		found := l.Others(search)
		if l.ignored {
			found.Untracked = found.Ignored
		}
		for _, name := range found.Untracked {
			l.print('?', &index.Entry{Path: name})
		}
	}
	if l.killed {
		l.printKilled(search)
	}
	entries := l.Staged.Entries
	if l.recursive {
		entries = submodule.Entries(l.Tree)
	}
	for _, entry := range entries {
		if search.Pathspec.Match(entry.Path) && (!l.ignored || l.Ignores(search, entry.Path)) {
			l.printTracked(entry)
		}
	}
	if l.resolved {
		l.printResolved(search.Pathspec)
	}
	if mustMatch && len(words) > 0 && git.RequireKnown(search.Pathspec, l.listed) != nil {
		git.Notef("Did you forget to 'git add'?")
		return command.Exit(1)
	}
	return nil
}

func (l *fileLister) checkOptions(search worktree.Search, mustMatch bool) error {
	switch {
	case l.ignored && !l.others && !l.cached:
		return errors.New("ls-files -i must be used with either -o or -c")
	case l.ignored && search.NoStandardRules && !l.hasPatterns && search.RulesFile == "":
		return errors.New("ls-files --ignored needs some exclude pattern")
	case l.format != "" && (l.stages || l.others || l.killed || l.tags || l.resolved || l.deduplicate || l.endings):
		return command.Usagef("--format cannot be used with -s, -o, -k, -t, --resolve-undo, --deduplicate, --eol")
	case l.recursive && (l.others || l.killed || l.modified || l.deleted || l.unmerged || l.resolved || l.endings):
		return errors.New("ls-files --recurse-submodules unsupported mode")
	case l.recursive && mustMatch:
		return errors.New("ls-files --recurse-submodules does not support --error-unmatch")
	case l.others || l.killed || l.modified || l.deleted:
		l.WorkRepo()
	}
	return nil
}

func (l *fileLister) printKilled(search worktree.Search) {
	isFile := func(entry *index.Entry) bool { return entry.Mode != object.ModeSubmodule }
	paths := slices.DeleteFunc(l.Staged.Paths(), func(name string) bool { return !isFile(l.Staged.Stages(name)[0]) })
	for _, name := range slices.Compact(slices.Sorted(slices.Values(l.InTheWay(paths)))) {
		if search.Pathspec.Match(name) && !l.Ignores(search, strings.TrimSuffix(name, "/")) {
			l.print('K', &index.Entry{Path: name})
		}
	}
}

func (l *fileLister) printResolved(spec pathspec.Set) {
	l.stages = true
	for _, name := range slices.Sorted(maps.Keys(l.Staged.Resolved)) {
		for _, entry := range l.Staged.Resolved[name].Entries() {
			if spec.Match(name) {
				l.print('U', entry)
			}
		}
	}
}

func (l *fileLister) printTracked(entry *index.Entry) {
	switch {
	case !l.cached:
	case entry.Stage != index.Merged:
		l.print('M', entry)
	case l.unmerged:
	case entry.SkipWorktree:
		l.print('S', entry)
	default:
		l.print('H', entry)
	}
	if !l.deleted && !l.modified {
		return
	}
	change, changed := l.Compare(entry)
	if changed && l.deleted && change.Mode == 0 {
		l.print('R', entry)
	}
	if changed && l.modified {
		l.print('C', entry)
	}
}

func (l *fileLister) print(tag byte, entry *index.Entry) {
	if l.deduplicate && !l.stages && !l.tags && !l.flags && len(l.listed) > 0 && l.listed[len(l.listed)-1] == entry.Path {
		return
	}
	name := entry.Path
	l.listed = append(l.listed, name)
	if !l.fullName {
		name = l.Relative(name)
	}
	if l.format != "" {
		end := "\x00"
		if !l.nul {
			name, end = l.Quote(name), "\n"
		}
		l.Stdout.Text(repo.FillFormat(l.format, map[string]string{
			"objectmode": entry.Mode.String(), "objectname": l.AbbrevTo(entry.ID, l.abbrev),
			"stage": strconv.Itoa(entry.Stage), "path": name,
		}) + end)
		return
	}
	if l.flags && entry.AssumeUnchanged {
		tag |= 'a' - 'A'
	}
	if l.tags || l.flags {
		l.Stdout.Printf("%c ", tag)
	}
	if l.stages && entry.Mode != 0 {
		l.Stdout.Printf("%s %s %d\t", entry.Mode, l.AbbrevTo(entry.ID, l.abbrev), entry.Stage)
	}
	if l.endings {
		l.Stdout.Text(l.DescribeEndings(entry))
	}
	l.PrintPath(name, l.nul)
}
