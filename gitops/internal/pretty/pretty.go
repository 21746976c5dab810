// Package pretty prints a commit in git's formats: the named ones, and those with placeholders.
package pretty

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
	"github.com/computerfs/computerfs/internal/pure/cells"
)

// Style is a named format.
type Style int

// Custom is a format with placeholders.
const (
	Medium Style = iota
	Oneline
	Short
	Full
	Fuller
	Raw
	Email
	Custom
)

// Printer holds the options that decide how a commit is shown.
type Printer struct {
	Style    Style
	Template string
	// Terminates is set if each commit ends with a newline, and not if one parts two commits.
	Terminates bool
	// Chosen is set once a format has been given.
	Chosen bool
	Date   DateStyle
	// Abbrev is the least length of a short name, or 0 for the usual one.
	Abbrev       int
	AbbrevCommit bool
	Color        bool
	// Indent is the width of what comes before each line.
	Indent      int
	Decorations Decorations

	repo       *repo.Repo
	now        time.Time
	mailmap    *Mailmap
	mapsPeople bool
	// tabWidth is negative for the style's own.
	tabWidth int
}

// New returns a printer of the medium format.
func New(r *repo.Repo) *Printer {
	return &Printer{
		repo: r, now: r.Now(), mailmap: NewMailmap(r), mapsPeople: r.Config().Bool("log.mailmap", true), tabWidth: -1,
	}
}

// SetFormat reads a value of --format or --pretty.
func (p *Printer) SetFormat(text string) error {
	p.Chosen = true
	for range 10 {
		named := slices.Index([]string{"medium", "oneline", "short", "full", "fuller", "raw", "email"}, text)
		template, separates := strings.CutPrefix(text, "format:")
		switch {
		case named >= 0:
			p.Style, p.Terminates = Style(named), Style(named) == Oneline
		case text == "reference":
			p.Style, p.Terminates, p.Template = Custom, true, "%C(auto)%h (%s, %ad)"
			p.Date = cmp.Or(p.Date, Named("short"))
		case separates:
			p.Style, p.Terminates, p.Template = Custom, false, template
		case text == "" || strings.HasPrefix(text, "tformat:") || strings.Contains(text, "%"):
			p.Style, p.Terminates, p.Template = Custom, true, strings.TrimPrefix(text, "tformat:")
		case p.repo.Config().Get("pretty."+text) != "":
			text = p.repo.Config().Get("pretty." + text)
			continue
		default:
			return command.Errorf("invalid --pretty format: %s", text)
		}
		return nil
	}
	return command.Errorf("invalid --pretty format: '%s' references an alias which points to itself", text)
}

// IsEmpty reports whether the format prints nothing at all.
func (p *Printer) IsEmpty() bool { return p.Style == Custom && p.Template == "" }

// Table returns the printer's options, but for --abbrev and --color.
func (p *Printer) Table() []command.Option {
	return append([]command.Option{
		command.Func("--format=FORMAT", p.SetFormat, "oneline, short, medium, full, fuller, raw, reference or %placeholders"),
		command.Func("--pretty[=FORMAT]", func(text string) error {
			if text == "" && !slices.Contains(p.repo.Args, "--pretty=") {
				text = "medium"
			}
			return p.SetFormat(text)
		}, "the same"),
		command.Func("--oneline", func(string) error { p.AbbrevCommit = true; return p.SetFormat("oneline") },
			"a short name and the subject"),
		command.Flag("--abbrev-commit", &p.AbbrevCommit, "shorten each commit's name"),
		command.Set("--no-abbrev-commit", &p.AbbrevCommit, false, "do not"),
		command.Func("--date=STYLE", func(text string) (err error) { p.Date, err = ParseDateStyle(text); return err },
			"iso, iso-strict, rfc, short, raw, unix, relative, human, local or format:STRFTIME"),
		command.Set("--relative-date", &p.Date, Named("relative"), "--date=relative"),
		command.Flag("--mailmap --use-mailmap", &p.mapsPeople, "correct names by .mailmap"),
		command.Set("--no-mailmap --no-use-mailmap", &p.mapsPeople, false, "do not"),
		command.Set("--expand-tabs", &p.tabWidth, 8, "print a message's tabs as spaces"),
		command.Set("--no-expand-tabs", &p.tabWidth, 0, "do not"),
		command.Func("--encoding=NAME", func(name string) error {
			if !slices.Contains([]string{"utf-8", "utf8", "none"}, strings.ToLower(name)) {
				return command.Errorf("--encoding=%s is not supported", name)
			}
			return nil
		}, "only UTF-8"),
		command.Implied("--no-notes", "notes are never shown"),
		command.Implied("--no-show-signature", "signatures are never shown"),
	}, p.Decorations.table()...)
}

// Short abbreviates an object's name.
func (p *Printer) Short(id object.ID) string {
	return p.repo.Objects.Abbreviate(id, cmp.Or(p.Abbrev, p.repo.AbbrevLength()))
}

// Name returns a commit's name, which is whole unless AbbrevCommit is set.
func (p *Printer) Name(id object.ID) string {
	if p.AbbrevCommit {
		return p.Short(id)
	}
	return id.String()
}

// Paint returns text in a colour, if colours are on.
func (p *Printer) Paint(color, text string) string {
	if !p.Color {
		return text
	}
	return color + text + changes.Reset
}

// Person returns the lines that tell of an author, a committer or a tagger.
func (p *Printer) Person(role string, who object.Signature) string {
	if p.mapsPeople {
		who = p.mailmap.Map(who)
	}
	switch p.Style {
	case Oneline:
		return ""
	case Medium:
		return role + ": " + who.Person() + "\nDate:   " + p.Date.Format(who.When, p.now) + "\n"
	case Fuller:
		return role + ":     " + who.Person() + "\n" + role + "Date: " + p.Date.Format(who.When, p.now) + "\n"
	}
	return role + ": " + who.Person() + "\n"
}

// Body returns all that is shown of a commit after the line, or the word, with its name.
func (p *Printer) Body(n *revwalk.Node) string {
	switch p.Style {
	case Custom:
		return p.Expand(p.Template, n)
	case Oneline:
		return n.Subject()
	case Email:
		return MailHeader(n.Commit, "[PATCH] ", nil) + "\n" + MailBody(n.Commit)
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
			text.WriteString("    " + expandTabs(line, tabWidth) + "\n")
		}
	}
	return strings.TrimRight(text.String(), " \t\n") + "\n"
}

func (p *Printer) header(n *revwalk.Node) (text string) {
	if p.Style == Raw {
		_, data := p.repo.Objects.Read(n.ID)
		headers, _, _ := strings.Cut(string(data), "\n\n")
		return headers + "\n"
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

// Selector names a reflog entry, as in HEAD@{2}.
func (p *Printer) Selector(entry *revwalk.Selection, short bool) string {
	name, which := entry.Ref, strconv.Itoa(entry.Index)
	if short && strings.HasPrefix(name, "refs/") {
		name = p.repo.Refs.Shorten(name)
	}
	if entry.ByDate || p.Date.IsSet() && !entry.ByIndex {
		which = p.Date.Format(entry.Who.When, p.now)
	}
	return name + "@{" + which + "}"
}
