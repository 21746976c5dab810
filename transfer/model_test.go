package transfer_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

// story is a random run of work on a host's checkout, a workspace and its fork. Each edit leaves a mark
// of its own, so the test needs no model of the merge: it follows the marks.
type story struct {
	t                *testing.T
	random           *rand.Rand
	host, main, fork *party
	steps            []string

	marks int
	// removed holds the marks that somebody took out on purpose, which a transfer may then take out too.
	removed map[string]bool
	// seen holds the marks and the commits that each party has ever had.
	seen map[*party]map[string]bool
	// commands lists the main workspace's, and wasImport tells those that brought the host's work.
	commands  []int64
	wasImport map[int64]bool
	snapshots []string
}

func TestEveryEditIsKeptOrNamedAsAConflict(t *testing.T) {
	for seed := range storetest.Seeds(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := startStory(t, seed)
			actions := []func(){
				s.editHost, s.editHost, s.editHost, s.editMain, s.editMain, s.editMain, s.editFork, s.editFork,
				s.export, s.export, s.bringIn, s.bringIn, s.merge, s.undo, s.undo, s.snapshotOrRestore,
			}
			for range 80 {
				pick(s, actions)()
			}
			s.converge()
			s.checkRepositories()
		})
	}
}

func pick[T any](s *story, among []T) T { return among[s.random.IntN(len(among))] }

func startStory(t *testing.T, seed uint64) *story {
	dir := t.TempDir()
	s := &story{
		t: t, random: rand.New(rand.NewPCG(seed, 0)), removed: map[string]bool{}, wasImport: map[int64]bool{},
		host: hostParty(t, t.TempDir()), main: workspaceParty(t, dir+"/main.db"),
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(strings.Join(s.steps, "\n"))
		}
	})
	script := "git init -q -b main"
	for _, name := range []string{"a", "b", "d/a", "d/e/c", "f/g"} {
		script += "; " + s.creation(name)
	}
	s.host.run(script + "; git add .; git commit -q -m first")
	ok(t, failure(transfer.Import(t.Context(), s.main.workspace.FS(), s.host.dir, "app", transfer.Options{})))
	ok(t, s.main.workspace.Fork(t.Context(), dir+"/fork.db", ""))
	s.fork = workspaceParty(t, dir+"/fork.db")
	s.seen = map[*party]map[string]bool{s.host: {}, s.main: {}, s.fork: {}}
	for party := range s.seen {
		s.look(party)
	}
	return s
}

func (s *story) note(format string, args ...any) {
	s.steps = append(s.steps, fmt.Sprintf(format, args...))
}

func (s *story) look(at *party) contents {
	found := at.contents()
	for mark := range found.edits {
		s.seen[at][mark] = true
	}
	return found
}

func (s *story) mark() string {
	s.marks++
	return fmt.Sprint("edit", s.marks)
}

func (s *story) creation(name string) string {
	var text string
	for slot := range 4 {
		text += fmt.Sprintf(`slot%d %s\nbetween %d\n`, slot, s.mark(), slot)
	}
	return fmt.Sprintf("mkdir -p $(dirname %s); printf '%s' > %s", name, text, name)
}

// freeName returns a path that a file can take. Few names are used, so that the parties collide.
func (s *story) freeName(paths []string) string {
	for {
		name := pick(s, []string{"", "", "d/", "d/e/", "f/", "a/"}) + pick(s, []string{"a", "b", "c", "d", "g", "h"})
		if !slices.ContainsFunc(paths, func(other string) bool {
			return strings.HasPrefix(other+"/", name+"/") || strings.HasPrefix(name, other+"/")
		}) {
			return name
		}
	}
}

