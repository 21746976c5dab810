package repository

import (
	"errors"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/transfer/internal/side"
)

// markSeen records that the source's value has been dealt with, though the target has another.
func (m *Merge) markSeen(name string) {
	was := m.State[name]
	was.seen[m.Direction.Source] = m.from[name]
	m.State[name] = was
	if was.seen == [2]string{} {
		delete(m.State, name)
	}
}

func (m *Merge) update(name, value, how string) error {
	if m.DryRun {
		m.to[name] = value
		return nil
	}
	return m.Target.update(m.to, name, value, "computerfs "+m.Verb+": "+how)
}

func (m *Merge) carryDeletion(name string) error {
	has := m.to[name]
	if has == "" {
		delete(m.State, name)
		return nil
	}
	isCheckedOut := name == m.to.branch() || m.Target.isUsedElsewhere(name)
	if m.toHost() || has != m.State[name].agreed || isCheckedOut || !m.isCarried(name) {
		if strings.HasPrefix(name, branches) {
			m.say("%s was deleted, and is kept %s", label(name), m.Place)
		}
		m.markSeen(name)
		return nil
	}
	if err := m.update(name, "", "deleted"); err != nil {
		return err
	}
	delete(m.State, name)
	m.say("%s is deleted (it was at %s)", label(name), short(has))
	return nil
}

func (m *Merge) carryReference(name string) error {
	value, has := m.from[name], m.to[name]
	if !m.history.Has(value) {
		m.say("%s is left out: its object %s is missing", label(name), short(value))
		return nil
	}
	how, refusal := m.judge(name)
	if refusal == nil {
		// What is in the way now, such as a staged change, may be gone at the next try.
		if refusal = m.move(name, value, how); refusal != nil {
			return m.setAside(name, value, refusal)
		}
		m.State.agree(name, value)
		if !strings.HasPrefix(name, remotes) {
			m.say("%s: %s, now at %s", label(name), how, short(value))
		}
		return nil
	}
	if !strings.HasPrefix(name, tags) && m.history.IsAncestor(value, has) {
		if m.history.IsAncestor(value, m.State[name].seen[m.Direction.Source]) {
			m.say("%s went back to %s, and stays at %s %s", label(name), short(value), short(has), m.Place)
		}
		m.markSeen(name)
		return nil
	}
	return m.setAsideForGood(name, value, refusal)
}

// judge says how a reference may take the source's value, or why it may not.
func (m *Merge) judge(name string) (how string, refusal error) {
	value, has, agreed := m.from[name], m.to[name], m.State[name].agreed
	isForward := !strings.HasPrefix(name, tags) && m.history.IsAncestor(has, value)
	switch {
	case name == stash:
		return "", errors.New("stashes are not merged")
	case has == "" && m.to.inTheWay(name):
		return "", fmt.Errorf("its name clashes with another reference %s", m.Place)
	case has == "":
		return "created", nil
	case isForward && m.toHost() && agreed != "" && !m.history.IsAncestor(agreed, has):
		return "", fmt.Errorf("it has been moved back %s", m.Place)
	case isForward:
		return "fast-forward", nil
	case !m.toHost() && (has == agreed || m.Force || strings.HasPrefix(name, remotes)):
		return "moved", nil
	case has == agreed:
		return "", errors.New("that would drop commits")
	}
	return "", fmt.Errorf("it has also changed %s", m.Place)
}

// move changes a reference or HEAD, and the index with it if the checkout's commit changes. The index
// goes first: after a kill in between, it already has what the next try wants.
func (m *Merge) move(name, value, how string) error {
	branch := name
	if name == head {
		branch = branchOf(value)
	}
	if branch != "" && m.Target.isUsedElsewhere(branch) {
		return fmt.Errorf("another worktree or a rebase is using it %s", m.Place)
	}
	if (name == head || name == m.to.branch()) && !m.Target.isBare() {
		if m.Target.isBusy() {
			return fmt.Errorf("a merge, a rebase or the like is under way %s", m.Place)
		}
		if err := m.moveIndex(m.to.commitOf(m.to[head]), m.to.commitOf(value)); err != nil {
			return fmt.Errorf("%w %s", err, m.Place)
		}
	}
	return m.update(name, value, how)
}

