package apply

import (
	"bytes"
	"fmt"
	"path"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/patch"
	"github.com/computerfs/computerfs/sqlfs"
)

// result is what a path will hold. With no mode, it will be gone.
type result struct {
	mode    object.Mode
	content []byte
	isNew   bool
	// stages is set if a merge left conflicts.
	stages []*index.Entry
	// rejected holds, for each hunk of file, whether it did not fit.
	file     *patch.File
	rejected []bool
}

// prepare works out every result, and reports each patch that does not apply.
func (a *applier) prepare(files []*patch.File) (failed error) {
	leaving := map[string]bool{}
	for _, file := range files {
		leaving[file.Old.Name] = leaving[file.Old.Name] || file.New.Absent || file.IsRename
	}
	for _, file := range files {
		if a.verbose {
			a.tell("Checking patch %s...", displayName(file))
		}
		if err := a.prepareFile(file, leaving); err != nil {
			a.tell("error: %w", err)
			failed = command.Exit(1)
		}
	}
	if err := a.refuseFaults(); err != nil {
		a.Notef("error: %w", err)
		return command.Exit(repo.StatusFatal)
	}
	return failed
}

func displayName(file *patch.File) string {
	if file.Old.Name != file.New.Name {
		return file.Old.Name + " => " + file.New.Name
	}
	return file.New.Name
}

func (a *applier) record(path string, r *result) {
	if a.results[path] == nil {
		a.order = append(a.order, path)
	}
	a.results[path] = r
}

// onDisk returns a working file. One that is absent has no mode.
func (a *applier) onDisk(path string) *result {
	if a.files != nil {
		if mode := a.files.Mode(path); mode != 0 && mode != object.ModeSubmodule {
			return &result{mode: mode, content: a.files.Read(path)}
		}
		return &result{}
	}
	attr, err := a.FS.Lstat(path)
	if err != nil || attr.Mode.IsDir() {
		return &result{}
	}
	if attr.Mode.IsSymlink() {
		return &result{mode: object.ModeSymlink, content: []byte(fatal.Must(a.FS.Readlink(path)))}
	}
	return &result{mode: object.Mode(attr.Mode).Canonical(), content: fatal.Must(a.FS.ReadFile(path))}
}

// source returns the file that a patch starts from.
func (a *applier) source(file *patch.File) (*result, error) {
	path := file.Old.Name
	if earlier := a.results[path]; earlier != nil && !file.IsRename && !file.IsCopy {
		if earlier.mode == 0 {
			return nil, fmt.Errorf("path %s has been renamed/deleted", path)
		}
		return earlier, nil
	}
	if !a.index && object.Mode(file.Old.Mode) == object.ModeSubmodule {
		// Only the index could say which commit it is at.
		return &result{mode: object.ModeSubmodule, content: bytes.Join(oldLines(file), nil)}, nil
	}
	if !a.index {
		if found := a.onDisk(path); found.mode != 0 {
			return found, nil
		}
		return nil, fmt.Errorf("%s: No such file or directory", path)
	}
	entry := a.files.Staged.Find(path)
	if entry == nil {
		return nil, fmt.Errorf("%s: does not exist in index", path)
	}
	if change, differs := a.files.Compare(entry); !a.cached && differs && change.Mode != 0 &&
		entry.Mode != object.ModeSubmodule {
		return nil, fmt.Errorf("%s: does not match index", path)
	}
	return &result{mode: entry.Mode, content: a.differ.Content(changes.Version{Mode: entry.Mode, ID: entry.ID})}, nil
}

func oldLines(file *patch.File) (lines [][]byte) {
	for _, hunk := range file.Hunks {
		lines = append(lines, hunk.Before()...)
	}
	return lines
}

// submoduleCommit reads the line that stands for a submodule in a patch.
func submoduleCommit(content []byte) object.ID {
	digits, _ := bytes.CutPrefix(content, []byte("Subproject commit "))
	id, _ := object.ParseID(string(digits[:min(len(digits), object.HexSize)]))
	return id
}

// store returns the object that an index is to name.
func (r *result) store(in *repo.Repo) object.ID {
	if r.mode == object.ModeSubmodule {
		return submoduleCommit(r.content)
	}
	return in.Objects.Write(object.TypeBlob, r.content)
}

