package bisect

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

func (s *search) marked(verdict string) (ids []object.ID) {
	for _, ref := range s.Refs.List(marks) {
		if strings.HasPrefix(ref.Name, marks+verdict+"-") {
			ids = append(ids, ref.ID)
		}
	}
	return ids
}

func (s *search) wait(bad object.ID, good []object.ID) {
	status := "both good and bad commits"
	if len(good) > 0 {
		status = "bad commit, " + repo.Plural(len(good), "good commit") + " known"
	} else if !bad.IsZero() {
		status = "good commit(s), bad commit known"
	}
	s.Stdout.Line("status: waiting for " + status)
	s.log("# status: waiting for %s", status)
}

func (s *search) checkOut(id object.ID) error {
	if err := s.Git("checkout", "-q", id.String(), "--"); err != nil {
		return err
	}
	s.Stdout.Line(s.title(id))
	return nil
}

// suspects returns the commits that may be the first bad one, oldest first.
func (s *search) suspects(bad object.ID, good []object.ID) []*revwalk.Node {
	w := revwalk.New(s.Repo)
	w.Tips, w.Order, w.Reverse = []revwalk.Tip{{ID: bad}}, revwalk.ByCommitDate, true
	w.FirstParent, w.KeepsAncestry = s.HasState("BISECT_FIRST_PARENT"), true
	if names := strings.Trim(s.State("BISECT_NAMES"), " '\n"); names != "" {
		w.Paths = s.Pathspec(strings.Split(strings.ReplaceAll(names, `'\''`, "'"), "' '"))
	}
	for _, id := range good {
		w.Tips = append(w.Tips, revwalk.Tip{ID: id, Excluded: true})
	}
	return slices.Collect(w.All)
}

// next checks out the commit that best halves the suspects, or names the last of them.
func (s *search) next() error {
	bad, good, skipped := s.Refs.ID(marks+s.bad), s.marked(s.good), s.marked("skip")
	if bad.IsZero() || len(good) == 0 {
		s.wait(bad, good)
		return nil
	}
	if slices.Contains(good, bad) {
		s.Stdout.Printf("%s was both %s and %s\n", bad, s.good, s.bad)
		return command.Exit(1)
	}
	for _, base := range revision.MergeBases(s.Repo, bad, good...) {
		if base == bad {
			s.Notef("Some %s revs are not ancestors of the %s rev.\ngit bisect cannot work properly in this case.\n"+
				"Maybe you mistook %[1]s and %[2]s revs?", s.good, s.bad)
			return command.Exit(1)
		}
		if !slices.Contains(good, base) && !slices.Contains(skipped, base) {
			s.Stdout.Line("Bisecting: a merge base must be tested")
			return s.checkOut(base)
		}
	}
	suspects := s.suspects(bad, good)
	if len(suspects) == 0 {
		return s.Failf("No testable commit found.")
	}
	if len(suspects) == 1 {
		s.Stdout.Printf("%s is the first %s commit\n", suspects[0].ID, s.bad)
		s.log("# first %s commit: %s", s.bad, s.title(suspects[0].ID))
		s.finished = true
		s.Stdout.Text(s.Capture("show", "--stat", "--summary", "--no-decorate", suspects[0].ID.String()))
		return nil
	}
	best, reach := s.middle(suspects, skipped)
	if best == nil {
		s.Stdout.Printf("There are only 'skip'ped commits left to test.\nThe first %s commit could be any of:\n", s.bad)
		for _, n := range suspects {
			s.Stdout.Line(n.ID.String())
		}
		s.Stdout.Line("We cannot bisect more!")
		return command.Exit(2)
	}
	all := len(suspects)
	steps := bits.Len(uint(all)) - 1
	if 1<<steps >= 3*(all-1<<steps) {
		steps--
	}
	s.Stdout.Printf("Bisecting: %s left to test after this (roughly %s)\n",
		repo.Plural(all-reach-1, "revision"), repo.Plural(steps, "step"))
	return s.checkOut(best.ID)
}

// middle returns the commit that has nearest to half of the suspects in its history, and how many.
func (s *search) middle(suspects []*revwalk.Node, skipped []object.ID) (best *revwalk.Node, bestReach int) {
	reaches, all := map[*revwalk.Node]int{}, len(suspects)
	balance := func(reach int) int { return min(reach, all-reach) }
	for _, n := range suspects[:all-1] {
		s.CheckInterrupt()
		reach := 1
		if len(n.Shown) == 1 {
			reach += reaches[n.Shown[0]]
		} else {
			reach += countAncestors(n, reaches)
		}
		// Of three, git takes the second.
		better := balance(reach) > balance(bestReach) || all == 3 && reach == 2
		reaches[n] = reach
		if better && !slices.Contains(skipped, n.ID) {
			best, bestReach = n, reach
		}
	}
	return best, bestReach
}

func countAncestors(n *revwalk.Node, among map[*revwalk.Node]int) int {
	seen := map[*revwalk.Node]bool{}
	for pending := slices.Clone(n.Shown); len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; among[next] > 0 && !seen[next] {
			seen[next], pending = true, append(pending, next.Shown...)
		}
	}
	return len(seen)
}
