package transfer

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/gittrust"
	"github.com/computerfs/computerfs/internal/pure/ignore"
	"github.com/computerfs/computerfs/internal/pure/pathname"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer/internal/repository"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// guard keeps an export from writing what would harm the host: the open workspace's own files, and
// whatever would have its git run a program that only a script chose.
type guard struct {
	*job
	trust gittrust.Guard
	// host and hostCheckouts are nil for an archive.
	host          *side.Host
	hostCheckouts *checkouts
	// arrangements caches what each of the host's checkouts takes from its working tree.
	arrangements map[*checkout]arrangement
}

// arrangement lists the paths from which a repository's git reads settings, and runs hooks.
type arrangement struct{ includes, hooks []string }

// Hook managers keep their scripts in these directories, or are told what to run by these files.
var (
	hookDirectories = []string{".husky", ".githooks", ".git-hooks", ".lefthook"}
	hookSettings    = []string{".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", ".overcommit.yml"}
)

func newGuard(j *job, host *side.Host) *guard {
	g := &guard{job: j, host: host, arrangements: map[*checkout]arrangement{}}
	g.trust = gittrust.Guard{Files: j.own.FS, Top: j.sourceTop}
	if host != nil {
		g.hostCheckouts = newCheckouts(host, j.targetTop)
	}
	return g
}

func (g *guard) isOwn(s *spot) bool { return g.host != nil && g.host.IsOwn(g.targetPath(s), s.target) }

func (g *guard) ownFileError(s *spot) error {
	return fmt.Errorf("%s is the workspace's own file, and is not overwritten", g.targetPath(s))
}

func (g *guard) hostIgnores(s *spot) bool {
	return g.host != nil && g.hostCheckouts.ignores(g.targetPath(s), s.source.IsDir())
}

// hostExcludes returns what the host's copy of a checkout ignores by rules that no transfer carries,
// such as those of the user's global ignore file.
func (g *guard) hostExcludes(dir string) []*ignore.Rules {
	if g.host == nil || !pathname.IsWithin(dir, g.sourceTop) {
		return nil
	}
	onHost := path.Join(g.targetTop, dir[len(g.sourceTop):])
	if found := g.hostCheckouts.scopeOf(onHost).checkout; found != nil && found.dir == onHost {
		return g.hostCheckouts.excludesOf(found)
	}
	return nil
}

// isLeftOutByImport reports whether the host's file at a spot is one that git ignores, and the workspace never had.
func (g *guard) isLeftOutByImport(s *spot) bool {
	return !s.was.IsFile() && g.host != nil && g.hostCheckouts.ignores(g.targetPath(s), false)
}

// withholdsDirectory checks a git directory that goes as plain files. Its config may have gone out
// earlier, before the directory had the rest, so it is judged whole.
func (g *guard) withholdsDirectory(s *spot) bool {
	if !s.looksLikeRepository {
		return false
	}
	untrusted, err := gittrust.Trust(g.own.FS, g.sourcePath(s), true)
	if err != nil {
		g.leaveOut(s, err.Error())
	} else if len(untrusted) > 0 {
		g.leaveOut(s, repository.Untrusted([]string{"settings or hooks in this git directory"}))
	}
	return err != nil || len(untrusted) > 0
}

// withholdsFile reports whether a changed file stays behind, and notes why.
func (g *guard) withholdsFile(s *spot) (bool, error) {
	if g.isOwn(s) {
		return false, g.ownFileError(s)
	}
	if mode := s.source.Mode; !mode.IsRegular() && !mode.IsSymlink() && mode.Type() != sqlfs.TypeFIFO {
		g.leaveOut(s, "it is a device or a socket")
		return true, nil
	}
	if g.isInHostRepository(s.parent) {
		g.leaveOut(s, "it would go into a git directory of the host")
		return true, nil
	}
	reasons, err := g.untrusted(s)
	if len(reasons) > 0 {
		g.leaveOut(s, repository.Untrusted(reasons))
	}
	return len(reasons) > 0, err
}

