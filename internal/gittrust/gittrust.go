// Package gittrust keeps the host's git from running a program that only a script chose.
//
// Some of a repository's files tell git to run programs: hooks, many settings, and the lines of a
// rebase. Others send git elsewhere for those. role.go says which files they are, and examine.go lists
// what in each one needs a person's trust. Each such thing has a mark, which is a hash of its content
// and of the repository that it is in. The marks that the person has chosen are kept in the
// workspace's settings, which no script can reach, and which undo leaves alone.
package gittrust

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/gitconfig"
	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

const workspaceDir = "/workspace"

// Refusal says why the host's git may not be given a file. It wraps [fs.ErrPermission].
type Refusal struct {
	Path string
	// Reasons name the settings, the hook or the redirection. They are safe to print.
	Reasons []string
}

func (r *Refusal) Error() string {
	const shown = 5
	reasons := strings.Join(r.Reasons[:min(len(r.Reasons), shown)], ", ")
	if len(r.Reasons) > shown {
		reasons += fmt.Sprintf(" and %d more", len(r.Reasons)-shown)
	}
	return fmt.Sprintf("%s is withheld, as it could make git run a program that you did not choose: %s. "+
		"To allow it: computerfs trust %[1]s", wording.QuoteIfNeeded(r.Path), reasons)
}

func (r *Refusal) Unwrap() error { return fs.ErrPermission }

// Guard judges the files of a part of a workspace that the host sees. Its methods take absolute
// paths, with no symbolic link before the last name.
type Guard struct {
	Files *sqlfs.FS
	// Top is the directory that the host sees. A redirection that goes above it leads to the host's files.
	Top string
}

// guardFor returns the usual guard of a path, and the path as a guard takes it.
func guardFor(files *sqlfs.FS, name string) (Guard, string) {
	if !path.IsAbs(name) {
		name = path.Join(workspaceDir, name)
	}
	name = path.Clean(name)
	if pathname.IsWithin(name, workspaceDir) {
		return Guard{files, workspaceDir}, name
	}
	return Guard{files, "/"}, name
}

// Check returns nil if the host's git may be given the file at a path, and otherwise a [*Refusal],
// or the error that kept it from being read. Outside a .git, an ordinary name costs no look at the store.
func Check(files *sqlfs.FS, name string) error {
	guard, name := guardFor(files, name)
	return guard.Check(name)
}

// Check is the function [Check], for a host that sees only what is below Top.
func (g Guard) Check(name string) error { return g.refusal(name, g.examine(name, nil)) }

// CheckContent is Check for a regular file whose content the caller has read with [ReadAll], and will pass on.
func (g Guard) CheckContent(name string, content []byte) error {
	return g.refusal(name, g.examine(name, &content))
}

// Covers reports whether a regular file at this path would have to be checked.
func (g Guard) Covers(name string) bool {
	role := g.locate(name, false).role
	return role != ordinary && role != sampleHook
}

// IsChosenHook reports whether a path has a hook or a sample that the person chose, and so may rename.
func (g Guard) IsChosenHook(name string) bool {
	switch g.locate(name, false).role {
	case hook:
		return g.Check(name) == nil
	case sampleHook:
		found := g.examine(name, nil)
		if len(found.spare) == 0 {
			return false
		}
		value, _ := lowlevel.FS.Setting(g.Files, found.spare[0]) // what cannot be read is not chosen
		return value != ""
	}
	return false
}

func (g Guard) refusal(name string, found *examination) error {
	untrusted, err := found.untrusted()
	if err != nil || len(untrusted) == 0 {
		return err
	}
	refusal := &Refusal{Path: name}
	for _, next := range untrusted {
		reason := next.what
		if next.path != name {
			reason += " in " + wording.QuoteIfNeeded(next.path)
		}
		refusal.Reasons = append(refusal.Reasons, reason)
	}
	refusal.Reasons = slices.Compact(refusal.Reasons)
	return refusal
}

