package status

import (
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/config"
)

// palette is the terminal's code for each part of a report. All are empty if there is no colour.
type palette struct {
	header, added, changed, untracked, unmerged string
	branch, noBranch, localBranch, remoteBranch string
}

func readPalette(settings config.Config) palette {
	if !colors.Wanted(settings, "color.status") {
		return palette{}
	}
	slot := func(usual, name string) string { return colors.Slot(settings, usual, "color.status."+name) }
	p := palette{
		header: slot("", "header"), added: colors.Slot(settings, "green", "color.status.added", "color.status.updated"),
		changed: slot("red", "changed"), untracked: slot("red", "untracked"), unmerged: slot("red", "unmerged"),
		branch: slot("", "branch"), noBranch: slot("red", "nobranch"),
		localBranch: slot("green", "localBranch"), remoteBranch: slot("red", "remoteBranch"),
	}
	if _, isSet := settings.Lookup("color.status.branch"); !isSet {
		p.branch = p.header
	}
	return p
}

// lines writes the lines of the long format, each after the comment mark if that is wanted.
type lines struct {
	palette
	raw  *command.Output
	mark string
}

// start returns the part of a line that is in the header's colour.
func (l lines) start(text string) string {
	if l.mark != "" && text != "" && text[0] != '\t' {
		text = " " + text
	}
	return colors.Paint(l.header, l.mark+text)
}

// Text writes whole lines.
func (l lines) Text(text string) {
	for line := range strings.Lines(text) {
		l.raw.Line(l.start(strings.TrimSuffix(line, "\n")))
	}
}

func (l lines) Line(text string) { l.Text(text + "\n") }

func (l lines) Printf(format string, args ...any) { l.Text(fmt.Sprintf(format, args...)) }

// item writes an indented line in a colour, and then a note.
func (l lines) item(color, text, note string) {
	if note != "" {
		note = colors.Paint(l.header, note)
	}
	l.raw.Line(l.start("\t") + colors.Paint(color, text) + note)
}

// headline writes the first line, whose last words name a branch or a commit.
func (l lines) headline(words, name string, onBranch bool) {
	color := l.noBranch
	if onBranch {
		color = l.header
	}
	start := l.start("")
	if l.mark != "" {
		start = colors.Paint(l.header, l.mark+" ")
	}
	l.raw.Line(start + colors.Paint(color, words) + colors.Paint(l.branch, name))
}
