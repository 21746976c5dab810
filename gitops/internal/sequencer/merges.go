package sequencer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

const (
	labelPrefix = "refs/rewritten/"
	// newRoot is the label that starts a history with no parent.
	newRoot = "[new root]"
)

func (c *rebaser) setLabel(name string) error {
	// Real git deletes the labels that this file lists.
	c.SetState(stateDir+"refs-to-delete", c.State(stateDir+"refs-to-delete")+labelPrefix+name+"\n")
	return c.Refs.Set(labelPrefix+name, c.HeadID(), "rebase (label) '"+name+"'")
}

// findLabel returns the commit of a label, or else of a revision, and the name that a merge is given.
func (c *rebaser) findLabel(name string) (object.ID, string, error) {
	if id := c.Refs.ID(labelPrefix + name); !id.IsZero() {
		return id, labelPrefix + name, nil
	}
	id, ok := revision.Commit(c.Repo, name)
	if other, err := revision.Resolve(c.Repo, name); !ok && err == nil && c.Objects.Has(other) {
		kind, _ := c.Objects.Info(other)
		return id, "", c.Failf("object %s is a %s, not a commit", other, kind)
	}
	if !ok {
		return id, "", c.Failf("could not resolve '%s'", name)
	}
	return id, name, nil
}

// emptyRoot returns the commit that stands in for the parent which a root commit lacks.
func (c *rebaser) emptyRoot() object.ID {
	if !c.has("squash-onto") {
		empty := &object.Commit{Tree: c.WriteTree(&index.Index{}), Author: c.Author(), Committer: c.Committer()}
		c.SetState(stateDir+"squash-onto", c.WriteCommit(empty).String()+"\n")
	}
	return c.stateID(stateDir + "squash-onto")
}

func (c *rebaser) reset(s step) (err error) {
	var id object.ID
	name, _ := cutWord(s.rest)
	if s.rest == newRoot {
		id, name = c.emptyRoot(), newRoot
	} else if id, _, err = c.findLabel(name); err != nil {
		return err
	}
	return c.advance(refs.Update{Name: refs.Head, New: id, Message: c.reflog("reset") + ": '" + name + "'"}, "reset")
}

func (c *rebaser) merge(s step) error {
	labels, subject, _ := strings.Cut(s.rest+" ", " # ")
	parents, names := []object.ID{c.HeadID()}, []string{}
	for label := range strings.FieldsSeq(labels) {
		id, name, err := c.findLabel(label)
		if err != nil {
			return err
		}
		parents, names = append(parents, id), append(names, name)
	}
	forward := refs.Update{Name: refs.Head, Message: "rebase: fast-forward"}
	switch {
	case len(names) == 0:
		return c.Failf("nothing to merge: '%s'", s.rest)
	case parents[0] == c.stateID(stateDir+"squash-onto") && len(names) == 1:
		forward.New = parents[1]
	case s.commit != nil && slices.Equal(s.commit.Parents, parents) && !c.has("no-fast-forward"):
		forward.New = s.commit.ID
	case len(names) == 1 && revision.IsAncestor(c.Repo, parents[1], parents[0]):
		return nil
	case s.commit != nil:
		return c.reworded(s, c.mergeAnew(s, names, s.commit.Message))
	default:
		kind := map[bool]string{true: "branch", false: "branches"}[len(names) == 1]
		usual := "Merge " + kind + " '" + strings.TrimSpace(labels) + "'"
		return c.mergeAnew(s, names, cmp.Or(strings.TrimSpace(subject), usual)+"\n")
	}
	if s.commit == nil || forward.New != s.commit.ID {
		return c.advance(forward, "merge")
	}
	return c.reworded(s, c.advance(forward, "merge"))
}

// reworded lets the user edit the message of a merge that has been made, if its step asks for that.
func (c *rebaser) reworded(s step, failure error) error {
	if failure != nil || s.flag != "-c" {
		return failure
	}
	if c.commit("merge", "--amend", "--allow-empty", "--edit") != nil {
		c.recordStop(s, s.commit.Message, true)
		return command.Exit(1)
	}
	return nil
}

// mergeAnew runs git merge. A conflict leaves its MERGE_HEAD, for --continue to commit.
func (c *rebaser) mergeAnew(s step, names []string, message string) error {
	args := []string{"merge", "--quiet", "--no-ff", "--no-log", "--no-verify", "--no-autostash", "--no-gpg-sign",
		"--no-verify-signatures", "--allow-unrelated-histories", "--message=" + message,
		map[bool]string{true: "--no-edit", false: "--edit"}[s.flag != ""]}
	if c.strategyName != "" && len(names) == 1 {
		args = append(args, "--strategy="+c.strategyName)
	}
	for _, word := range c.strategy {
		args = append(args, "--strategy-option="+word)
	}
	args = append(args, strings.Fields(c.State(stateDir+"allow_rerere_autoupdate"))...)
	if s.commit == nil {
		s.commit = &object.Commit{Author: c.Author()}
	}
	author := s.commit.Author
	child := c.dated(&author).Child(append(append(args, "--"), names...)...)
	commit.UseAuthorScript(child, commit.AuthorScript(author))
	child.Setenv("GIT_REFLOG_ACTION", c.reflog("merge"))
	err := child.Dispatch()
	fatal.Check(c.Refs.Set("ORIG_HEAD", c.stateID(stateDir+"orig-head"), ""))
	if err != nil && c.HasState("MERGE_HEAD") {
		c.recordStop(s, message, false)
		c.Notef("Could not apply %s... %s", c.Abbrev(cmp.Or(s.commit.ID, c.HeadID())), s.rest)
		return command.Exit(1)
	}
	return err
}
