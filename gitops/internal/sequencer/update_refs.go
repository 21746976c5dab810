package sequencer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
)

// refsFile has three lines for each reference that is to move when the rebase ends: its name, what it
// held at first, and what it is to hold, which is zero until its step is done.
const refsFile = stateDir + "update-refs"

type move struct{ from, to object.ID }

func (c *rebaser) readMoves() map[string]move {
	moves := map[string]move{}
	for lines := strings.Split(c.State(refsFile), "\n"); len(lines) >= 3; lines = lines[3:] {
		from, _ := object.ParseID(lines[1])
		to, _ := object.ParseID(lines[2])
		moves[lines[0]] = move{from, to}
	}
	return moves
}

func (c *rebaser) writeMoves(moves map[string]move) {
	if len(moves) == 0 {
		c.RemoveState(refsFile)
		return
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(moves)) {
		fmt.Fprintf(&text, "%s\n%s\n%s\n", name, moves[name].from, moves[name].to)
	}
	c.SetState(refsFile, text.String())
}

// withRefs adds a step for each branch that is at one of the commits, unless a working tree has it.
func (c *rebaseRequest) withRefs(steps []step) (all []step) {
	current, _ := c.Head()
	branches := map[object.ID][]string{}
	for _, ref := range slices.Backward(c.Refs.List(refs.Heads)) {
		if ref.Name != c.branch && ref.Name != current && ref.Target == "" {
			branches[ref.ID] = append(branches[ref.ID], ref.Name)
		}
	}
	for _, s := range steps {
		all = append(all, s)
		if s.commit == nil {
			continue
		}
		for _, name := range branches[s.commit.ID] {
			update := step{verb: "update-ref", rest: name}
			if checkout, busy := c.CheckedOut(name); busy {
				update = c.comment(fmt.Sprintf("Ref %s checked out at '%s'", name, checkout.Dir))
			}
			all = append(all, update, step{verb: remark})
		}
	}
	return all
}

func (c *rebaser) comment(text string) step {
	return step{verb: remark, rest: trailers.CommentMark(c.Session) + " " + text}
}

// trackRefs makes the waiting moves those of a list that the user may have changed.
func (c *rebaser) trackRefs(steps []step) {
	old := c.readMoves()
	moves := maps.Clone(old)
	maps.DeleteFunc(moves, func(_ string, m move) bool { return m.to.IsZero() })
	for _, s := range steps {
		if s.verb != "update-ref" {
			continue
		}
		known, ok := old[s.rest]
		if !ok {
			known.from = c.Refs.ID(s.rest)
		}
		moves[s.rest] = known
	}
	c.writeMoves(moves)
}

func (c *rebaser) markRef(name string) {
	moves := c.readMoves()
	m, known := moves[name]
	if !known {
		m.from = c.Refs.ID(name)
	}
	moves[name] = move{m.from, c.HeadID()}
	c.writeMoves(moves)
}

// moveRefs moves each reference, unless someone else has.
func (c *rebaser) moveRefs() (failure error) {
	var moved, failed string
	moves := c.readMoves()
	for _, name := range slices.Sorted(maps.Keys(moves)) {
		m := moves[name]
		if m.to.IsZero() {
			continue
		}
		err := c.Refs.Update(refs.Update{Name: name, Old: &m.from, New: m.to, Message: "rewritten during rebase"})
		if err != nil {
			failure, failed = c.Failf("update_ref failed for ref '%s': %w", name, err), failed+"\n\t"+name
			continue
		}
		moved += "\n\t" + name
	}
	if moved+failed != "" && !c.has("quiet") {
		c.Notef("Updated the following refs with --update-refs:%s", moved)
	}
	if failed != "" && !c.has("quiet") {
		c.Notef("Failed to update the following refs with --update-refs:%s", failed)
	}
	return failure
}
