package changes

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

// loadText is load for content that a person reads, which the file's textconv program converts.
func (d *Differ) loadText(v Version) loaded {
	version := d.load(v)
	if v.Mode.IsFile() {
		version.data, version.converted = d.Convert(v.Path, version.data)
	}
	return version
}

// Convert passes a file's content through its textconv program, if it has one and Textconv is set.
func (d *Differ) Convert(name string, data []byte) (text []byte, converted bool) {
	if !d.Textconv || d.driver(name).converter == "" {
		return data, false
	}
	file, remove := d.temporary(name, data)
	defer remove()
	text, ok := d.run(d.driver(name).converter, nil, file)
	if !ok {
		fatal.Stopf("unable to read files to diff")
	}
	return text, true
}

// temporary stores content for a program, under its own last name, by which some tell its kind.
func (d *Differ) temporary(name string, data []byte) (file string, remove func()) {
	if d.repo != nil && !d.NoIndex {
		data = d.files().Smudge(name, data)
	}
	dir := d.git.RealPath(cmp.Or(d.git.Getenv("TMPDIR"), "/tmp")) + "/git-blob-" + rand.Text()[:6]
	file = dir + "/" + path.Base(name)
	fatal.Check(d.git.FS.Mkdir(dir, 0o700))
	remove = func() { _ = d.git.Steady().RemoveAll(dir) } // what stays behind is only litter
	if err := d.git.FS.WriteFile(file, data, 0o600); err != nil {
		remove()
		fatal.Check(err)
	}
	return file, remove
}

// run runs shell text at the top of the working tree, and returns its output.
func (d *Differ) run(script string, variables []string, args ...string) (output []byte, ok bool) {
	var printed bytes.Buffer
	call := command.Call{
		Args:    append([]string{"sh", "-c", script + ` "$@"`, script}, args...),
		Environ: slices.Concat(d.git.Shell.Environ(), variables), Stdout: &printed,
	}
	if d.repo != nil && !d.NoIndex {
		call.Dir = d.repo.WorkTree
	}
	status, err := d.git.Run(call)
	d.git.CheckInterrupt()
	return printed.Bytes(), err == nil && status == 0
}

// externalProgram returns the shell text that shows a change in our place, or "".
func (d *Differ) externalProgram(c Change) string {
	if !d.External {
		return ""
	}
	return cmp.Or(d.driver(c.Old.Path).program, d.git.Getenv("GIT_EXTERNAL_DIFF"), d.git.Config().Get("diff.external"))
}

func (d *Differ) runExternal(program string, c Change, number, total int) {
	args := []string{d.shown(c.Old.Path)}
	for _, side := range []Version{c.Old, c.New} {
		switch {
		case c.Status == Unmerged:
		case !side.Exists():
			args = append(args, patch.NoFile, ".", ".")
		case side.ID.IsZero() && side.Mode.IsFile() && side.Path != "-":
			args = append(args, side.Path, object.ID{}.String(), side.Mode.String())
		default:
			file, remove := d.temporary(side.Path, d.Content(side))
			defer remove()
			args = append(args, file, side.ID.String(), side.Mode.String())
		}
	}
	if c.Old.Path != c.New.Path {
		args = append(args, d.shown(c.New.Path), d.describeMove(c))
	}
	counters := []string{"GIT_DIFF_PATH_COUNTER=" + strconv.Itoa(number), "GIT_DIFF_PATH_TOTAL=" + strconv.Itoa(total)}
	output, ok := d.run(program, counters, args...)
	d.write(output)
	if !ok {
		fatal.Stopf("external diff died, stopping at %s", args[0])
	}
}

// describeMove returns the lines of a patch's header that an external program is given.
func (d *Differ) describeMove(c Change) (text string) {
	if c.Moved() {
		text = fmt.Sprintf("similarity index %d%%\n%[2]s from %[3]s\n%[2]s to %[4]s\n",
			c.Score, c.verb(), d.git.Quote(c.Old.Path), d.git.Quote(c.New.Path))
	}
	if old, new := d.load(c.Old), d.load(c.New); old.ID != new.ID {
		text += fmt.Sprintf("index %s..%s %s\n", d.shortID(old.ID), d.shortID(new.ID), new.Mode)
	}
	return text
}
