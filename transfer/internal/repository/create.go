package repository

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/gittrust"
	"github.com/computerfs/computerfs/internal/pure/gitconfig"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// Entry is a file or a directory of a new git directory.
type Entry struct {
	// Name is its path in the git directory.
	Name string
	File *side.File
	// Data, unless it is nil, takes the place of the file's content.
	Data []byte
}

// Omission is something that is not copied, and why.
type Omission struct{ Name, Reason string }

// Creation plans a git directory that stands alone, though the source may be a linked worktree or a
// submodule, or borrow objects.
type Creation struct {
	Source *Repository
	// InCheckout says that the copy is to be the .git of a working tree.
	InCheckout bool
	// Wanted reports whether the user asked for a path that is otherwise left out. For "config", that
	// means its credentials.
	Wanted func(name string) bool
	// FromHost has credentials left out, and Guard, if set, what only a script chose.
	FromHost bool
	Guard    *gittrust.Guard

	// Entries are in the order of writing. HEAD is last, so that git sees no repository until it is whole.
	Entries   []Entry
	Omissions []Omission
	Losses    []sqlfs.Loss
	// State is nil if the references cannot be read.
	State State
}

// Git keeps these in a repository's common directory, and these in each worktree's own.
var (
	sharedParts = []string{
		"refs", "packed-refs", "reftable", "logs", "shallow", "info", "description", "branches", "rr-cache", "lfs", "hooks",
	}
	worktreeParts = []string{
		"index", "sharedindex.*", "logs", "info", "*_HEAD", "MERGE_*", "AUTO_MERGE", "SQUASH_MSG", "BISECT_*",
		"rebase-merge", "rebase-apply", "sequencer",
	}
	// These are dealt with apart, or mean nothing in a copy.
	otherParts = []string{
		head, "objects", "config", "config.worktree", "commondir", "gitdir", "worktrees", "locked", "in-workspace",
		"*_EDITMSG", "*.lock", "gc.*", "fsmonitor--daemon*",
	}
)

