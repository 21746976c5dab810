package checkout

import (
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// DetachedAdvice is the format of what git says on leaving a branch for a commit.
const DetachedAdvice = `Note: switching to '%s'.

You are in 'detached HEAD' state. You can look around, make experimental
changes and commit them, and you can discard any commits you make in this
state without impacting any branches by switching back to a branch.

If you want to create a new branch to retain commits you create, you may
do so (now or later) by using -c with the switch command. Example:

  git switch -c <new-branch-name>

Or undo this operation with:

  git switch -

Turn off this advice by setting config variable advice.detachedHead to false
`

func (s *switcher) announce(branchExisted bool) {
	if s.from.branch == "" && s.from.commit != s.to.commit && !s.from.commit.IsZero() {
		s.announceDeparture()
	}
	switch name := refs.Short(s.to.branch); {
	case name == "":
		if s.from.branch != "" && !s.detach && s.Config().Bool("advice.detachedHead", true) {
			s.Notef(DetachedAdvice, s.name)
		}
		s.Notef("HEAD is now at %s", s.describe(s.to.commit))
	case s.to.branch == s.from.branch && s.recreate && branchExisted:
		s.Notef("Reset branch '%s'", name)
	case s.to.branch == s.from.branch && s.create == "":
		s.Notef("Already on '%s'", name)
	case s.create != "" && branchExisted:
		s.Notef("Switched to and reset branch '%s'", name)
	case s.create != "":
		s.Notef("Switched to a new branch '%s'", name)
	default:
		s.Notef("Switched to branch '%s'", name)
	}
}

// describe returns the short name and subject of a commit at which HEAD is detached.
func (s *switcher) describe(commit object.ID) string {
	if strings.EqualFold(s.Getenv("GIT_PRINT_SHA1_ELLIPSIS"), "yes") {
		return strings.Replace(s.Oneline(commit), " ", "... ", 1)
	}
	return s.Oneline(commit)
}

// announceDeparture warns of the commits that only the detached HEAD led to.
func (s *switcher) announceDeparture() {
	const shown = 4
	left := strings.Fields(s.Capture("rev-list", s.from.commit.String(), "--not", "--all"))
	if len(left) == 0 {
		s.Notef("Previous HEAD position was %s", s.describe(s.from.commit))
		return
	}
	s.Notef("Warning: you are leaving %s behind, not connected to\nany of your branches:\n",
		repo.Plural(len(left), "commit"))
	for i, name := range left {
		if i == shown && len(left) > shown+1 {
			s.Notef(" ... and %d more.", len(left)-shown)
			break
		}
		id, _ := object.ParseID(name)
		s.Notef("  %s", s.Oneline(id))
	}
	if !s.Config().Bool("advice.detachedHead", true) {
		s.Notef("")
		return
	}
	pronoun := "it"
	if len(left) > 1 {
		pronoun = "them"
	}
	s.Notef("\nIf you want to keep %s by creating a new branch, this may be a good time\nto do so with:\n\n"+
		" git branch <new-branch-name> %s\n", pronoun, s.Abbrev(s.from.commit))
}
