package rerere

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{{
	Name: "rerere", Usage: "[clear|forget PATHSPEC...|diff|status|remaining|gc]",
	Summary: "Reuse recorded resolutions of conflicts.", Run: run,
}}

func run(git *repo.Session) error {
	var stages *bool
	words := git.Parse(Option(&stages))
	r := git.WorkRepo()
	if len(words) == 0 {
		Run(r, stages)
		return nil
	}
	if !slices.Contains([]string{"clear", "forget", "status", "remaining", "diff", "gc"}, words[0]) {
		return command.Usagef("unknown action '%s'", words[0])
	}
	c := open(r)
	if c == nil {
		return nil
	}
	switch words[0] {
	case "clear":
		Clear(r)
	case "forget":
		return c.forget(r.Pathspec(words[1:]))
	case "gc":
		c.expire()
	case "diff":
		for _, path := range c.paths() {
			c.showProgress(path)
		}
	case "status":
		for _, path := range c.paths() {
			git.Stdout.Line(path)
		}
	case "remaining":
		for _, path := range c.Staged.Unmerged() {
			if _, isAwaited := c.awaited[path]; isAwaited || !c.isTextual(path) {
				git.Stdout.Line(path)
			}
		}
	}
	return nil
}

// showProgress prints how far a conflict has been resolved.
func (c *cache) showProgress(path string) {
	before, _ := lockfile.Read(c.FS, c.file(c.awaited[path], "preimage"))
	script := fatal.Must(diff.Compare(c.Context, before, fatal.Must(c.FS.ReadFile(c.FullPath(path))),
		diff.Options{Context: 3, NoIndentHeuristic: true}))
	c.Stdout.Printf("--- a/%s\n+++ b/%[1]s\n", path)
	for _, hunk := range script.Hunks(diff.Layout{}) {
		c.Stdout.Line(string(hunk.AppendRanges(nil)))
		for sign, line := range script.Lines(hunk) {
			c.Stdout.Printf("%c%s", sign, line)
			if !bytes.HasSuffix(line, []byte("\n")) {
				c.Stdout.Line("\n" + diff.NoNewline)
			}
		}
	}
}

// expire removes the records that have not been used for as long as the settings allow.
func (c *cache) expire() {
	cutoff := func(key, usual string) time.Time {
		text := cmp.Or(c.Config().Get(key), usual)
		if days, err := strconv.Atoi(text); err == nil {
			return c.Now().AddDate(0, 0, -days)
		}
		when, ok := c.ParseExpiry(text)
		if !ok {
			fatal.Stopf("'%s' for '%s' is not a valid timestamp", text, key)
		}
		return when
	}
	resolved, unresolved := cutoff("gc.rerereResolved", "60"), cutoff("gc.rerereUnresolved", "15")
	for _, conflict := range lockfile.List(c.FS, c.CommonDir+"/rr-cache") {
		dir := c.CommonDir + "/rr-cache/" + conflict.Name + "/"
		for _, entry := range lockfile.List(c.FS, dir) {
			variant, isConflict := strings.CutPrefix(entry.Name, "preimage")
			used, limit := dir+"postimage"+variant, resolved
			if !c.Exists(used) {
				used, limit = dir+entry.Name, unresolved
			}
			if attr, err := c.FS.Stat(used); isConflict && err == nil && attr.Mtime.Before(limit) {
				c.remove(dir + entry.Name)
				c.remove(dir + "postimage" + variant)
			}
		}
		_ = c.FS.Rmdir(dir) // it stays while it has other variants
	}
}

// forget removes the resolutions of the conflicts that the index has, and waits for new ones.
func (c *cache) forget(spec pathspec.Set) (failure error) {
	matched := false
	for _, path := range c.Staged.Unmerged() {
		if !spec.Match(path) || !c.isTextual(path) {
			continue
		}
		matched = true
		var texts [3][]byte
		for _, entry := range c.Staged.Stages(path) {
			texts[entry.Stage-index.Base] = c.Objects.Blob(entry.ID)
		}
		options := diff.MergeOptions{OursLabel: "ours", TheirsLabel: "theirs", MarkerSize: c.markerSize(path)}
		text, _, err := diff.Merge(c.Context, texts[0], texts[1], texts[2], options)
		fatal.Check(err)
		normal, id, _ := normalize(string(text), options.MarkerSize)
		used, _, ok := c.replay(id, normal)
		if !ok {
			c.Notef("error: no remembered resolution for '%s'", path)
			continue
		}
		c.remove(c.file(used, "postimage"))
		c.store(used, "preimage", normal)
		c.awaited[path] = used
		c.Notef("Updated preimage for '%s'\nForgot resolution for '%[1]s'", path)
	}
	if !matched {
		return errors.New("forgetting a conflict that is not in the index is not supported")
	}
	c.save()
	return nil
}
