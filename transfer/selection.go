package transfer

import (
	"fmt"
	"path"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/ignore"
	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/base"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// selection is the part of a tree that the options ask for. Its paths start at the top.
type selection struct {
	exclude, include ignore.Rules
	// towardsInclude matches the directories on the way to what include names.
	towardsInclude ignore.Rules
	// only is nil if all is to be carried. towardsOnly has its paths, and the directories above them.
	only, towardsOnly map[string]bool
}

func (j *job) choose(top *spot) error {
	chosen := &j.selection
	for _, pattern := range j.options.Exclude {
		chosen.exclude.Add(ignore.NewRule(pattern, false))
	}
	for _, pattern := range j.options.Include {
		chosen.include.Add(ignore.NewRule(pattern, false))
		for dir := path.Dir(strings.Trim(pattern, "/")); dir != "."; dir = path.Dir(dir) {
			chosen.towardsInclude.Add(ignore.NewRule("/"+dir+"/", false))
		}
	}
	for _, name := range j.options.Only {
		relative, err := j.findOnly(top, name)
		if err != nil {
			return err
		}
		chosen.addOnly(relative)
	}
	return nil
}

func (c *selection) addOnly(relative string) {
	if c.only == nil {
		c.only = map[string]bool{}
		c.towardsOnly = map[string]bool{}
	}
	c.only[relative] = true
	for at := relative; !c.towardsOnly[at]; at = parentOf(at) {
		c.towardsOnly[at] = true
	}
}

// parentOf returns "" for the top, and for what is directly in it.
func parentOf(relative string) string { return relative[:max(0, strings.LastIndexByte(relative, '/'))] }

// findOnly returns the path from the top that a user means, which the source or the base must have.
func (j *job) findOnly(top *spot, name string) (string, error) {
	var meanings []string
	if !path.IsAbs(name) && j.direction != repository.MergeFork {
		meanings = append(meanings, path.Clean(name))
	}
	ownTop := j.targetTop
	if j.direction == repository.Export {
		ownTop = j.sourceTop
	}
	if dir, err := j.own.FS.RealPath(path.Dir(path.Clean(name)), sqlfs.MissingAny); err == nil {
		if whole := path.Join(dir, path.Base(path.Clean(name))); pathname.IsWithin(whole, ownTop) {
			meanings = append(meanings, path.Clean("./"+whole[len(ownTop):]))
		}
	}
	for _, relative := range meanings {
		if relative == "." {
			return "", nil
		}
		if j.has(top, relative) {
			return relative, nil
		}
	}
	return "", fmt.Errorf("%s is not in %s, and was not at the last transfer", wording.Quote(name), j.sourceTop)
}

func (j *job) has(top *spot, relative string) bool {
	if pathname.IsWithin(relative, "..") {
		return false
	}
	file := top.source
	for name := range strings.SplitSeq(relative, "/") {
		if !file.IsDir() {
			file = nil
			break
		}
		file, _ = j.source.LookUp(file, name)
	}
	return file != nil || j.base.Find(base.Join(j.baseTop, relative)) != nil
}

func (c *selection) excludes(relative string, isDir bool) bool {
	return relative != "" && c.exclude.Match(relative, isDir).Ignores()
}

// covers reports whether a path is to be carried now.
func (c *selection) covers(relative string) bool {
	if c.only == nil {
		return true
	}
	for relative != "" && !c.only[relative] {
		relative = parentOf(relative)
	}
	return c.only[relative]
}

func (c *selection) leadsToOnly(relative string) bool { return c.towardsOnly[relative] }

// passesOver reports whether a path is no part of this transfer.
func (j *job) passesOver(s *spot) bool {
	isDir := s.source.IsDir() || s.source == nil && !s.was.IsFile()
	if j.selection.excludes(s.relative, isDir) || !j.selection.covers(s.relative) && !j.selection.leadsToOnly(s.relative) {
		return true
	}
	if j.selection.include.Match(s.relative, isDir).Ignores() {
		s.included = true
	}
	fork, isMerge := j.source.(*side.Workspace)
	if !isMerge || j.direction != repository.MergeFork {
		return false
	}
	if s.source.IsDir() && fork.IsAttached(s.source) {
		if target, _ := j.lookUp(s); target == nil {
			j.leaveOut(s, "it shows a bucket: attach that here too")
		}
		return true
	}
	return isScratch(j.sourcePath(s))
}

// isScratch reports whether a path holds only what programs leave in passing, which no merge takes.
func isScratch(name string) bool {
	return name == "/tmp" || lowlevel.FS.CacheOf(sqlfs.Change{Path: name}) != ""
}

// leavesOut reports whether a path that the source has added or changed stays behind, and notes why.
func (j *job) leavesOut(s *spot) bool {
	if s.parent == nil || j.direction == repository.MergeFork {
		return false
	}
	if j.guard != nil && repository.IsMistakable(s.name) {
		j.leaveOut(s, "some filesystems treat its name as .git")
		return true
	}
	// The host has given this path before, so it may have its changes back.
	if j.options.All || s.included || j.guard != nil && s.was != nil || !j.isIgnored(s) || j.hidesHostsFile(s) {
		return false
	}
	if j.selection.only[s.relative] {
		s.included = true
		return false
	}
	isOnTheWay := j.selection.leadsToOnly(s.relative) || j.selection.towardsInclude.Match(s.relative, true).Ignores()
	if s.source.IsDir() && isOnTheWay {
		return false
	}
	j.leaveOut(s, Ignored)
	return true
}

func (j *job) isIgnored(s *spot) bool {
	name := j.sourcePath(s)
	if j.guard != nil && j.wasIgnoredOnHost(s) {
		return true
	}
	// An import of part of a checkout has no .git, and so only the host can tell.
	if j.guard != nil && !j.checkouts.holds(name) {
		return j.guard.hostIgnores(s)
	}
	return j.checkouts.ignores(name, s.source.IsDir())
}