func (s *story) randomScript(paths []string) string {
	const tidy = "; find . -name .git -prune -o -type d -empty -print | xargs -r rmdir -p --ignore-fail-on-non-empty 2>/dev/null || true"
	choice := s.random.IntN(12)
	if len(paths) < 3 || choice == 0 && len(paths) < 12 {
		name := s.freeName(paths)
		return "rm -rf " + name + "; " + s.creation(name)
	}
	name := pick(s, paths)
	switch choice {
	case 1:
		return "rm " + name + tidy
	case 2:
		return fmt.Sprintf("rm -rf %[2]s; mkdir -p $(dirname %[2]s); mv %[1]s %[2]s", name, s.freeName(paths)) + tidy
	case 3:
		return fmt.Sprint("chmod ", pick(s, []string{"644", "755"}), " ", name)
	case 4, 5:
		return "git add -A; git commit -q --allow-empty -m " + s.mark()
	}
	slot := s.random.IntN(4)
	return fmt.Sprintf("sed -i 's/^slot%d .*/slot%d %s/' %s", slot, slot, s.mark(), name)
}

func (s *story) edit(at *party) int64 {
	before := s.look(at)
	script := s.randomScript(before.paths)
	if s.random.IntN(3) == 0 && !strings.HasPrefix(script, "git") {
		script = fmt.Sprintf("sed -i 's/^slot0 .*/slot0 %s/' %s; %s", s.mark(), pick(s, before.paths), script)
	}
	s.note("%s: %s", at.name, script)
	_, id := at.run(script)
	s.noteRemoved(before, s.look(at))
	return id
}

func (s *story) noteRemoved(before, after contents) {
	for mark := range before.edits {
		if after.edits[mark] == "" {
			s.removed[mark] = true
		}
	}
}

func (s *story) editHost() { s.edit(s.host) }
func (s *story) editFork() { s.edit(s.fork) }
func (s *story) editMain() { s.commands = append(s.commands, s.edit(s.main)) }

// undo takes back all or part of a recent command. The host's work that goes with an import is not
// removed on purpose: the host must keep it.
func (s *story) undo() {
	if len(s.commands) == 0 {
		return
	}
	id := pick(s, s.commands[max(0, len(s.commands)-3):])
	before := s.look(s.main)
	var undo sqlfs.Command
	var err error
	if s.random.IntN(2) == 0 {
		undo, err = s.main.workspace.Undo(s.t.Context(), id, false)
		s.note("undo %d: %v", id, err)
	} else {
		name := "app/" + pick(s, append(before.paths, "d", "f"))
		undo, err = s.main.workspace.UndoPaths(s.t.Context(), id, []string{name}, false)
		s.note("undo %d -- %s: %v", id, name, err)
	}
	if err != nil {
		return
	}
	s.commands, s.wasImport[undo.ID] = append(s.commands, undo.ID), s.wasImport[id]
	after := s.look(s.main)
	if !s.wasImport[id] {
		s.noteRemoved(before, after)
	}
}

func (s *story) snapshotOrRestore() {
	if len(s.snapshots) == 0 || s.random.IntN(2) == 0 {
		name := s.mark()
		s.note("snapshot %s", name)
		ok(s.t, s.main.workspace.CreateSnapshot(s.t.Context(), name))
		s.snapshots = append(s.snapshots, name)
		return
	}
	name := pick(s, s.snapshots)
	restore, err := s.main.workspace.RestoreSnapshot(s.t.Context(), name)
	ok(s.t, err)
	s.note("restore %s: command %d", name, restore.ID)
	s.commands, s.wasImport[restore.ID] = append(s.commands, restore.ID), true
}

func (s *story) export()  { s.transferAtRandom(s.main, s.host) }
func (s *story) bringIn() { s.transferAtRandom(s.host, s.main) }
func (s *story) merge()   { s.transferAtRandom(s.fork, s.main) }

func (s *story) transferAtRandom(from, to *party) {
	var options transfer.Options
	if paths := s.look(from).paths; s.random.IntN(5) == 0 && len(paths) > 0 {
		options.Only = []string{"/workspace/app/" + pick(s, paths)}
	}
	conflicts := s.transfer(from, to, options, nil)
	if conflicts != nil && s.random.IntN(4) > 0 {
		options.Force = true
		s.transfer(from, to, options, conflicts)
	}
}

