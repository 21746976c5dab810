// Package sequencer replays commits: git cherry-pick, revert and rebase.
//
// What is left to do lives in the same files as real git's, so either can resume what the other began.
package sequencer

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "cherry-pick", Usage: "[OPTION]... COMMIT...", Summary: "Apply commits again.", Run: runSeries},
	{Name: "revert", Usage: "[OPTION]... COMMIT...", Summary: "Commit the reverse of commits.", Run: runSeries},
	{Name: "rebase", Usage: "[OPTION]... [UPSTREAM [BRANCH]]", Summary: "Move commits to another base.", Run: runRebase},
}

// step is a line of a list of things to do.
type step struct {
	verb string
	// flag is fixup's -C or -c.
	flag   string
	commit *object.Commit
	// rest is the subject, or exec's script.
	rest string
}

func stepFor(verb string, commit *object.Commit) step {
	return step{verb: verb, commit: commit, rest: commit.Subject()}
}

func (s step) folds() bool { return s.verb == "fixup" || s.verb == "squash" }

func formatSteps(steps []step, name func(id object.ID) string) string {
	var text strings.Builder
	for _, s := range steps {
		words := []string{s.verb, s.flag, "", s.rest}
		if s.commit != nil {
			words[2] = name(s.commit.ID)
		}
		text.WriteString(strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ") + "\n")
	}
	return text.String()
}

// parseSteps reads a list. It prints what is wrong with each bad line, and then returns status 1.
func parseSteps(r *repo.Repo, text string) (steps []step, err error) {
	for number, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, commit.CommentMark(r.Session)) {
			continue
		}
		s, ok := parseStep(r, line)
		steps = append(steps, s)
		if !ok {
			err = r.Failf("invalid line %d: %s", number+1, line)
		}
	}
	return steps, err
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexAny(text+" ", " \t")
	return text[:end], strings.TrimLeft(text[end:], " \t")
}

func parseStep(r *repo.Repo, line string) (s step, ok bool) {
	s.verb, s.rest = cutWord(line)
	if at := strings.Index("presfxbd", s.verb); len(s.verb) == 1 && at >= 0 {
		s.verb = strings.Fields("pick reword edit squash fixup exec break drop")[at]
	}
	switch s.verb {
	case "exec":
		return s, s.rest != ""
	case "break", "noop":
		return s, s.rest == ""
	case "pick", "revert", "reword", "edit", "squash", "fixup", "drop":
	default:
		return s, false
	}
	name, rest := cutWord(s.rest)
	if s.verb == "fixup" && (name == "-C" || name == "-c") {
		s.flag = name
		name, rest = cutWord(rest)
	}
	id, ok := revision.Commit(r, name)
	if ok {
		s.commit, s.rest = r.Objects.Commit(id), rest
	}
	return s, ok
}

// autosquash moves each "fixup! X", "squash! X" and "amend! X" to just after X.
func autosquash(r *repo.Repo, steps []step) (arranged []step) {
	var groups [][]step
	for _, s := range steps {
		at := -1
		if target, marked := stripMarks(s.rest); marked {
			id, _ := revision.Commit(r, target)
			for _, matches := range []func(step) bool{
				func(other step) bool { return other.rest == target },
				func(other step) bool { return other.commit.ID == id },
				func(other step) bool { return strings.HasPrefix(other.rest, target) },
			} {
				if at < 0 {
					at = slices.IndexFunc(groups, func(group []step) bool { return slices.ContainsFunc(group, matches) })
				}
			}
		}
		if at < 0 {
			groups = append(groups, []step{s})
			continue
		}
		if s.verb, _, _ = strings.Cut(s.rest, "!"); s.verb == "amend" {
			s.verb, s.flag = "fixup", "-C"
		}
		groups[at] = append(groups[at], s)
	}
	return slices.Concat(groups...)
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
