package stage

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// indexUpdate holds the options of update-index. Each applies to what follows it on the line.
type indexUpdate struct {
	*worktree.Transaction
	add, remove, forceRemove, replace, infoOnly  bool
	quiet, verbose, nul                          bool
	allowMissing, allowUnmerged, allowSubmodules bool
	keepSkipped, unresolve                       bool
	chmod                                        string
	// assume and skip, if either is set, change an entry's flags, and no file is read.
	assume, skip *bool
}

// updateLine collects the steps of a command line.
type updateLine struct {
	indexUpdate
	steps []func(tx *worktree.Transaction) error
	// fields is the start of a --cacheinfo that is given as three words.
	fields []string
}

// then adds a step, with the options that are in force so far.
func (l *updateLine) then(step func(u *indexUpdate) error) {
	options := l.indexUpdate
	l.steps = append(l.steps, func(tx *worktree.Transaction) error {
		options.Transaction = tx
		return step(&options)
	})
}

func (l *updateLine) options(fromInput *bool) []command.Option {
	step := func(spelling string, run func(u *indexUpdate) error, help string) command.Option {
		return command.Do(spelling, func() { l.then(run) }, help)
	}
	return []command.Option{
		command.Flag("--add", &l.add, "allow new files"),
		command.Flag("--remove", &l.remove, "drop files that are gone"),
		command.Flag("--force-remove", &l.forceRemove, "drop the files even if they exist"),
		command.Flag("--replace", &l.replace, "let a file take a directory's place, and the reverse"),
		command.Flag("--info-only", &l.infoOnly, "store no object"),
		step("--refresh", func(u *indexUpdate) error { return u.refresh(false) }, "name the files that differ"),
		step("--really-refresh", func(u *indexUpdate) error { return u.refresh(true) }, "even if assumed unchanged"),
		step("-g --again", (*indexUpdate).again, "stage again the files that are staged"),
		step("--index-info", (*indexUpdate).readEntries, "read entries from the input"),
		step("--clear-resolve-undo", (*indexUpdate).forgetResolved, "forget the conflicts that have been resolved"),
		command.Flag("--unresolve", &l.unresolve, "bring back the conflicts of the paths"),
		command.Flag("-q", &l.quiet, "let --refresh name none"),
		command.Flag("--ignore-missing", &l.allowMissing, "let it pass over files that are gone"),
		command.Flag("--unmerged", &l.allowUnmerged, "let it pass over conflicts"),
		command.Flag("--ignore-submodules", &l.allowSubmodules, "let it pass over submodules"),
		command.Flag("--ignore-skip-worktree-entries", &l.keepSkipped, "let --remove keep what is marked skip-worktree"),
		command.Flag("--verbose", &l.verbose, "say what is staged"),
		command.Func("--chmod=(+|-)x", func(value string) error {
			l.chmod = value
			if value != "+x" && value != "-x" {
				return command.Usagef(`option 'chmod' expects "+x" or "-x"`)
			}
			return nil
		}, "set the staged executable bit"),
		command.Func("--cacheinfo=MODE,OBJECT,PATH", func(value string) error {
			for _, field := range strings.SplitN(value, ",", 3) {
				l.addField(field)
			}
			return nil
		}, "stage an object"),
		command.Flag("--stdin", fromInput, "read the paths from the input"),
		command.Flag("-z", &l.nul, "the lines of the input end in NUL"),
		command.Set("--assume-unchanged", &l.assume, new(true), "stop checking the files"),
		command.Set("--no-assume-unchanged", &l.assume, new(false), "check them again"),
		command.Set("--skip-worktree", &l.skip, new(true), "leave the files alone"),
		command.Set("--no-skip-worktree", &l.skip, new(false), "use them again"),
	}
}

func (l *updateLine) addField(field string) {
	l.fields = append(l.fields, field)
	if fields := l.fields; len(fields) == 3 {
		l.fields = nil
		l.then(func(u *indexUpdate) error { return u.addObject(fields[0], fields[1], fields[2]) })
	}
}

func (l *updateLine) addOperand(word string) {
	if len(l.fields) > 0 {
		l.addField(word)
		return
	}
	l.then(func(u *indexUpdate) error { return u.update(word) })
}

var errCacheInfo = command.Usagef("option 'cacheinfo' expects <mode>,<sha1>,<path>")

