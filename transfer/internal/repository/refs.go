package repository

import (
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	head           = "HEAD"
	branches       = "refs/heads/"
	tags           = "refs/tags/"
	remotes        = "refs/remotes/"
	notes          = "refs/notes/"
	stash          = "refs/stash"
	symbolicPrefix = "ref: "
	idLength       = 40
)

// references holds each reference's object in hexadecimal. HEAD may hold "ref: " and a name instead.
// No other symbolic reference is here.
type references map[string]string

func isID(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && len(text) == idLength
}

// branch returns the name that HEAD holds, or "" if it is detached.
func (refs references) branch() string { return branchOf(refs[head]) }

func branchOf(value string) string {
	if name, symbolic := strings.CutPrefix(value, symbolicPrefix); symbolic {
		return name
	}
	return ""
}

// commitOf returns the commit that a value of HEAD leads to, or "".
func (refs references) commitOf(value string) string {
	if name := branchOf(value); name != "" {
		return refs[name]
	}
	return value
}

// inTheWay reports whether another reference is named as a directory of name, or lies below it.
func (refs references) inTheWay(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if refs[dir] != "" {
			return true
		}
	}
	for other := range refs {
		if len(other) > len(name) && other[len(name)] == '/' && strings.HasPrefix(other, name) {
			return true
		}
	}
	return false
}

func (r *Repository) readReferences() (references, error) {
	if err := r.checkFormat(); err != nil {
		return nil, err
	}
	refs := references{}
	if err := r.readLoose(refs, "refs"); err != nil {
		return nil, err
	}
	// Git packs a reference before it removes the loose one, so these are read second.
	packed, err := r.optional(r.CommonDir + "/packed-refs")
	if err != nil {
		return nil, err
	}
	for line := range strings.SplitSeq(string(packed), "\n") {
		id, name, _ := strings.Cut(line, " ")
		if refs[name] == "" && isID(id) && isReference(name) {
			refs[name] = id
		}
	}
	refs[head] = r.line(r.GitDir + "/" + head)
	if branch := refs.branch(); !isID(refs[head]) && !(strings.HasPrefix(branch, branches) && isReference(branch)) {
		return nil, errors.New("its HEAD names no branch or commit")
	}
	return refs, nil
}

func isReference(name string) bool {
	return strings.HasPrefix(name, "refs/") && git.IsValidReference(name)
}

func (r *Repository) readLoose(refs references, dir string) error {
	files, err := r.list(r.CommonDir + "/" + dir)
	for _, file := range files {
		name := dir + "/" + file.Name()
		if file.IsDir() {
			if err := r.readLoose(refs, name); err != nil {
				return err
			}
			continue
		}
		content, err := r.optional(file.Path)
		if err != nil {
			return err
		}
		if id := strings.TrimSpace(string(content)); isID(id) && isReference(name) {
			refs[name] = id
		}
	}
	return err
}

// stored returns one reference's value as it is now, or "".
func (r *Repository) stored(name string) (string, error) {
	loose, err := r.optional(r.fileOf("", name))
	if loose != nil || err != nil {
		return strings.TrimSpace(string(loose)), err
	}
	packed, err := r.optional(r.CommonDir + "/packed-refs")
	before, _, found := strings.Cut(string(packed), " "+name+"\n")
	if !found || len(before) < idLength {
		return "", err
	}
	return before[len(before)-idLength:], nil
}

// fileOf returns the path of a reference, or with "logs/" of its reflog.
func (r *Repository) fileOf(kind, name string) string {
	if name == head {
		return r.GitDir + "/" + kind + name
	}
	return r.CommonDir + "/" + kind + name
}

var errMoved = errors.New("it moved meanwhile")

// update gives a reference a value, or deletes it for "", if it still has the one in refs. It adds to
// the reflogs, and changes refs to match.
func (r *Repository) update(refs references, name, value, message string) error {
	err := r.Side.EditLocked(r.fileOf("", name), func() ([]byte, error) {
		stored, err := r.stored(name)
		if err != nil {
			return nil, err
		}
		if stored != refs[name] {
			return nil, errMoved
		}
		if value == "" {
			return nil, r.dropPacked(name)
		}
		return []byte(value + "\n"), r.log(refs, name, refs.commitOf(value), message)
	})
	if err != nil {
		return err
	}
	refs[name] = value
	if value == "" {
		delete(refs, name)
		return r.Side.EditLocked(r.fileOf("logs/", name), func() ([]byte, error) { return nil, nil })
	}
	return nil
}

func (r *Repository) log(refs references, name, commit, message string) error {
	if commit == "" || r.isBare() || strings.HasPrefix(name, tags) {
		return nil
	}
	old := refs.commitOf(refs[name])
	if old == "" {
		old = strings.Repeat("0", idLength)
	}
	now := time.Now()
	line := fmt.Appendf(nil, "%s %s computerfs <> %d %s\t%s\n", old, commit, now.Unix(), now.Format("-0700"), message)
	if name == refs.branch() {
		if err := r.Side.Append(r.fileOf("logs/", head), line); err != nil {
			return err
		}
	}
	return r.Side.Append(r.fileOf("logs/", name), line)
}

// dropPacked removes a reference's line from packed-refs, and the peeled value that may follow it.
func (r *Repository) dropPacked(name string) error {
	file := r.CommonDir + "/packed-refs"
	if packed, err := r.optional(file); !strings.Contains(string(packed), " "+name+"\n") {
		return err
	}
	return r.Side.EditLocked(file, func() ([]byte, error) {
		packed, err := r.Side.ReadFile(file)
		kept, dropping := []byte{}, false
		for line := range strings.Lines(string(packed)) {
			if line[0] != '^' {
				dropping = strings.HasSuffix(line, " "+name+"\n")
			}
			if !dropping {
				kept = append(kept, line...)
			}
		}
		return kept, err
	})
}

// operations are the files that show an operation which the next commit or switch would upset.
var operations = []string{
	"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "sequencer", "BISECT_START",
}

func (r *Repository) isBusy() bool {
	return slices.ContainsFunc(operations, func(name string) bool { return r.has(r.GitDir + "/" + name) })
}

// isUsedElsewhere reports whether another worktree has a branch checked out, or any is rebasing it.
func (r *Repository) isUsedElsewhere(branch string) bool {
	dirs := []string{r.CommonDir}
	worktrees, _ := r.list(r.CommonDir + "/worktrees")
	for _, worktree := range worktrees {
		dirs = append(dirs, worktree.Path)
	}
	own, _ := r.Side.Stat(r.GitDir)
	return slices.ContainsFunc(dirs, func(dir string) bool {
		if r.line(dir+"/rebase-merge/head-name") == branch || r.line(dir+"/rebase-apply/head-name") == branch {
			return true
		}
		other, _ := r.Side.Stat(dir)
		isOwn := own != nil && other != nil && own.ID == other.ID
		hasFiles := dir != r.CommonDir || r.setting("core.bare") != "true"
		return !isOwn && hasFiles && branchOf(r.line(dir+"/"+head)) == branch
	})
}