// HarmlessConfig returns a git directory's config file without the settings that are neither harmless
// nor trusted, and the keys of those. A file that cannot be parsed, and is not trusted, is a [*Refusal].
func HarmlessConfig(files *sqlfs.FS, name string) (kept []byte, withheld []string, err error) {
	guard, name := guardFor(files, name)
	content, err := readFile(files, name)
	if err != nil {
		return nil, nil, err
	}
	found := &examination{Guard: guard}
	found.config(guard.locateAt(path.Dir(name), path.Base(name), configFile), name, content)
	untrusted, err := found.untrusted()
	if err != nil || len(untrusted) == 0 {
		return content, nil, err
	}
	refused := map[gitconfig.Setting]bool{}
	for _, next := range untrusted {
		if next.cause.Key == "" {
			return nil, nil, guard.refusal(name, found)
		}
		refused[next.cause] = true
		withheld = append(withheld, printable(next.cause.Key))
	}
	file, err := gitconfig.NewFile(content, name)
	if err != nil {
		return nil, nil, err
	}
	file.Keep(func(setting gitconfig.Setting) bool { return !refused[setting] })
	kept, err = file.Bytes()
	slices.Sort(withheld)
	return kept, slices.Compact(withheld), err
}

// Accept records the file at a path as chosen by the person. It does nothing for an ordinary file.
// To choose a symbolic link or an include for the first time is to choose what it then leads to, so
// that file should be in place already.
func Accept(files *sqlfs.FS, name string) error {
	guard, name := guardFor(files, name)
	return guard.Accept(name)
}

// Accept is the function [Accept], for a host that sees only what is below Top.
func (g Guard) Accept(name string) error { return g.accept(g.examine(name, nil)) }

// AcceptContent is Accept for a regular file whose content the caller knows to be the person's.
func (g Guard) AcceptContent(name string, content []byte) error {
	return g.accept(g.examine(name, &content))
}

func (g Guard) accept(found *examination) error {
	untrusted, err := found.untrusted()
	if err != nil {
		return err
	}
	chosen := map[string]bool{"": true}
	marks := found.spare
	for _, next := range untrusted {
		if chosen[next.via] && next.mark != "" {
			chosen[next.mark] = true
			marks = append(marks, next.mark)
		}
	}
	return g.record(marks)
}

func (g Guard) record(marks []string) error {
	if len(marks) == 0 {
		return nil
	}
	return lowlevel.FS.AddSettings(g.Files, marks, "trusted")
}

// Trusted is one thing that [Trust] has allowed. Both fields are safe to print.
type Trusted struct {
	Path, What string
}

// Trust lets the host's git use the file at a path, or all that is below a directory, as it is now. It
// returns what was not trusted before. With dryRun it records nothing.
func Trust(files *sqlfs.FS, name string, dryRun bool) ([]Trusted, error) {
	guard, name := guardFor(files, name)
	dir, err := files.RealPath(path.Dir(name), sqlfs.MissingNone)
	if err != nil {
		return nil, err
	}
	name = path.Join(dir, path.Base(name))
	attr, err := files.Lstat(name)
	if err != nil {
		return nil, err
	}
	found := &examination{Guard: guard}
	found.walk(name, attr)
	if real, err := files.RealPath(name, sqlfs.MissingNone); err == nil && real != name && !found.anyAt(name) {
		return Trust(files, real, dryRun)
	}
	untrusted, err := found.untrusted()
	if err != nil {
		return nil, err
	}
	var trusted []Trusted
	marks := found.spare
	for _, next := range untrusted {
		if next.mark == "" {
			return nil, fmt.Errorf("cannot trust %s: %s", wording.QuoteIfNeeded(next.path), next.what)
		}
		marks = append(marks, next.mark)
		trusted = append(trusted, Trusted{printable(next.path), next.what + next.detail})
	}
	if dryRun {
		return trusted, nil
	}
	return trusted, errors.Join(guard.record(marks), files.Sync())
}