func updateIndex(git *repo.Session) error {
	var line updateLine
	var fromInput bool
	git.ParseWith(command.Parser{Options: line.options(&fromInput), OnOperand: line.addOperand})
	if len(line.fields) > 0 {
		return errCacheInfo
	}
	if fromInput {
		for _, name := range git.Records("-", line.nul) {
			line.addOperand(repo.Unquote(name, line.nul))
		}
	}
	return worktree.Edit(git.Repo(), func(tx *worktree.Transaction) error {
		for _, step := range line.steps {
			if err := step(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

func parseEntry(mode, name, path string) (*index.Entry, bool) {
	bits, err := strconv.ParseUint(mode, 8, 32)
	id, ok := object.ParseID(name)
	return &index.Entry{Path: path, ID: id, Mode: object.Mode(bits)}, ok && err == nil
}

func (u *indexUpdate) addObject(mode, name, path string) error {
	entry, ok := parseEntry(mode, name, path)
	if !ok {
		return errCacheInfo
	}
	entry.Mode = entry.Mode.Canonical()
	problem := u.checkNew(path)
	if entry.ID.IsZero() {
		problem = "cache entry has null sha1: " + path
	}
	if !worktree.MayHold(path, entry.Mode) {
		problem = "Invalid path '" + path + "'"
	}
	if problem != "" {
		u.Notef("error: %s", problem)
		return fmt.Errorf("git update-index: --cacheinfo cannot add %s", path)
	}
	u.Staged.Add(entry)
	u.report("add", path)
	return nil
}

// checkNew returns why the options do not let a path into the index, or "".
func (u *indexUpdate) checkNew(path string) string {
	if u.Staged.Has(path) {
		return ""
	}
	if !u.add {
		return path + ": cannot add to the index - missing --add option?"
	}
	clashes := len(u.Staged.Below(path)) > 0
	for dir := index.Parent(path); dir != ""; dir = index.Parent(dir) {
		clashes = clashes || u.Staged.Find(dir) != nil
	}
	if clashes && !u.replace {
		return "'" + path + "' appears as both a file and as a directory"
	}
	return ""
}

// readEntries takes lines as ls-tree or ls-files --stage prints them. A mode of 0 removes a path.
func (u *indexUpdate) readEntries() error {
	var entries []*index.Entry
	for _, line := range u.Records("-", u.nul) {
		entry, ok := parseEntryLine(line, u.nul)
		switch {
		case !ok:
			return fmt.Errorf("malformed index info %s", line)
		case !worktree.MayHold(entry.Path, entry.Mode):
			u.Notef("Ignoring path %s", entry.Path)
		default:
			entries = append(entries, entry)
		}
	}
	u.Staged.Put(entries)
	return nil
}

func parseEntryLine(line string, nul bool) (*index.Entry, bool) {
	head, path, _ := strings.Cut(line, "\t")
	fields, stage := strings.Split(head, " "), index.Merged
	if last := fields[len(fields)-1]; len(last) == 1 && last >= "0" && last <= "3" {
		fields, stage = fields[:len(fields)-1], int(last[0]-'0')
	}
	if len(fields) < 2 || path == "" {
		return nil, false
	}
	entry, ok := parseEntry(fields[0], fields[len(fields)-1], repo.Unquote(path, nul))
	entry.Stage = stage
	if entry.Mode != 0 {
		entry.Mode = entry.Mode.Canonical()
	}
	return entry, ok
}

func (u *indexUpdate) refresh(really bool) error {
	for _, entry := range u.Staged.Entries {
		if really && entry.AssumeUnchanged {
			_, changed := u.Compare(index.NewEntry(entry.Version()))
			entry.AssumeUnchanged = !changed
		}
	}
	for _, name := range u.Outdated(nil) {
		switch entry := u.Staged.Find(name); {
		case entry == nil && !u.allowUnmerged:
			u.Stdout.Line(name + ": needs merge")
			u.Status = 1
		case entry == nil, u.quiet, u.allowMissing && u.Mode(name) == 0:
		case entry.Mode != object.ModeSubmodule || !u.allowSubmodules:
			u.Stdout.Line(name + ": needs update")
			u.Status = 1
		}
	}
	return nil
}

func (u *indexUpdate) again() error {
	for path, row := range worktree.Align(u.StagedFiles(), u.Files(u.HeadTree())) {
		if row[0] != row[1] && !row[0].ID.IsZero() && strings.HasPrefix(path, u.Prefix) {
			if err := u.update(u.Relative(path)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *indexUpdate) forgetResolved() error {
	u.Staged.Resolved = nil
	return nil
}

func (u *indexUpdate) report(verb, path string) {
	if u.verbose {
		u.Stdout.Printf("%s '%s'\n", verb, path)
	}
}

func (u *indexUpdate) update(word string) error {
	name := u.TreePath(word)
	switch entry := u.Staged.Find(name); {
	case strings.HasSuffix(word, "/") || !worktree.MayHold(name, u.Mode(name)):
		u.Notef("Ignoring path %s", word)
		return nil
	case u.unresolve:
		u.Staged.Unresolve(name)
	case cmp.Or(u.assume, u.skip) != nil && entry == nil:
		return fmt.Errorf("Unable to mark file %s", name)
	case u.assume != nil:
		entry.AssumeUnchanged = *u.assume
	case u.skip != nil:
		entry.SkipWorktree = *u.skip
	case u.keepSkipped && !u.forceRemove && entry != nil && entry.SkipWorktree:
	case u.forceRemove, u.remove && (u.Mode(name) == 0 || entry != nil && entry.SkipWorktree):
		u.Staged.Remove(name)
		u.report("remove", name)
	case entry == nil || !entry.SkipWorktree:
		if problem := u.checkFile(name); problem != "" {
			u.Notef("error: %s", problem)
			return fmt.Errorf("Unable to process path %s", name)
		}
		u.stageFile(name)
	}
	if u.chmod == "" {
		return nil
	}
	if entry := u.Staged.Find(name); entry == nil || !setExecutable(entry, u.chmod) {
		return fmt.Errorf("git update-index: cannot chmod %s '%s'", u.chmod, name)
	}
	u.report("chmod "+u.chmod, name)
	return nil
}

// checkFile returns why a working file cannot be staged, or "".
func (u *indexUpdate) checkFile(name string) string {
	switch {
	case u.Mode(name) != 0:
		return u.checkNew(name)
	case u.IsDir(name) && !u.Staged.Has(name):
		return name + ": is a directory - add files inside instead"
	}
	return name + ": does not exist and --remove not passed"
}

func (u *indexUpdate) stageFile(name string) {
	if u.infoOnly {
		u.Staged.Add(&index.Entry{Path: name, Mode: u.Mode(name), ID: u.Hash(name)})
	} else {
		u.Stage([]string{name})
	}
	u.report("add", name)
}
