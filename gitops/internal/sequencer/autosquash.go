package sequencer

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// autosquash moves each "fixup! X", "squash! X" and "amend! X" to just after X, and after those that
// were moved there before it.
func autosquash(r *repo.Repo, steps []step) (arranged []step) {
	var roots []int
	followers := map[int][]int{}
	subjects := make([]string, len(steps))
	for i, s := range steps {
		at := -1
		if s.commit != nil {
			subjects[i] = s.commit.Subject()
			at = findTarget(r, subjects[i], steps[:i], subjects[:i])
		}
		if at < 0 {
			roots = append(roots, i)
			continue
		}
		steps[i].verb, _, _ = strings.Cut(subjects[i], "!")
		if steps[i].verb == "amend" {
			steps[i].verb, steps[i].flag = "fixup", "-C"
		}
		followers[at] = append(followers[at], i)
	}
	var visit func(places []int)
	visit = func(places []int) {
		for _, at := range places {
			arranged = append(arranged, steps[at])
			visit(followers[at])
		}
	}
	visit(roots)
	return arranged
}

// findTarget returns the step that a marked subject names: by its subject, its commit, or the start of
// its subject. It returns -1 if there is none.
func findTarget(r *repo.Repo, subject string, steps []step, subjects []string) int {
	target, marked := stripMarks(subject)
	if !marked || target == "" {
		return -1
	}
	if at := slices.Index(subjects, target); at >= 0 {
		return at
	}
	if id, ok := revision.Commit(r, target); ok {
		if at := slices.IndexFunc(steps, func(s step) bool { return s.commit != nil && s.commit.ID == id }); at >= 0 {
			return at
		}
	}
	return slices.IndexFunc(subjects, func(other string) bool { return strings.HasPrefix(other, target) })
}

func stripMarks(subject string) (target string, marked bool) {
	for {
		mark, rest, _ := strings.Cut(subject, "! ")
		if mark != "fixup" && mark != "squash" && mark != "amend" {
			return subject, marked
		}
		subject, marked = strings.TrimSpace(rest), true
	}
}