func (m *Merge) moveIndex(from, to string) error {
	if from == to {
		return nil
	}
	name := m.Target.GitDir + "/index"
	// A workspace starts with what its source had staged, and the source may commit a later version.
	var superseded func(ids []string) []string
	if !m.toHost() {
		superseded = m.Source.having
	}
	moved := func() ([]byte, error) {
		file, err := m.Target.Side.Stat(name)
		if file == nil {
			if err != nil {
				return nil, err
			}
			return m.history.MoveIndex(nil, 0, from, to, nil)
		}
		index, err := side.Load(m.Target.Side, file)
		if err == nil {
			index, err = m.Target.joinIndex(index)
		}
		if err != nil {
			return nil, err
		}
		return m.history.MoveIndex(index, file.Mtime.Unix(), from, to, superseded)
	}
	if m.DryRun {
		_, err := moved()
		return err
	}
	return m.Target.Side.EditLocked(name, moved)
}

// carryHead has the target follow the source to another branch or commit, since its files do, unless
// its own user has switched or committed meanwhile.
func (m *Merge) carryHead() error {
	value, has := m.from[head], m.started[head]
	commit, branch := m.from.commitOf(value), branchOf(value)
	var refusal error
	switch {
	case m.Target.isBare():
		m.markSeen(head)
		return nil
	case !m.isUntouched(has) && (m.toHost() || !m.Force):
		refusal = fmt.Errorf("it has also changed %s", m.Place)
	case branch != "" && (m.to[branch] != commit || commit == ""):
		refusal = fmt.Errorf("%s is not the same %s", label(branch), m.Place)
	case branch == "" && !m.history.Has(commit):
		m.say("HEAD is left out: its commit %s is missing", short(commit))
		return nil
	case branch == "" && branchOf(has) != "" && m.toHost():
		refusal = errors.New("it is detached")
	case m.toHost() && isID(has) && !m.history.IsAncestor(has, commit) && !m.isReferenced(has):
		refusal = errors.New("that would drop commits")
	default:
		refusal = m.move(head, value, "switched")
	}
	if refusal == nil {
		m.State.agree(head, value)
		m.say("HEAD: switched from %s to %s", short(has), short(value))
		return nil
	}
	if branch == "" && !m.history.IsAncestor(commit, m.to.commitOf(has)) {
		return m.setAsideForGood(head, commit, refusal)
	}
	m.say("HEAD stays at %s, and does not switch to %s, because %v", short(has), short(value), refusal)
	m.markSeen(head)
	return nil
}

// isReferenced reports whether any of the target's references but HEAD leads to a commit.
func (m *Merge) isReferenced(commit string) bool {
	for name, value := range m.to {
		if name != head && (value == commit || m.history.IsAncestor(commit, value)) {
			return true
		}
	}
	return false
}

// isUntouched reports whether the target's HEAD, and its commit, were as the two sides last agreed.
func (m *Merge) isUntouched(has string) bool {
	branch := branchOf(has)
	sameCommit := branch == "" || m.started[branch] == m.before[branch].agreed || m.to[branch] == m.from[branch]
	return has == m.before[head].agreed && sameCommit
}

// setAside gives the source's value another name, at which nothing is lost by it.
func (m *Merge) setAside(name, value string, refusal error) error {
	kind, rest := branches, strings.TrimPrefix(name, "refs/")
	if first, after, found := strings.Cut(rest, "/"); found {
		kind, rest = "refs/"+first+"/", after
	}
	prefix := m.Prefix + "/"
	if m.to[kind+m.Prefix] != "" {
		prefix = m.Prefix + "-"
	}
	for number := 1; ; number++ {
		other := kind + prefix + rest
		if number > 1 {
			other = fmt.Sprint(kind, prefix, strings.ReplaceAll(rest, "/", "-"), "-", number)
		}
		has := m.to[other]
		isFree := has == "" && !m.to.inTheWay(other) || kind != tags && m.history.IsAncestor(has, value)
		if has != value && (!isFree || other == m.to.branch() || m.Target.isUsedElsewhere(other)) {
			continue
		}
		if has != value {
			if err := m.update(other, value, "from "+short(name)); err != nil {
				return err
			}
		}
		m.say("%s is stored as %s (%s), because %v", label(name), short(other), short(value), refusal)
		return nil
	}
}

func (m *Merge) setAsideForGood(name, value string, refusal error) error {
	err := m.setAside(name, value, refusal)
	if err == nil {
		m.markSeen(name)
	}
	return err
}

// label names a reference in a message.
func label(name string) string {
	if branch, found := strings.CutPrefix(name, branches); found {
		return "branch " + branch
	}
	if tag, found := strings.CutPrefix(name, tags); found {
		return "tag " + tag
	}
	return name
}

// short returns the usual short form of an object's name, a reference's, or a value of HEAD.
func short(value string) string {
	const digits = 7
	if isID(value) {
		return value[:digits]
	}
	value = strings.TrimPrefix(value, symbolicPrefix)
	return strings.TrimPrefix(strings.TrimPrefix(value, branches), tags)
}
