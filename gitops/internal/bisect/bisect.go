// Package bisect is git bisect: a binary search for the commit that changed something.
package bisect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{{
	Name: "bisect", Usage: "start|good|bad|new|old|skip|run|log|view|terms|reset [ARGUMENT]...",
	Summary: "Search for the commit that broke something.", Run: run,
}}

const marks = "refs/bisect/"

type search struct {
	*repo.Repo
	// bad and good are the words for a commit after the change, and one before it.
	bad, good string
	finished  bool
}

func run(git *repo.Session) error {
	words := git.ParseWith(command.Parser{InOrder: true})
	if len(words) == 0 {
		return command.Usagef("need a command")
	}
	s := search{Repo: git.WorkRepo(), bad: "bad", good: "good"}
	action, rest := words[0], words[1:]
	if terms := strings.Fields(s.State("BISECT_TERMS")); len(terms) == 2 {
		s.bad, s.good = terms[0], terms[1]
	} else if action == "new" || action == "old" {
		s.bad, s.good = "new", "old"
	}
	switch {
	case action == "start":
		return s.start(rest)
	case action == "reset":
		return s.reset(rest)
	case !slices.Contains([]string{s.bad, s.good, "skip", "run", "log", "terms", "visualize", "view"}, action):
		return command.Usagef("unknown command: '%s'", action)
	case !s.HasState("BISECT_START"):
		s.Notef(`You need to start by "git bisect start"` + "\n")
		return command.Exit(1)
	case action == "run":
		return s.automate(rest)
	case action == "log":
		s.Stdout.Text(s.State("BISECT_LOG"))
		return nil
	case action == "visualize" || action == "view":
		return s.view(rest)
	case action == "terms":
		s.Stdout.Printf("Your current terms are %s for the old state\nand %s for the new state.\n", s.good, s.bad)
		return nil
	}
	return s.judge(action, rest)
}

// view runs git log on the commits that are still suspect.
func (s *search) view(options []string) error {
	words := slices.Concat([]string{"log"}, options, []string{marks + s.bad, "--not", "--glob=" + marks + s.good + "-*"})
	return s.Git(words...)
}

func (s *search) log(format string, args ...any) {
	s.SetState("BISECT_LOG", s.State("BISECT_LOG")+fmt.Sprintf(format, args...)+"\n")
}

func (s *search) title(id object.ID) string {
	return "[" + id.String() + "] " + s.Objects.Commit(id).Subject()
}

func quoteAll(words []string) (text string) {
	for _, word := range words {
		text += " " + repo.ShellQuote(word)
	}
	return text
}

func (s *search) clear() {
	for _, ref := range s.Refs.List(marks) {
		fatal.Check(s.Refs.Delete(ref.Name))
	}
	s.RemoveState("BISECT_LOG", "BISECT_TERMS", "BISECT_NAMES", "BISECT_FIRST_PARENT", "BISECT_EXPECTED_REV",
		"BISECT_ANCESTORS_OK", "BISECT_RUN", "BISECT_START")
}

func (s *search) start(args []string) error {
	var firstParent bool
	s.Args, s.bad, s.good = args, "bad", "good"
	names, paths, _ := s.ParseDashes(
		command.Flag("--first-parent", &firstParent, "follow only first parents"),
		command.Text("--term-bad --term-new=WORD", &s.bad, "say WORD for bad"),
		command.Text("--term-good --term-old=WORD", &s.good, "say WORD for good"),
	)
	ids, err := s.resolve(names)
	if err != nil {
		return err
	}
	branch, head := s.Head()
	origin := cmp.Or(strings.TrimSpace(s.State("BISECT_START")), refs.Short(branch), head.String())
	s.clear()
	s.SetState("BISECT_START", origin+"\n")
	s.SetState("BISECT_NAMES", quoteAll(paths)+"\n")
	if firstParent {
		s.SetState("BISECT_FIRST_PARENT", "\n")
	}
	for i, id := range ids {
		s.mark([]string{s.bad, s.good}[min(i, 1)], id)
	}
	s.log("git bisect start%s", quoteAll(args))
	if s.bad+s.good != "badgood" {
		s.saveTerms()
	}
	return s.next()
}

func (s *search) saveTerms() { s.SetState("BISECT_TERMS", s.bad+"\n"+s.good+"\n") }

func (s *search) resolve(names []string) (ids []object.ID, err error) {
	for _, name := range names {
		id, ok := revision.Commit(s.Repo, name)
		ids = append(ids, id)
		if !ok {
			return nil, s.Failf("Bad rev input: %s", name)
		}
	}
	return ids, nil
}

func (s *search) mark(verdict string, id object.ID) {
	name := marks + verdict
	if verdict != s.bad {
		name += "-" + id.String()
	}
	fatal.Check(s.Refs.Set(name, id, ""))
	s.saveTerms()
	s.log("# %s: %s", verdict, s.title(id))
}

func (s *search) judge(verdict string, names []string) error {
	if len(names) == 0 {
		names = []string{refs.Head}
	}
	ids, err := s.resolve(names)
	if err != nil {
		return err
	}
	for _, id := range ids {
		s.mark(verdict, id)
		s.log("git bisect %s %s", verdict, id)
	}
	return s.next()
}

func (s *search) reset(names []string) error {
	origin := strings.TrimSpace(s.State("BISECT_START"))
	if origin == "" {
		s.Stdout.Line("We are not bisecting.")
		return nil
	}
	if origin = append(names, origin)[0]; s.Git("checkout", origin, "--") != nil {
		return s.Failf("could not check out original HEAD '%s'. Try 'git bisect reset <commit>'.", origin)
	}
	s.clear()
	return nil
}

func (s *search) automate(words []string) error {
	if len(words) == 0 {
		return s.Failf("bisect run failed: no command provided.")
	}
	if s.Refs.ID(marks+s.bad).IsZero() || len(s.marked(s.good)) == 0 {
		return s.Failf("You need to give me at least one %s and one %s revision.", s.bad, s.good)
	}
	for script := quoteAll(words); !s.finished; {
		s.Stdout.Line("running " + script)
		verdict := s.bad
		switch status := s.RunScript(s.WorkTree, script); {
		case status == 0:
			verdict = s.good
		case status == 125:
			verdict = "skip"
		case status >= command.StatusCannotRun:
			return s.Failf("bisect run failed: exit code %d from '%s' is < 0 or >= 128", status, script)
		}
		if err := s.judge(verdict, nil); err != nil {
			return err
		}
	}
	s.Stdout.Text("bisect found first bad commit")
	return nil
}