func isAmong(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// Plan fills in the results.
func (c *Creation) Plan() error {
	// The references are read before the objects are listed, so that a commit meanwhile leaves none dangling.
	if refs, err := c.Source.readReferences(); err == nil {
		c.State = agreedOn(refs)
	}
	headFile, headText, err := c.load(c.Source.GitDir + "/" + head)
	if err != nil {
		return err
	}
	if err := cmp.Or(c.addParts(), c.addObjects(), c.addConfig()); err != nil {
		return err
	}
	if headFile != nil {
		c.Entries = append(c.Entries, Entry{head, headFile, headText})
	}
	rank := func(entry Entry) int {
		first, _, _ := strings.Cut(entry.Name, "/")
		return map[string]int{"objects": -1, "hooks": 1, "config": 2, head: 3}[first]
	}
	slices.SortStableFunc(c.Entries, func(a, b Entry) int { return cmp.Compare(rank(a), rank(b)) })
	return nil
}

// load reads a file whole. It returns nil for one that is missing, or lost to damage.
func (c *Creation) load(name string) (*side.File, []byte, error) {
	file, err := c.Source.Side.Stat(name)
	var data []byte
	if err == nil && file.IsRegular() {
		data, err = c.Source.Side.ReadFile(name)
	}
	if err != nil && !c.FromHost {
		c.Losses = append(c.Losses, sqlfs.Loss{Path: name, Reason: err.Error()})
		return nil, nil, nil
	}
	if data == nil {
		return nil, nil, err
	}
	return file, data, err
}

func (c *Creation) addParts() error {
	r := c.Source
	linked := r.GitDir != r.CommonDir
	seen := map[string]bool{}
	for _, dir := range slices.Compact([]string{r.GitDir, r.CommonDir}) {
		files, losses, err := r.salvage(dir)
		if err != nil {
			return err
		}
		c.Losses = append(c.Losses, losses...)
		for _, file := range files {
			name := file.Name()
			isShared := isAmong(sharedParts, name)
			isPart := isShared || isAmong(worktreeParts, name)
			switch {
			case isAmong(otherParts, name):
			case linked && dir == r.CommonDir && !isShared: // it belongs to the main worktree
			case isPart || c.Wanted(name):
				err = c.addTree(name, file, seen)
			case name != "modules": // a submodule that is checked out becomes a repository of its own
				c.Omissions = append(c.Omissions, Omission{name, "it is not part of the repository"})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Creation) addTree(name string, file *side.File, seen map[string]bool) error {
	if strings.HasSuffix(name, ".lock") {
		return nil
	}
	isNew := !seen[name]
	seen[name] = true
	if !file.IsDir() {
		if isNew {
			return c.addFile(name, file)
		}
		return nil
	}
	if isNew {
		c.Entries = append(c.Entries, Entry{Name: name, File: file})
	}
	listing, err := c.Source.Side.List(file)
	c.Losses = append(c.Losses, listing.Losses...)
	for _, child := range listing.Files {
		if err := c.addTree(name+"/"+child.Name(), child, seen); err != nil {
			return err
		}
	}
	return err
}

func (c *Creation) addFile(name string, file *side.File) (err error) {
	entry := Entry{Name: name, File: file}
	first, _, _ := strings.Cut(name, "/")
	mayHoldURL := c.FromHost && (first == "logs" || name == "FETCH_HEAD" || first == "modules" && isText(name))
	guarded := c.Guard != nil && file.IsRegular() && c.Guard.Covers(file.Path)
	if file.IsRegular() && (mayHoldURL || guarded || first == "refs" || name == "packed-refs" || name == "index") {
		if entry.File, entry.Data, err = c.load(file.Path); entry.File == nil {
			return err
		}
	}
	switch {
	case name == "index" && file.IsRegular():
		// The embedded git reads no split index. One that cannot be read here goes as it is.
		if joined, err := c.Source.joinIndex(entry.Data); err == nil {
			entry.Data = joined
		}
	case c.FromHost && first == "modules" && path.Base(name) == "config":
		entry.Data, err = c.cleanConfig(name, entry.Data, nil)
	case mayHoldURL:
		entry.Data = []byte(withoutLogins(string(entry.Data)))
	case guarded:
		err = c.Guard.CheckContent(file.Path, entry.Data)
	case c.Guard != nil:
		err = c.Guard.Check(file.Path)
	}
	if c.withholds(name, err) {
		return nil
	}
	c.Entries = append(c.Entries, entry)
	return err
}

// isText reports whether a path in a submodule's git directory is its config or a record of fetches.
func isText(name string) bool {
	return path.Base(name) == "config" || path.Base(name) == "FETCH_HEAD" || strings.Contains(name, "/logs/")
}

// withholds reports whether err is a guard's refusal, and notes it.
func (c *Creation) withholds(name string, err error) bool {
	refusal, refused := errors.AsType[*gittrust.Refusal](err)
	if refused {
		c.Omissions = append(c.Omissions, Omission{name, Untrusted(refusal.Reasons)})
	}
	return refused
}

// Untrusted words the reason for withholding what could make the host's git run a program.
func Untrusted(what []string) string {
	return "a script wrote " + strings.Join(what, ", ") + "; to allow that, see computerfs trust"
}

func (c *Creation) addObjects() error {
	files, losses, err := c.Source.objectFiles()
	c.Losses = append(c.Losses, losses...)
	made := map[string]bool{}
	makeDir := func(name string) {
		if !made[name] {
			made[name] = true
			now := time.Now()
			dir := &side.File{Mode: sqlfs.TypeDir | 0o755, Atime: now, Mtime: now}
			c.Entries = append(c.Entries, Entry{Name: name, File: dir})
		}
	}
	makeDir("objects")
	makeDir("objects/info")
	makeDir("objects/pack")
	for _, file := range files {
		file.Name = "objects/" + file.Name
		makeDir(path.Dir(file.Name))
		c.Entries = append(c.Entries, file)
	}
	return err
}

// addConfig joins the repository's config and its worktree's into one.
func (c *Creation) addConfig() error {
	file, text, err := c.loadConfig(c.Source.CommonDir + "/config")
	if file == nil {
		return err
	}
	var own []byte
	if enabled, _ := gitconfig.ParseBool(c.Source.setting("extensions.worktreeconfig")); enabled {
		if _, own, err = c.loadConfig(c.Source.GitDir + "/config.worktree"); err != nil {
			return err
		}
	}
	text, err = c.cleanConfig("config", text, own)
	c.Entries = append(c.Entries, Entry{"config", file, text})
	return err
}

func (c *Creation) loadConfig(name string) (*side.File, []byte, error) {
	file, text, err := c.load(name)
	if file == nil || c.Guard == nil {
		return file, text, err
	}
	text, keys, err := gittrust.HarmlessConfig(c.Guard.Files, name)
	if c.withholds(path.Base(name), err) {
		return nil, nil, nil
	}
	if len(keys) > 0 {
		c.Omissions = append(c.Omissions, Omission{path.Base(name), Untrusted(keys)})
	}
	return file, text, err
}

// cleanConfig returns two texts as one, with no setting that ties it to the source's place, and no credential.
func (c *Creation) cleanConfig(name string, text, more []byte) ([]byte, error) {
	if more != nil {
		text = slices.Concat(text, []byte("\n"), more)
	}
	all, err := gitconfig.Parse(text, c.Source.CommonDir+"/"+name)
	if err != nil && c.FromHost {
		return nil, err
	}
	settings := slices.DeleteFunc(slices.Clone(all), func(setting gitconfig.Setting) bool {
		isTrue, _ := gitconfig.ParseBool(setting.Value)
		isBare := setting.Key == "core.bare" && (isTrue || setting.Bare)
		return name == "config" && c.InCheckout && (setting.Key == "core.worktree" || isBare)
	})
	hasComments := false
	if c.FromHost && !c.Wanted("config") {
		var cleaned []string
		settings, cleaned = withoutCredentials(settings)
		if len(cleaned) > 0 {
			c.Omissions = append(c.Omissions, Omission{name, "the credentials in " + strings.Join(cleaned, ", ")})
		}
		hasComments = bytes.ContainsAny(text, "#;")
	}
	if slices.Equal(settings, all) && !hasComments {
		return text, nil
	}
	return encodeSettings(settings)
}
