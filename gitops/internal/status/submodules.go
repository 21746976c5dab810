package status

import (
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// hasNewCommits reports whether a submodule is on another commit than the staged one.
func (f *File) hasNewCommits() bool {
	change := f.Unstaged
	return change.Status == changes.Modified && change.New.Mode == object.ModeSubmodule && change.New.ID != change.Old.ID
}

// shortCode is Code for the short format, which tells what has changed in a submodule.
func (f *File) shortCode() string {
	switch dirt := f.Unstaged.New.Dirt; {
	case f.hasNewCommits() || !dirt.Any() || f.Unstaged.Status != changes.Modified:
		return f.Code()
	case dirt.Modified:
		return f.Code()[:1] + "m"
	}
	return f.Code()[:1] + "?"
}

// submoduleChanges returns the letters of version 2, and the words of the long format.
func (f *File) submoduleChanges() (letters string, words []string) {
	for _, kind := range [...]struct {
		holds         bool
		letter, words string
	}{
		{f.hasNewCommits(), "C", "new commits"},
		{f.Unstaged.New.Dirt.Modified, "M", "modified content"},
		{f.Unstaged.New.Dirt.Untracked, "U", "untracked content"},
	} {
		if kind.holds {
			letters, words = letters+kind.letter, append(words, kind.words)
		} else {
			letters += "."
		}
	}
	return letters, words
}

func (f *File) submoduleState() string {
	letters, _ := f.submoduleChanges()
	return "S" + letters
}

func (f *File) submoduleNote() string {
	_, words := f.submoduleChanges()
	if len(words) == 0 {
		return ""
	}
	return " (" + strings.Join(words, ", ") + ")"
}

// printSummaries lists the commits of changed submodules, if status.submoduleSummary asks.
func (p longPrinter) printSummaries(amend bool) {
	const key = "status.submoduleSummary"
	limit, err := strconv.Atoi(p.tree.Config().Get(key))
	if err != nil && p.tree.Config().Bool(key, false) {
		limit = -1
	}
	if limit == 0 || p.IgnoreSubmodules == "all" {
		return
	}
	base := "HEAD"
	if amend {
		base = "HEAD^"
	}
	for _, part := range [...]struct {
		heading string
		args    []string
	}{
		{"Submodule changes to be committed:", []string{"--cached", base}},
		{"Submodules changed but not updated:", []string{"--files"}},
	} {
		args := append([]string{"submodule", "summary", "--for-status", "-n", strconv.Itoa(limit)}, part.args...)
		if summary := p.tree.Capture(args...); summary != "" {
			p.out.Text(part.heading + "\n\n" + summary)
		}
	}
}
