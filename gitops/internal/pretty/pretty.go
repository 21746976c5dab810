// Package pretty prints a commit in git's formats: the named ones, and those with placeholders.
package pretty

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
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
	Notes       Notes
	// Encoding is that of the output, or "none" for each commit's own.
	Encoding string
	// Highlight, if set, returns the spans of an author, a committer or a line of a message to pick out.
	Highlight func(role, text string) [][2]int

	repo       *repo.Repo
	now        time.Time
	mailmap    *Mailmap
	mapsPeople bool
	// tabWidth is negative for the style's own.
	tabWidth int
	// shortDates is set by the reference format, and quotesFrom by mboxrd.
	shortDates, quotesFrom bool
	// dateGiven and abbrevGiven say that the command line, and no setting, chose those.
	dateGiven, abbrevGiven bool
	checksSignatures       bool
}

// New returns a printer of the medium format.
func New(r *repo.Repo) *Printer {
	return &Printer{
		repo: r, now: r.Present(), mailmap: NewMailmap(r), tabWidth: -1,
		Encoding: cmp.Or(r.Config().Get("i18n.logOutputEncoding"), r.CommitEncoding()),
	}
}

// Configure reads the settings of git log and its kin.
func (p *Printer) Configure() {
	settings := p.repo.Config()
	p.AbbrevCommit = settings.Bool("log.abbrevCommit", false)
	p.mapsPeople = settings.Bool("log.mailmap", true)
	p.checksSignatures = settings.Bool("log.showSignature", false)
	if format, ok := settings.Lookup("format.pretty"); ok {
		fatal.Check(p.SetFormat(format.Value))
		p.Chosen = false
	}
	if style := settings.Get("log.date"); style != "" {
		p.Date = fatal.Must(ParseDateStyle(style))
	}
	p.Decorations.configure(settings)
	p.Notes.implicit = true
}

// Settle passes on what one option means for another, once all are read.
func (p *Printer) Settle() {
	if p.Style == Raw && p.Chosen {
		p.AbbrevCommit = p.AbbrevCommit && p.abbrevGiven
		p.Decorations.Shown = p.Decorations.Shown && p.Decorations.given
	}
	if p.shortDates && !p.dateGiven {
		p.Date = Named("short")
	}
	if p.Notes.implicit && (!p.Chosen || p.Style == Custom && strings.Contains(p.Template, "N")) {
		p.Notes.shown = true
	}
}

// SetFormat reads a value of --format or --pretty.
func (p *Printer) SetFormat(text string) error {
	p.Chosen, p.shortDates, p.quotesFrom = true, false, false
	given := text
	for range 100 {
		template, separates := strings.CutPrefix(text, "format:")
		if separates || text == "" || strings.HasPrefix(text, "tformat:") || strings.Contains(text, "%") {
			p.Style, p.Terminates, p.Template = Custom, !separates, template
			if !separates {
				p.Template = strings.TrimPrefix(text, "tformat:")
			}
			return nil
		}
		switch name := p.completeFormat(text); {
		case name == "":
			return command.Errorf("invalid --pretty format: %s", given)
		case name == "reference":
			text, p.shortDates = "%C(auto)%h (%s, %ad)", true
		case name == "mboxrd":
			text, p.quotesFrom = "email", true
		case slices.Contains(styleNames[:], name):
			p.Style = Style(slices.Index(styleNames[:], name))
			p.Terminates = p.Style == Oneline
			return nil
		default:
			text = p.repo.Config().Get("pretty." + name)
		}
	}
	return command.Errorf("invalid --pretty format: '%s' references an alias which points to itself", given)
}

var styleNames = [...]string{"medium", "oneline", "short", "full", "fuller", "raw", "email"}

// completeFormat returns the shortest name of a format that starts with prefix, or "".
func (p *Printer) completeFormat(prefix string) (found string) {
	names := append(styleNames[:], "reference", "mboxrd")
	for _, entry := range p.repo.Config() {
		if name, ok := strings.CutPrefix(entry.Key, "pretty."); ok {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if strings.HasPrefix(strings.ToLower(name), strings.ToLower(prefix)) && (found == "" || len(name) < len(found)) {
			found = name
		}
	}
	return found
}

// IsEmpty reports whether the format prints nothing at all.
func (p *Printer) IsEmpty() bool { return p.Style == Custom && p.Template == "" }

// Table returns the printer's options, but for --abbrev and --color.
func (p *Printer) Table() []command.Option {
	return slices.Concat([]command.Option{
		command.Func("--format=FORMAT", p.SetFormat, "oneline, short, medium, full, fuller, raw, reference or %placeholders"),
		command.Func("--pretty[=FORMAT]", func(text string) error {
			if text == "" && !slices.Contains(p.repo.Args, "--pretty=") {
				text = "medium"
			}
			return p.SetFormat(text)
		}, "the same"),
		command.Func("--oneline", func(string) error { p.AbbrevCommit = true; return p.SetFormat("oneline") },
			"a short name and the subject"),
		command.Do("--abbrev-commit", func() { p.AbbrevCommit, p.abbrevGiven = true, true }, "shorten each commit's name").
			Negated(func() { p.AbbrevCommit = false }),
		command.Func("--date=STYLE", p.setDate,
			"iso, iso-strict, rfc, short, raw, unix, relative, human, local or format:STRFTIME"),
		command.Func("--relative-date", func(string) error { return p.setDate("relative") }, "--date=relative"),
		command.Flag("--mailmap --use-mailmap", &p.mapsPeople, "correct names by .mailmap"),
		command.Func("--expand-tabs[=WIDTH]", func(text string) error {
			width, err := strconv.ParseUint(cmp.Or(text, "8"), 10, 14)
			p.tabWidth = int(width)
			if err != nil {
				return command.Errorf("'%s': not a non-negative integer", text)
			}
			return nil
		}, "print a message's tabs as spaces").Negated(func() { p.tabWidth = 0 }),
		command.Text("--encoding=NAME", &p.Encoding, "print in this encoding, or with none in each commit's own"),
		command.Flag("--show-signature", &p.checksSignatures, "fail at a signed commit, which cannot be checked"),
	}, p.Decorations.table(), p.Notes.Table())
}

func (p *Printer) setDate(text string) (err error) {
	p.dateGiven = true
	p.Date, err = ParseDateStyle(text)
	return err
}

// Mailmap returns the printer's mailmap.
func (p *Printer) Mailmap() *Mailmap { return p.mailmap }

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

// Selector names a reflog entry, as in HEAD@{2}.
func (p *Printer) Selector(entry *revwalk.Selection, short bool) string {
	name, which := entry.Ref, strconv.Itoa(entry.Index)
	if short && strings.HasPrefix(name, "refs/") {
		name = p.repo.Refs.Shorten(name)
	}
	if entry.ByDate || p.dateGiven && !entry.ByIndex {
		which = p.Date.Format(entry.Who.When, p.now)
	}
	return name + "@{" + which + "}"
}
