// Package rerere records how conflicts were resolved, and resolves them that way when they come again.
//
// It shares real git's files: rr-cache/ID/ holds the preimage and the postimage of each variant of a
// conflict, and MERGE_RR lists the paths whose resolution is awaited.
package rerere

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

const listFile = "MERGE_RR"

// record names one variant of a conflict.
type record struct {
	id      string
	variant int
}

func (r record) suffix() string {
	if r.variant == 0 {
		return ""
	}
	return "." + strconv.Itoa(r.variant)
}

type cache struct {
	*worktree.Tree
	awaited map[string]record
}

// open returns nil if resolutions are not being recorded.
func open(r *repo.Repo) *cache {
	if !r.Config().Bool("rerere.enabled", r.Exists(r.CommonDir+"/rr-cache")) {
		return nil
	}
	c := &cache{worktree.Open(r), map[string]record{}}
	for entry := range strings.SplitSeq(r.State(listFile), "\x00") {
		name, path, _ := strings.Cut(entry, "\t")
		id, number, _ := strings.Cut(name, ".")
		variant, err := strconv.Atoi(cmp.Or(number, "0"))
		if _, ok := object.ParseID(id); ok && err == nil && object.SafePath(path) {
			c.awaited[path] = record{id, variant}
		} else if entry != "" {
			fatal.Stopf("corrupt MERGE_RR")
		}
	}
	return c
}

func (c *cache) paths() []string { return slices.Sorted(maps.Keys(c.awaited)) }

func (c *cache) save() {
	var list strings.Builder
	for _, path := range c.paths() {
		list.WriteString(c.awaited[path].id + c.awaited[path].suffix() + "\t" + path + "\x00")
	}
	c.SetState(listFile, list.String())
	fatal.Check(c.FS.MkdirAll(c.CommonDir+"/rr-cache", 0o777))
}

// file returns the path of a record's "preimage" or "postimage".
func (c *cache) file(of record, image string) string {
	return c.CommonDir + "/rr-cache/" + of.id + "/" + image + of.suffix()
}

func (c *cache) store(of record, image, text string) {
	fatal.Check(lockfile.Edit(c.FS, c.file(of, image), func([]byte) ([]byte, error) { return []byte(text), nil }))
}

func (c *cache) markerSize(path string) int {
	size, _ := strconv.Atoi(c.Attribute(path, "conflict-marker-size"))
	return cmp.Or(min(max(size, 0), 1000), 7)
}

// isTextual reports whether a path is in conflict between two plain files.
func (c *cache) isTextual(path string) bool {
	ours, theirs := c.Staged.FindStage(path, index.Ours), c.Staged.FindStage(path, index.Theirs)
	return ours != nil && theirs != nil && ours.Mode.IsFile() && theirs.Mode.IsFile()
}

// Option returns --rerere-autoupdate, whose value is for Run.
func Option(stages **bool) command.Option {
	return command.Set("--rerere-autoupdate", stages, new(true), "stage what recorded resolutions resolve")
}

// Run records new conflicts and new resolutions, and reuses old ones. stages overrides rerere.autoUpdate.
func Run(r *repo.Repo, stages *bool) {
	c := open(r)
	if c == nil {
		return
	}
	r.Stdout.Flush()
	resolved := map[string][]byte{}
	paths := slices.Concat(c.paths(), slices.DeleteFunc(c.Staged.Unmerged(), func(path string) bool {
		return !c.isTextual(path)
	}))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if text, ok := c.visit(path); ok {
			resolved[path] = text
		}
	}
	if len(resolved) > 0 {
		c.write(resolved, *cmp.Or(stages, new(r.Config().Bool("rerere.autoUpdate", false))))
	}
	c.save()
}

// visit records what is new about a path, and returns its content if an old resolution fits.
func (c *cache) visit(path string) (resolved []byte, ok bool) {
	if !c.Mode(path).IsFile() {
		return nil, false
	}
	text := string(fatal.Must(c.FS.ReadFile(c.FullPath(path))))
	normal, id, paired := normalize(text, c.markerSize(path))
	old, isAwaited := c.awaited[path]
	switch {
	case !paired:
		c.Notef("error: could not parse conflict hunks in '%s'", path)
		return nil, false
	case id == "" && isAwaited:
		c.store(old, "postimage", text)
		c.Notef("Recorded resolution for '%s'.", path)
		delete(c.awaited, path)
		return nil, false
	case id == "" || !c.isTextual(path):
		return nil, false
	case isAwaited:
		c.drop(path)
	}
	if _, resolved, ok = c.replay(id, normal); ok {
		return resolved, true
	}
	fresh := record{id: id}
	for c.Exists(c.file(fresh, "preimage")) {
		fresh.variant++
	}
	c.store(fresh, "preimage", normal)
	c.remove(c.file(fresh, "postimage"))
	c.awaited[path] = fresh
	c.Notef("Recorded preimage for '%s'", path)
	return nil, false
}

// replay merges each recorded resolution of a conflict into its normal form, until one is clean.
func (c *cache) replay(id, normal string) (used record, resolved []byte, ok bool) {
	for _, entry := range lockfile.List(c.FS, c.CommonDir+"/rr-cache/"+id) {
		number, isResolution := strings.CutPrefix(entry.Name, "postimage")
		variant, _ := strconv.Atoi(strings.TrimPrefix(number, "."))
		used = record{id, variant}
		before, hasBefore := lockfile.Read(c.FS, c.file(used, "preimage"))
		if !isResolution || !hasBefore {
			continue
		}
		after, _ := lockfile.Read(c.FS, c.file(used, "postimage"))
		merged, conflicts, err := diff.Merge(c.Context, before, []byte(normal), after, diff.MergeOptions{})
		fatal.Check(err)
		if conflicts == 0 {
			c.store(used, "postimage", string(after)) // its time says when it was last of use
			return used, merged, true
		}
	}
	return record{}, nil, false
}

func (c *cache) write(resolved map[string][]byte, stages bool) {
	paths, verb := slices.Sorted(maps.Keys(resolved)), "Resolved"
	for _, path := range paths {
		// The images are of working files, so no filter or line ending applies.
		fatal.Check(c.FS.WriteFile(c.FullPath(path), resolved[path], 0o666))
	}
	if stages {
		verb = "Staged"
		fatal.Check(worktree.Edit(c.Repo, func(tx *worktree.Transaction) error {
			tx.Stage(paths)
			return nil
		}))
	}
	for _, path := range paths {
		c.Notef("%s '%s' using previous resolution.", verb, path)
	}
}

func (c *cache) remove(name string) {
	if err := c.FS.Unlink(name); !lockfile.IsAbsent(err) {
		fatal.Check(err)
	}
}

// drop stops waiting for a path, and removes its preimage unless that has a resolution.
func (c *cache) drop(path string) {
	old := c.awaited[path]
	if !c.Exists(c.file(old, "postimage")) {
		c.remove(c.file(old, "preimage"))
		_ = c.FS.Rmdir(c.CommonDir + "/rr-cache/" + old.id) // it stays while it has other variants
	}
	delete(c.awaited, path)
}

// Clear forgets the conflicts that were never resolved, when their operation is given up.
func Clear(r *repo.Repo) {
	if c := open(r); c != nil {
		for _, path := range c.paths() {
			c.drop(path)
		}
		r.RemoveState(listFile)
	}
}