func (s *story) carry(from, to *party, options transfer.Options) (report transfer.Report, err error) {
	ctx := s.t.Context()
	if to == s.host {
		return transfer.Export(ctx, from.workspace.FS(), "app", to.dir, options)
	}
	result, err := to.workspace.Change(ctx, "transfer", func(files *sqlfs.FS) (err error) {
		if from == s.host {
			report, err = transfer.Import(ctx, files, from.dir, "app", options)
		} else {
			report, err = transfer.Merge(ctx, files, from.workspace.FS(), options)
		}
		return err
	})
	if result.ChangeCount > 0 {
		s.note("the next is command %d", result.ID)
		s.commands, s.wasImport[result.ID] = append(s.commands, result.ID), from == s.host
	}
	return report, err
}

// transfer makes one and checks it. It returns the paths in conflict. Only those in forced may lose an edit.
func (s *story) transfer(from, to *party, options transfer.Options, forced []string) (conflicts []string) {
	source, before, seen := s.look(from), s.look(to), maps.Clone(s.seen[to])
	const hostState = "git rev-list --all; cat .git/logs/HEAD .git/config"
	hostBefore := s.host.output(hostState)
	report, err := s.carry(from, to, options)
	s.note("%s to %s, only %v, force %v: %v %v %v", from.name, to.name, options.Only, options.Force,
		report.Changes, report.References, err)
	after := s.look(to)
	if conflict, found := errors.AsType[*transfer.ConflictError](err); found {
		if after.listing != before.listing || s.host.output(hostState) != hostBefore {
			s.t.Fatal("a transfer with a conflict wrote something")
		}
		for _, note := range conflict.Conflicts {
			conflicts = append(conflicts, strings.TrimPrefix(note.Path, "/workspace/app/"))
		}
		return conflicts
	}
	ok(s.t, err)
	for mark, name := range before.edits {
		if after.edits[mark] == "" && !s.removed[mark] && !slices.Contains(forced, name) {
			s.t.Fatalf("%s has lost %s from %s", to.name, mark, name)
		}
	}
	s.noteRemoved(before, after)
	hostAfter := s.host.output(hostState + "; git diff --cached --exit-code")
	for line := range strings.Lines(hostBefore) {
		if !strings.Contains(hostAfter, line) {
			s.t.Fatalf("the host's repository has lost %s", line)
		}
	}
	if options.Only == nil {
		s.checkDelivered(from, to, source, after, seen)
	}
	return nil
}

func (s *story) checkDelivered(from, to *party, source, after contents, seen map[string]bool) {
	for mark, name := range source.edits {
		if !seen[mark] && after.edits[mark] == "" {
			s.t.Fatalf("%s in %s has not reached %s", mark, name, to.name)
		}
	}
	commit := strings.TrimSpace(from.output("git rev-parse HEAD"))
	if !seen[commit] && to.output("git branch --contains "+commit) == "" {
		s.t.Fatalf("the commit %s is on no branch of %s", commit, to.name)
	}
	s.seen[from][commit], s.seen[to][commit] = true, true
}

// converge wants the host and the workspace to be the same once each has had the other's changes.
func (s *story) converge() {
	for _, pair := range [][2]*party{{s.main, s.host}, {s.host, s.main}} {
		conflicts := s.transfer(pair[0], pair[1], transfer.Options{}, nil)
		if conflicts != nil && s.transfer(pair[0], pair[1], transfer.Options{Force: true}, conflicts) != nil {
			return // a directory with files of its own is in the way, which no force removes
		}
	}
	if host, main := s.host.contents().listing, s.main.contents().listing; host != main {
		s.t.Fatalf("the host has\n%s\nand the workspace\n%s", host, main)
	}
}

func (s *story) checkRepositories() {
	const fsck = "git fsck --strict --no-dangling"
	s.host.run(fsck)
	for _, side := range []*party{s.main, s.fork} {
		copied := hostParty(s.t, s.t.TempDir())
		ok(s.t, failure(transfer.Export(s.t.Context(), side.workspace.FS(), "app", copied.dir, transfer.Options{})))
		copied.run(fsck)
	}
}
