package pretty

import (
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/internal/pure/cells"
	"github.com/computerfs/computerfs/internal/pure/charset"
)

// Person returns the lines that tell of an author, a committer or a tagger.
func (p *Printer) Person(role string, who object.Signature) string {
	if p.mapsPeople {
		who = p.mailmap.Map(who)
	}
	person := p.highlight(role, who.Person())
	switch p.Style {
	case Oneline:
		return ""
	case Medium:
		return role + ": " + person + "\nDate:   " + p.Date.Format(who.When, p.now) + "\n"
	case Fuller:
		return role + ":     " + person + "\n" + role + "Date: " + p.Date.Format(who.When, p.now) + "\n"
	}
	return role + ": " + person + "\n"
}

// Body returns all that is shown of a commit after the line, or the word, with its name.
func (p *Printer) Body(n *revwalk.Node) string {
	if p.checksSignatures && p.headerValue(n.ID, "gpgsig") != "" {
		fatal.Stopf("commit %s is signed, and --show-signature and log.showSignature are not supported", p.Short(n.ID))
	}
	if n.Encoding != "" {
		decoded := *n
		decoded.Commit = p.Decode(n.Commit)
		n = &decoded
	}
	if p.Style == Custom {
		return p.Encode(p.Expand(p.Template, n))
	}
	text, notes := p.namedBody(n), p.NotesOf(n.ID, true)
	if p.Style == Email && notes != "" {
		text += "---\n"
	}
	return p.Encode(text + notes)
}

// Decode returns a commit in UTF-8, in which all formats are made.
func (p *Printer) Decode(commit *object.Commit) *object.Commit {
	if p.Encoding == "none" && p.Style != Custom {
		return commit
	}
	return repo.Reencode(commit, "UTF-8")
}

func (p *Printer) recodes() bool {
	return !slices.Contains([]string{"utf-8", "utf8", "none", ""}, strings.ToLower(p.Encoding))
}

// Encode converts text from UTF-8 for the output. What cannot be converted stays as it is, as in git.
func (p *Printer) Encode(text string) string {
	if !p.recodes() {
		return text
	}
	if converted, err := charset.Convert([]byte(text), "UTF-8", p.Encoding); err == nil {
		return string(converted)
	}
	return text
}

// Searchable returns a commit as --author and --grep see it: as it is shown, with its notes.
func (p *Printer) Searchable(commit *object.Commit) *object.Commit {
	shown := *p.Decode(commit)
	if p.mapsPeople {
		shown.Author, shown.Committer = p.mailmap.Map(shown.Author), p.mailmap.Map(shown.Committer)
	}
	shown.Message = p.Encode(shown.Message + p.NotesOf(commit.ID, false))
	shown.Author.Name, shown.Committer.Name = p.Encode(shown.Author.Name), p.Encode(shown.Committer.Name)
	return &shown
}

// highlight colours what --grep, --author or --committer found. role is "" for a line of the message.
func (p *Printer) highlight(role, text string) (painted string) {
	if !p.Color || p.Highlight == nil {
		return text
	}
	spans := p.Highlight(role, text)
	if len(spans) == 0 {
		return text
	}
	rest := colors.Slot(p.repo.Config(), "", "color.grep.selected")
	match := colors.Slot(p.repo.Config(), "bold red", "color.grep.match", "color.grep.matchSelected")
	at := 0
	for _, span := range spans {
		painted += colors.Paint(rest, text[at:span[0]]) + colors.Paint(match, text[span[0]:span[1]])
		at = span[1]
	}
	return painted + colors.Paint(rest, text[at:])
}

func (p *Printer) namedBody(n *revwalk.Node) string {
	switch p.Style {
	case Oneline:
		return n.Subject()
	case Email:
		return p.Mail(n.Commit, Envelope{Prefix: "[PATCH] ", EncodesHeaders: true})
	}
	var text strings.Builder
	text.WriteString(p.header(n) + "\n")
	tabWidth := p.tabWidth
	if tabWidth < 0 && p.Style != Short && p.Style != Raw {
		tabWidth = 8
	}
	started := false
	for line := range strings.Lines(n.Message) {
		line = strings.TrimRight(line, " \t\r\n")
		if line == "" && started && p.Style == Short {
			break
		}
		if started = started || line != ""; started {
			text.WriteString("    " + p.highlight("", expandTabs(line, tabWidth)) + "\n")
		}
	}
	return strings.TrimRight(text.String(), " \t\n") + "\n"
}

func (p *Printer) header(n *revwalk.Node) (text string) {
	if p.Style == Raw {
		return p.rawHeader(n)
	}
	if parents := n.ShownIDs(); len(parents) > 1 {
		text = "Merge: " + joinIDs(parents, p.Short) + "\n"
	}
	text += p.Person("Author", n.Author)
	if p.Style == Full || p.Style == Fuller {
		text += p.Person("Commit", n.Committer)
	}
	return text
}

// rawHeader returns the stored headers, which name the encoding that they are printed in.
func (p *Printer) rawHeader(n *revwalk.Node) (text string) {
	_, data := p.repo.Objects.Read(n.ID)
	headers, _, _ := strings.Cut(string(data), "\n\n")
	for line := range strings.Lines(headers + "\n") {
		switch key, _, _ := strings.Cut(line, " "); {
		case key == "tree":
			for _, parent := range n.ShownIDs() {
				line += "parent " + parent.String() + "\n"
			}
		case key == "parent":
			line = ""
		case n.Encoding != "UTF-8":
		case key == "author":
			line = "author " + n.Author.String() + "\n"
		case key == "committer":
			line = "committer " + n.Committer.String() + "\n"
		case key == "encoding" && p.recodes():
			line = "encoding " + p.Encoding + "\n"
		case key == "encoding":
			line = ""
		}
		text += line
	}
	return text
}

func (p *Printer) headerValue(id object.ID, key string) string {
	_, data := p.repo.Objects.Read(id)
	headers, _, _ := strings.Cut(string(data), "\n\n")
	_, rest, _ := strings.Cut(headers, "\n"+key+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

func joinIDs(ids []object.ID, name func(object.ID) string) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = name(id)
	}
	return strings.Join(names, " ")
}

func expandTabs(line string, width int) (expanded string) {
	for width > 0 {
		before, after, found := strings.Cut(line, "\t")
		if !found {
			break
		}
		expanded, line = expanded+before+strings.Repeat(" ", width-cells.Width(before)%width), after
	}
	return expanded + line
}
