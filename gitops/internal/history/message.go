package history

import (
	"bytes"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

// margin starts each line with some text, such as a row of the graph.
type margin struct {
	out     *command.Output
	text    func() string
	midLine bool
}

func (m *margin) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		if !m.midLine {
			m.out.Text(m.text())
		}
		m.out.Bytes(line)
		m.midLine = line[len(line)-1] != '\n'
	}
	return len(text), nil
}

// drawRow draws the graph's next row, and reports whether that was the commit's.
func (l *logger) drawRow() bool {
	if l.graph == nil {
		return true
	}
	row, isCommit := l.graph.Next()
	l.out.Text(row)
	return isCommit
}

func (l *logger) drawToCommit() {
	if l.graph != nil && l.graph.Finished() {
		l.drawRow()
		return
	}
	for !l.drawRow() {
		l.out.Byte('\n')
	}
}

// endEntry prints the newline, or the NUL, that parts two commits or ends one.
func (l *logger) endEntry() {
	if l.graph != nil && !l.lacksNewline {
		l.out.Text(l.graph.Padding())
	}
	l.out.Text(l.differ.Terminator())
}

// printMessage prints text beside the graph, and then the rows that are left of this commit.
func (l *logger) printMessage(text string) {
	l.lacksNewline = !strings.HasSuffix(text, "\n")
	if l.graph == nil {
		l.out.Text(text)
		return
	}
	for line := range strings.Lines(text) {
		l.out.Text(line)
		if len(line) < len(text) {
			l.drawRow()
		}
		text = text[len(line):]
	}
	for !l.graph.Finished() {
		if l.lacksNewline {
			l.out.Byte('\n')
		}
		l.drawRow()
		if !l.lacksNewline {
			l.out.Byte('\n')
		}
	}
}

// title returns a commit's name with all that options put around it.
func (l *logger) title(n *revwalk.Node, opening string, from object.ID) string {
	text := opening
	if mark := l.walk.Mark(n); mark != "" && l.graph == nil {
		text += mark + " "
	}
	text += l.format.Name(n.ID) + l.relatives(n, l.format.Name)
	if !from.IsZero() {
		text += " (from " + l.format.Name(from) + ")"
	}
	text = l.differ.Paint(changes.Commit, text)
	if l.showsSource {
		text += "\t" + n.Source
	}
	if l.format.Decorations.Shown {
		text += l.format.Decorate(n.ID, " (", ")", l.format.Color)
	}
	return text
}

func (l *logger) relatives(n *revwalk.Node, name func(object.ID) string) (text string) {
	ids := revwalk.IDs(n.Children)
	if l.showsParents {
		ids = n.ShownIDs()
	}
	for _, id := range ids {
		text += " " + name(id)
	}
	return text
}

// printCommit prints all of a commit but its changes. from is the parent that they are against,
// if that needs saying.
func (l *logger) printCommit(n *revwalk.Node, from object.ID) {
	if l.hidesName {
		return
	}
	if l.namesOnly {
		l.out.Text(l.format.Name(n.ID) + l.relatives(n, l.format.Name) + l.differ.Terminator())
		return
	}
	if l.shownOne && !l.format.Terminates {
		l.endEntry()
	}
	l.shownOne = true
	l.drawToCommit()
	entry := n.Reflog
	switch l.format.Style {
	case pretty.Custom:
	case pretty.Email:
		l.out.Text("From " + n.ID.String() + pretty.MailSeparator)
		l.drawRow()
	case pretty.Oneline:
		l.out.Text(l.title(n, "", from) + " ")
		if entry != nil {
			l.out.Line(l.format.Selector(entry, false) + ": " + entry.Message)
			return
		}
	default:
		l.out.Line(l.title(n, "commit ", from))
		l.drawRow()
		if entry != nil {
			l.out.Printf("Reflog: %s (%s)\nReflog message: %s\n",
				l.format.Selector(entry, false), entry.Who.Person(), entry.Message)
		}
	}
	body := l.format.Body(n)
	if l.showsSize {
		l.out.Printf("log size %d\n", len(body))
		l.drawRow()
	}
	l.printMessage(body)
	if l.format.Terminates && !l.format.IsEmpty() {
		l.endEntry()
	}
}