// checkFree refuses to make a file where something is, or is in the way, that the patch keeps.
func (a *applier) checkFree(file *patch.File, leaving map[string]bool) error {
	name := file.New.Name
	if a.index && a.files.Staged.Has(name) && !leaving[name] {
		if entry := a.files.Staged.Find(name); !a.cached || entry == nil || !entry.IntentToAdd {
			return fmt.Errorf("%s: already exists in index", name)
		}
	}
	if a.cached {
		return a.checkAbove(name, leaving)
	}
	occupied := !leaving[name] && a.onDisk(name).mode != 0
	if a.files != nil && a.files.IsDir(name) && object.Mode(file.New.Mode) != object.ModeSubmodule {
		others := a.files.Others(worktree.Search{Pathspec: pathspec.Literal(name), NoStandardRules: true})
		occupied = len(others.Untracked) > 0 ||
			slices.ContainsFunc(a.files.Staged.Below(name), func(entry *index.Entry) bool { return !leaving[entry.Path] })
	}
	if occupied {
		return fmt.Errorf("%s: already exists in working directory", name)
	}
	return a.checkAbove(name, leaving)
}

// checkAbove refuses a path of which a file or a link is, or will be, a directory.
func (a *applier) checkAbove(name string, leaving map[string]bool) error {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		obstacle := a.results[dir]
		switch {
		case obstacle != nil || leaving[dir]:
		case !a.cached:
			obstacle = a.onDisk(dir)
		case a.files.Staged.Find(dir) != nil:
			obstacle = &result{mode: a.files.Staged.Find(dir).Mode}
		}
		if obstacle != nil && obstacle.mode == object.ModeSymlink {
			return fmt.Errorf("affected file '%s' is beyond a symbolic link", name)
		}
		if obstacle != nil && obstacle.mode != 0 {
			return fmt.Errorf("unable to write file '%s': Not a directory", name)
		}
	}
	return nil
}

func (a *applier) prepareFile(file *patch.File, leaving map[string]bool) error {
	before, err := a.source(file)
	if file.Old.Absent || err != nil && !file.Git && len(file.Hunks) == 1 && file.Hunks[0].OldCount == 0 {
		before, err, file.Old.Absent = &result{mode: object.ModeFile}, nil, true
	}
	after := &result{file: file, isNew: file.Old.Absent || file.Old.Name != file.New.Name}
	if file.Old.Absent && a.threeWay && a.files.Staged.Has(file.New.Name) && !leaving[file.New.Name] {
		// Both sides added it, so the two are merged.
		if before, err = a.source(file); err == nil {
			before = &result{mode: before.mode, content: before.content, isNew: true}
		}
	} else if err == nil && after.isNew {
		err = a.checkFree(file, leaving)
	}
	if err != nil {
		return err
	}
	after.mode = before.mode
	if file.New.Mode != 0 && file.New.Mode != file.Old.Mode {
		after.mode = object.Mode(file.New.Mode).Canonical()
	}
	if !a.merge(file, before, after) {
		if after.content, after.rejected, err = a.patchContent(file, before.content); err != nil {
			a.tell("error: %w", err)
			return fmt.Errorf("%s: patch does not apply", file.Old.Name)
		}
	}
	if file.New.Absent && len(after.content) > 0 {
		a.tell("error: removal patch leaves file contents")
		return fmt.Errorf("%s: patch does not apply", file.Old.Name)
	}
	if file.New.Absent {
		after.mode = 0
	}
	if after.mode == object.ModeSubmodule && submoduleCommit(after.content).IsZero() {
		return fmt.Errorf("corrupt patch for submodule %s", file.New.Name)
	}
	if earlier := a.results[file.Old.Name]; file.IsRename && (earlier == nil || !earlier.isNew) {
		a.record(file.Old.Name, &result{})
	}
	a.record(file.New.Name, after)
	return nil
}

