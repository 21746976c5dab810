package repository

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/transfer/internal/base"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// Direction says what kind of transfer a merge is part of.
type Direction struct {
	// Verb goes in reflogs, and Place names the target in messages.
	Verb, Place string
	// Prefix is where a reference arrives if it cannot take its own name.
	Prefix string
	// Source is the slot of the giving side. If it is the base's own workspace, the target is the host.
	Source base.Slot
}

// The three directions.
var (
	Export    = Direction{"export", "on the host", "computerfs", base.Own}
	Import    = Direction{"import", "in the workspace", "computerfs-host", base.Peer}
	MergeFork = Direction{"merge", "in the workspace", "computerfs-fork", base.Peer}
)

// Merge carries the references that have moved in one repository to another, with their objects.
//
// On the host a branch only ever moves forward, and none is deleted. A workspace has undo, so there a
// reference that nobody has touched follows the source wherever it goes.
type Merge struct {
	Direction
	Source, Target *Repository
	// State is brought up to date.
	State         State
	Force, DryRun bool
	// Done has a sentence for each reference.
	Done []string

	from, to references
	// before is State as it was, and started is the target's references as they were.
	before  State
	started references
	history wiring.Repository
}

func (m *Merge) toHost() bool { return m.Direction.Source == base.Own }

func (m *Merge) say(format string, args ...any) {
	m.Done = append(m.Done, fmt.Sprintf(format, args...))
}

func sortedNames[V any](values map[string]V) []string { return slices.Sorted(maps.Keys(values)) }

// Run does the merge. What it has done before an error is in State and Done.
func (m *Merge) Run(ctx context.Context) (err error) {
	if !m.Source.IsWhole() {
		return ErrNotRepository
	}
	if m.from, err = m.Source.readReferences(); err != nil {
		return err
	}
	changed := m.changedNames()
	if len(changed) == 0 {
		return nil
	}
	if m.to, err = m.Target.readReferences(); err != nil {
		return err
	}
	m.before, m.started = maps.Clone(m.State), maps.Clone(m.to)
	inspected := m.Source
	if !m.toHost() {
		inspected = m.Target
		if m.DryRun {
			m.describe(changed)
			return nil
		}
		if err := copyObjects(m.Source, m.Target); err != nil {
			return err
		}
	}
	return git.Inspect(ctx, inspected.Side.(*side.Workspace).FS, inspected.GitDir, func(history wiring.Repository) error {
		m.history = history
		return m.carry(changed)
	})
}

// changedNames returns the references to deal with: the deleted ones first, and HEAD last.
func (m *Merge) changedNames() (names []string) {
	for _, name := range sortedNames(m.State) {
		if m.from[name] == "" && m.State[name].seen[m.Direction.Source] != "" {
			names = append(names, name)
		}
	}
	for _, name := range sortedNames(m.from) {
		if name != head && m.isCarried(name) && m.hasMoved(name) {
			names = append(names, name)
		}
	}
	if m.hasMoved(head) {
		names = append(names, head)
	}
	return names
}

// hasMoved counts, under force, a value that once had to go under another name.
func (m *Merge) hasMoved(name string) bool {
	was := m.State[name]
	return m.from[name] != was.seen[m.Direction.Source] || m.Force && !m.toHost() && m.from[name] != was.agreed
}

func (m *Merge) isCarried(name string) bool {
	if name == stash {
		return m.Direction != Import
	}
	kind, rest, _ := strings.Cut(strings.TrimPrefix(name, "refs/"), "/")
	if m.toHost() {
		// A script must not say what a remote holds, or what stands in for a commit.
		cameFromElsewhere := strings.HasPrefix(rest, Import.Prefix+"/")
		return slices.Contains([]string{branches, tags, notes}, "refs/"+kind+"/") && !cameFromElsewhere
	}
	cameFromHere := m.Direction == Import && strings.HasPrefix(rest, Export.Prefix+"/")
	return !cameFromHere && !slices.Contains([]string{"bisect", "worktree", "rewritten"}, kind)
}

// describe is a dry run into a workspace, which cannot follow history before it has the objects.
func (m *Merge) describe(names []string) {
	for _, name := range names {
		switch value := m.from[name]; value {
		case m.to[name]:
		case "":
			m.say("%s has been deleted", label(name))
		default:
			also := ""
			if has := m.to[name]; has != "" && has != m.State[name].agreed {
				also = ", and has also changed " + m.Place
			}
			m.say("%s has moved to %s%s", label(name), short(value), also)
		}
	}
}

func (m *Merge) carry(names []string) error {
	if m.toHost() {
		if err := m.sendObjects(names); err != nil {
			return err
		}
	}
	for _, name := range names {
		var err error
		switch {
		case m.from[name] == "":
			err = m.carryDeletion(name)
		case m.from[name] == m.to[name]:
			m.State.agree(name, m.from[name])
		case name == head:
			err = m.carryHead()
		default:
			err = m.carryReference(name)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", label(name), err)
		}
	}
	return nil
}

func (m *Merge) sendObjects(names []string) error {
	var tips, known, perhaps []string
	for _, name := range names {
		if value := m.from[name]; isID(value) && value != m.to[name] && m.history.Has(value) {
			tips = append(tips, value)
		}
	}
	for _, value := range m.to {
		if isID(value) {
			known = append(known, value)
		}
	}
	// The host may have moved on to commits that the workspace has never seen, and pruned old ones.
	for _, was := range m.State {
		for _, value := range slices.Compact([]string{was.agreed, was.seen[base.Own], was.seen[base.Peer]}) {
			if isID(value) {
				perhaps = append(perhaps, value)
			}
		}
	}
	slices.Sort(known)
	perhaps = slices.DeleteFunc(perhaps, func(id string) bool {
		_, found := slices.BinarySearch(known, id)
		return found
	})
	pack := m.history.Pack(tips, append(known, m.Target.having(perhaps)...))
	for _, commit := range pack.Shallow {
		if !slices.Contains(m.Target.shallow(), commit) {
			return fmt.Errorf("the commit %s lacks its parents: run git fetch --unshallow in the workspace", short(commit))
		}
	}
	if pack.Name == "" || m.DryRun {
		return nil
	}
	return m.Target.receive(pack)
}
