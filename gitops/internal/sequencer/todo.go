// Package sequencer replays commits: git cherry-pick, revert and rebase.
//
// What is left to do lives in the same files as real git's, so either can resume what the other began.
package sequencer

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/trailers"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "cherry-pick", Usage: "[OPTION]... COMMIT...", Summary: "Apply commits again.", Run: runSeries},
	{Name: "revert", Usage: "[OPTION]... COMMIT...", Summary: "Commit the reverse of commits.", Run: runSeries},
	{Name: "rebase", Usage: "[OPTION]... [UPSTREAM [BRANCH]]", Summary: "Move commits to another base.", Run: runRebase},
}

// letters holds the short form of each verb.
func letters() map[string]string {
	return map[string]string{
		"pick": "p", "reword": "r", "edit": "e", "squash": "s", "fixup": "f", "exec": "x", "break": "b", "drop": "d",
		"label": "l", "reset": "t", "merge": "m", "update-ref": "u",
	}
}

// remark is the verb of a blank line or a comment, which only the editor sees.
const remark = ""

// step is a line of a list of things to do.
type step struct {
	verb string
	// flag is the -C or -c of fixup and merge.
	flag   string
	commit *object.Commit
	// rest is the subject, exec's script, or the labels or the reference that the step is about.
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
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, trailers.CommentMark(r.Session)) {
			continue
		}
		s, ok := parseStep(r, line)
		if !ok {
			err = r.Failf("invalid line %d: %s", number+1, line)
			continue
		}
		steps = append(steps, s)
	}
	return steps, err
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexAny(text+" ", " \t")
	return text[:end], strings.TrimLeft(text[end:], " \t")
}

func parseStep(r *repo.Repo, line string) (s step, ok bool) {
	s.verb, s.rest = cutWord(line)
	if len(s.verb) == 1 {
		for verb, letter := range letters() {
			if letter == s.verb {
				s.verb = verb
			}
		}
	}
	name, rest := cutWord(s.rest)
	hasFlag := name == "-C" || name == "-c"
	switch s.verb {
	case "exec", "reset":
		return s, s.rest != ""
	case "label":
		return s, refs.ValidName(labelPrefix + s.rest)
	case "update-ref":
		return s, refs.ValidName(s.rest) && strings.HasPrefix(s.rest, "refs/")
	case "break", "noop":
		return s, s.rest == ""
	case "merge", "fixup":
		if hasFlag {
			s.flag = name
			name, rest = cutWord(rest)
		} else if s.verb == "merge" {
			return s, s.rest != ""
		}
	case "pick", "revert", "reword", "edit", "squash", "drop":
	default:
		return s, false
	}
	id, ok := revision.Commit(r, name)
	if ok {
		s.commit, s.rest = r.Reusable(id), rest
	}
	return s, ok
}
