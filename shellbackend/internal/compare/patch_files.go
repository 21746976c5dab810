package compare

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/patch"
	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/draft"
	"github.com/computerfs/computerfs/sqlfs"
)

func (p *patcher) strippedName(name string) string {
	if name == "" || name == patch.NoFile {
		return ""
	}
	if p.strip < 0 {
		return path.Base(name)
	}
	name, _ = patch.Strip(name, p.strip)
	return name
}

// safeName is strippedName, but refuses a name that leads out of the directory.
func (j *patchJob) safeName(name string) string {
	name = j.strippedName(name)
	if strings.HasPrefix(name, "/") || slices.Contains(strings.Split(name, "/"), "..") || j.leavesByLink(name) {
		j.say("Ignoring potentially dangerous file name %s\n", wording.QuoteIfNeeded(name))
		return ""
	}
	return name
}

func (p *patcher) leavesByLink(name string) bool {
	dir, err := p.fs.RealPath(path.Dir(name), sqlfs.MissingAny)
	if err != nil {
		return false
	}
	here, err := p.fs.Getwd()
	return err == nil && !pathname.IsWithin(dir, here)
}

func (p *patcher) isThere(name string) bool {
	_, err := p.fs.Lstat(name)
	return err == nil
}

// chooseNames picks the file to patch: the shortest of the names that exist, or a new one.
func (j *patchJob) chooseNames() bool {
	if j.target != "" {
		j.from, j.to = j.target, j.target
		return true
	}
	old := j.safeName(j.file.Old.Name)
	new := old
	if j.strippedName(j.file.New.Name) != j.strippedName(j.file.Old.Name) {
		new = j.safeName(j.file.New.Name)
	}
	if j.file.IsRename || j.file.IsCopy {
		j.from, j.to = old, new
		return new != "" && j.isThere(old)
	}
	names := slices.DeleteFunc([]string{old, new}, func(name string) bool { return name == "" })
	if len(names) == 0 {
		if index := j.safeName(j.file.IndexName); index != "" {
			names = []string{index}
		}
	}
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), len(path.Base(a))-len(path.Base(b)), len(a)-len(b))
	})
	best := slices.IndexFunc(names, j.isThere)
	startsEmpty := len(j.file.Hunks) > 0 && j.file.Hunks[0].OldStart == 0
	if best < 0 && (len(names) == 0 || !j.file.Old.Absent && !j.file.New.Absent && !startsEmpty) {
		return false
	}
	j.from = names[max(best, 0)]
	j.to = j.from
	return true
}

func (j *patchJob) reportMissing() {
	if !j.quiet {
		j.say("can't find file to patch at input line %d\n", j.file.Line)
		if j.file.Format != patch.Normal && j.strip < 0 {
			j.say("Perhaps you should have used the -p or --strip option?\n")
		} else if j.file.Format != patch.Normal {
			j.say("Perhaps you used the wrong -p or --strip option?\n")
		}
	}
	j.showPreamble()
	if j.force || j.batch {
		j.say("No file to patch.  Skipping patch.\n")
	} else {
		j.say("File to patch: \nSkip this patch? [y] \n")
		if !j.quiet {
			j.say("Skipping patch.\n")
		}
	}
}

func (j *patchJob) save(text []byte) error {
	removes := j.file.New.Absent || j.removeEmpty && len(text) == 0
	if removes && len(text) > 0 {
		j.say("Not deleting file %s as content differs from patch\n", wording.QuoteIfNeeded(j.to))
		j.env.Status, removes = statusDifferent, false
	}
	switch {
	case j.dryRun:
		return nil
	case j.output == "-":
		j.env.Stdout.Bytes(text)
		return nil
	case j.output != "":
		return j.accumulate(j.output, text)
	}
	if (j.backUp || j.backUpMismatch && (j.mismatched || len(j.rejects) > 0)) && !j.written[j.from] {
		if err := j.replace(j.backupName(), j.original, j.mode); err != nil {
			return err
		}
	}
	j.written[j.from] = true
	if removes {
		return j.remove(j.from)
	}
	if len(j.rejects) > 0 && len(j.rejects) == len(j.file.Hunks) && j.from == j.to {
		return nil
	}
	mode := j.mode
	if j.file.New.Mode != j.file.Old.Mode && j.file.New.Mode != 0 {
		mode = sqlfs.Mode(j.file.New.Mode)
	}
	if err := j.replace(j.to, text, mode); err != nil || !j.file.IsRename || j.from == j.to {
		return err
	}
	return j.remove(j.from)
}

func (j *patchJob) backupName() string {
	dir, base := path.Split(j.from)
	if j.backupPrefix+j.backupBasePrefix+j.backupSuffix != "" {
		return j.backupPrefix + dir + j.backupBasePrefix + base + j.backupSuffix
	}
	numbered := func(number int) string { return j.from + ".~" + strconv.Itoa(number) + "~" }
	next := 1
	for j.isThere(numbered(next)) {
		next++
	}
	method := cmp.Or(j.backupMethod, j.env.Getenv("PATCH_VERSION_CONTROL"), j.env.Getenv("VERSION_CONTROL"))
	if method == "numbered" || method == "t" || next > 1 && method != "simple" && method != "never" {
		return numbered(next)
	}
	return j.from + cmp.Or(j.env.Getenv("SIMPLE_BACKUP_SUFFIX"), ".orig")
}

// replace puts a whole new file in place, so that a failure leaves the old one. A zero mode is
// that of any new file.
func (p *patcher) replace(name string, text []byte, mode sqlfs.Mode) (err error) {
	defer func() {
		if err != nil {
			err = command.Errorf("Can't create file %s : %w", wording.QuoteIfNeeded(name), err)
		}
	}()
	if err := p.fs.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if mode.IsSymlink() {
		_ = p.fs.Unlink(name) // if it stays, Symlink says so
		return p.fs.Symlink(string(text), name)
	}
	file, err := draft.Create(p.fs, name, 0o666)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(text); err != nil {
		return err
	}
	var change sqlfs.AttrChange
	if mode != 0 {
		change.Perm = new(mode.Perm())
	}
	return file.Keep(change)
}

// remove deletes a file, and the directories that this leaves empty.
func (p *patcher) remove(name string) error {
	p.sayVerbose("Removing file %s\n", wording.QuoteIfNeeded(name))
	if err := p.fs.Unlink(name); err != nil && sqlfs.Errno(err) != syscall.ENOENT {
		return command.Errorf("Can't remove file %s : %w", wording.QuoteIfNeeded(name), err)
	}
	for dir := path.Dir(name); dir != "." && dir != "/" && p.fs.Rmdir(dir) == nil; {
		dir = path.Dir(dir)
	}
	return nil
}

// accumulate writes to a file that several patches may share: the first replaces it.
func (p *patcher) accumulate(name string, text []byte) error {
	flag := syscall.O_WRONLY | syscall.O_CREAT | syscall.O_TRUNC
	if p.written[name] {
		flag = syscall.O_WRONLY | syscall.O_CREAT | syscall.O_APPEND
	}
	p.written[name] = true
	file, err := p.fs.OpenFile(name, flag, 0o666)
	if err == nil {
		_, err = file.Write(text)
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return command.Errorf("Can't create file %s : %w", wording.QuoteIfNeeded(name), err)
	}
	return nil
}