func (g *guard) untrusted(s *spot) (reasons []string, err error) {
	name := g.sourcePath(s)
	includes, target := g.arrangementAround(s).includes, g.targetPath(s)
	isOnTheWay := slices.ContainsFunc(includes, func(include string) bool { return pathname.IsWithin(include, target) })
	if isOnTheWay && !s.source.IsRegular() {
		return []string{"a link in place of settings that the host's git includes"}, nil
	}
	if slices.Contains(includes, target) {
		// What is written is what was judged, though a script may be changing the file.
		s.checked, reasons, err = gittrust.HarmlessConfig(g.own.FS, name)
	} else if s.source.IsRegular() && g.trust.Covers(name) {
		if s.checked, err = side.Load(g.source, s.source); err == nil {
			err = g.trust.CheckContent(name, s.checked)
		}
	} else {
		err = g.trust.Check(name)
	}
	if refusal, refused := errors.AsType[*gittrust.Refusal](err); refused {
		return refusal.Reasons, nil
	}
	if err != nil {
		return nil, side.ReadError{Err: asTargetError(err)}
	}
	return reasons, nil
}

// isInHostRepository reports whether the host has a git directory at or above a spot, where the
// workspace has none. Nothing there would be judged by the rules for one.
func (g *guard) isInHostRepository(dir *spot) bool {
	if dir == nil || g.host == nil {
		return false
	}
	if dir.hostRepository == nil {
		found := g.isInHostRepository(dir.parent)
		if !found && dir.target.IsDir() {
			_, onHost := repository.Open(g.host, g.targetPath(dir))
			found = onHost == nil && !g.isSourceRepository(dir)
		}
		dir.hostRepository = &found
	}
	return *dir.hostRepository
}

func (g *guard) isSourceRepository(dir *spot) bool {
	_, err := repository.Open(g.source, g.sourcePath(dir))
	return err == nil
}

func (g *guard) arrangementAround(s *spot) arrangement {
	if g.host == nil {
		return arrangement{}
	}
	around := g.hostCheckouts.around(g.targetPath(s))
	found, known := g.arrangements[around]
	if !known && around != nil {
		found = arrangement{withLinkTargets(around.Includes()), around.HookPaths(around.dir)}
		g.arrangements[around] = found
	}
	return found
}

// withLinkTargets adds, to some paths of the host, each path that a symlink on their way turns them into.
func withLinkTargets(names []string) (all []string) {
	for _, name := range names {
		for links := 0; name != "" && links <= sqlfs.MaxSymlinks; links++ {
			all = append(all, name)
			name = followFirstLink(name)
		}
	}
	return all
}

// followFirstLink replaces the first symlink in an absolute path of the host, or returns "" if it has none.
func followFirstLink(name string) string {
	dir := "/"
	for rest := name[1:]; rest != ""; {
		var next string
		next, rest, _ = strings.Cut(rest, "/")
		target, err := os.Readlink(path.Join(dir, next))
		switch {
		case err != nil:
			dir = path.Join(dir, next)
		case path.IsAbs(target):
			return path.Join(target, rest)
		default:
			return path.Join(dir, target, rest)
		}
	}
	return ""
}

// isHook reports whether git may run a file of the working tree, which is the project's own code.
func (g *guard) isHook(s *spot) bool {
	if s.source.IsDir() {
		return false
	}
	for dir := s.parent; dir != nil; dir = dir.parent {
		if slices.Contains(hookDirectories, dir.name) {
			return true
		}
	}
	name := g.targetPath(s)
	return slices.Contains(hookSettings, path.Base(name)) ||
		slices.ContainsFunc(g.arrangementAround(s).hooks, func(hooks string) bool { return pathname.IsWithin(name, hooks) })
}

// acceptHostChoices records each hook and config that an import has brought as the person's own.
func (j *job) acceptHostChoices() error {
	trust := gittrust.Guard{Files: j.own.FS, Top: j.targetTop}
	for _, written := range j.writes {
		if written.action != put || !written.done || written.kind == Merged {
			continue
		}
		var err error
		if written.file.IsRegular() && written.data != nil {
			err = trust.AcceptContent(written.file.Path, written.data)
		} else {
			err = trust.Accept(written.file.Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