// merge is --3way: it patches the blob that the patch was made from, and merges that.
func (a *applier) merge(file *patch.File, before, after *result) bool {
	if !a.threeWay || file.New.Absent || len(file.Hunks) == 0 && !file.IsBinary || !before.mode.IsFile() ||
		file.Old.Absent && !before.isNew {
		return false
	}
	objects := a.repo.Objects
	id, err := revision.As(a.repo, file.Old.ID, object.TypeBlob)
	if file.Old.Absent {
		id = objects.Write(object.TypeBlob, nil)
	} else if file.Old.ID == "" || err != nil {
		a.tell("error: repository lacks the necessary blob to perform 3-way merge.\nFalling back to direct application...")
		return false
	}
	theirs, _, err := a.patchContent(file, objects.Blob(id))
	if err != nil {
		return false
	}
	ids := [3]object.ID{id, objects.Write(object.TypeBlob, before.content), objects.Write(object.TypeBlob, theirs)}
	labels := merge.Labels{Ours: "ours", Base: "base", Theirs: "theirs"}
	merged, clean := merge.Texts(a.files, file.New.Name, ids, merge.Options{Labels: labels})
	after.content = objects.Blob(merged)
	if clean {
		a.tell("Applied patch to '%s' cleanly.", file.New.Name)
		return true
	}
	a.tell("Applied patch to '%s' with conflicts.", file.New.Name)
	for i, id := range ids {
		if i > 0 || !file.Old.Absent {
			stage := &index.Entry{Path: file.New.Name, ID: id, Mode: after.mode, Stage: index.Base + i}
			after.stages = append(after.stages, stage)
		}
	}
	return true
}

func (a *applier) write(tx *worktree.Transaction) {
	for _, path := range a.order {
		if a.results[path].mode == 0 && a.index {
			tx.Staged.Remove(path)
		}
		if a.results[path].mode == 0 && !a.cached {
			tx.Remove(path)
		}
	}
	var staged []*index.Entry
	for _, path := range a.order {
		r := a.results[path]
		if r.mode == object.ModeSubmodule && !a.cached {
			tx.Checkout(&index.Entry{Path: path, Mode: r.mode, ID: r.store(tx.Repo)})
		} else if r.mode != 0 && !a.cached {
			tx.WriteFile(path, r.mode, r.content)
		}
		switch {
		case r.mode == 0:
		case r.stages != nil:
			staged, a.unclean = append(staged, r.stages...), true
			a.tell("U %s", path)
		case a.index:
			staged = append(staged, &index.Entry{Path: path, Mode: r.mode, ID: r.store(tx.Repo)})
		case a.intentToAdd && r.isNew:
			empty := tx.Objects.Write(object.TypeBlob, nil)
			staged = append(staged, &index.Entry{Path: path, Mode: r.mode, ID: empty, IntentToAdd: true})
		}
		if rejects := a.conclude(r); rejects != nil {
			tx.WriteFile(path+".rej", object.ModeFile, rejects)
		}
	}
	tx.Staged.Add(staged...)
}

// writeOutside writes plain files, where there is no repository.
func (a *applier) writeOutside() {
	for _, name := range a.order {
		r := a.results[name]
		if r.mode == object.ModeSubmodule {
			fatal.Check(a.FS.MkdirAll(name, 0o777))
		} else if r.mode != 0 {
			fatal.Check(a.FS.MkdirAll(path.Dir(name), 0o777))
			draft := name + ".apply~"
			if r.mode == object.ModeSymlink {
				fatal.Check(a.FS.Symlink(string(r.content), draft))
			} else {
				fatal.Check(a.FS.WriteFile(draft, r.content, sqlfs.Mode(r.mode).Perm()|0o022))
			}
			fatal.Check(a.FS.Rename(draft, name))
		}
		if rejects := a.conclude(r); rejects != nil {
			fatal.Check(a.FS.WriteFile(name+".rej", rejects, 0o666))
		}
	}
	for _, name := range a.order {
		if a.results[name].mode == 0 {
			fatal.Check(a.FS.Unlink(name))
		}
	}
}

// conclude reports on a file, and returns its rejects, if it has any.
func (a *applier) conclude(r *result) (rejects []byte) {
	count := len(slices.DeleteFunc(slices.Clone(r.rejected), func(rejected bool) bool { return !rejected }))
	if count == 0 {
		if a.verbose && r.file != nil {
			a.tell("Applied patch %s cleanly.", displayName(r.file))
		}
		return nil
	}
	a.unclean = true
	a.tell("Applying patch %s with %s...", displayName(r.file), repo.Plural(count, "reject"))
	rejects = fmt.Appendf(nil, "diff a/%[1]s b/%[1]s\t(rejected hunks)\n", r.file.New.Name)
	for i, hunk := range r.file.Hunks {
		if r.rejected[i] {
			a.tell("Rejected hunk #%d.", i+1)
			rejects = hunk.AppendUnified(rejects)
		} else {
			a.tell("Hunk #%d applied cleanly.", i+1)
		}
	}
	return rejects
}
