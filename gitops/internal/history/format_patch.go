package history

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

type mailer struct {
	*repo.Repo
	differ *changes.Differ

	directory, prefix, suffix, signature, version            string
	toStdout, numbered, unnumbered, bareNames, keepSubject   bool
	signOff, cover, zeroCommit, quiet, root, noStat, skipOld bool
	first, nameLength, last                                  int
	to, cc, headers                                          []string
	// printedOne is set once the standard output has a mail to part the next from.
	printedOne bool
}

func (m *mailer) table() []command.Option {
	return append([]command.Option{
		command.Text("-o --output-directory=DIR", &m.directory, "write the files in DIR"),
		command.Flag("--stdout", &m.toStdout, "print the mails"),
		command.Flag("-n --numbered", &m.numbered, "say [PATCH n/m] even of one"),
		command.Flag("-N --no-numbered", &m.unnumbered, "never say it"),
		command.Count("--start-number=NUMBER", &m.first, "count from NUMBER"),
		command.Flag("--numbered-files", &m.bareNames, "name each file by its number alone"),
		command.Text("--suffix=SUFFIX", &m.suffix, "in place of .patch"),
		command.Count("--filename-max-length=LENGTH", &m.nameLength, "in place of 64"),
		command.Flag("-k --keep-subject", &m.keepSubject, "put nothing before the subject"),
		command.Text("--subject-prefix=PREFIX", &m.prefix, "in place of PATCH"),
		command.Set("--rfc", &m.prefix, "RFC PATCH", "say RFC PATCH"),
		command.Text("-v --reroll-count=VERSION", &m.version, "mark the series as a new version"),
		command.Flag("-s --signoff", &m.signOff, "add Signed-off-by"),
		command.Text("--signature=TEXT", &m.signature, "end each mail with TEXT"),
		command.Set("--no-signature", &m.signature, "", "or with nothing"),
		command.Flag("--cover-letter", &m.cover, "add a mail about the whole series"),
		command.Flag("--zero-commit", &m.zeroCommit, "show zeros for each commit's name"),
		command.List("--to=ADDRESS", &m.to, "add a recipient"),
		command.List("--cc=ADDRESS", &m.cc, "add one who gets a copy"),
		command.List("--add-header=LINE", &m.headers, "add a header"),
		command.Flag("-q --quiet", &m.quiet, "do not name the files"),
		command.Flag("--root", &m.root, "take one revision as all its history"),
		command.Flag("-p --no-stat", &m.noStat, "leave out the statistics"),
		command.Set("--no-binary", &m.differ.Binary, false, "leave out binary content"),
		command.Flag("--ignore-if-in-upstream", &m.skipOld, "leave out patches that the other side has"),
	}, m.differ.Table()...)
}

// series reads the arguments, and returns the commits, oldest first.
func (m *mailer) series() (commits []*object.Commit) {
	w := revwalk.New(m.Repo)
	w.Parse(m.table()...)
	w.MaxParents, w.Reverse, m.differ.Paths = 1, true, w.Paths
	if len(w.Tips) == 0 && w.MaxCount < 0 && !m.root {
		return nil
	}
	if len(w.Tips) == 1 && w.MaxCount < 0 && !m.root {
		w.Tips[0].Excluded = true
	}
	if !slices.ContainsFunc(w.Tips, func(tip revwalk.Tip) bool { return !tip.Excluded }) {
		w.AddHead()
	}
	if tips := w.Tips; m.skipOld && len(tips) == 2 && tips[0].Excluded {
		w.Tips, w.CherryPick, w.RightOnly = nil, true, true
		w.AddRevision(tips[0].ID.String() + "..." + tips[1].ID.String())
	}
	for n := range w.All {
		commits = append(commits, n.Commit)
	}
	return commits
}

func runFormatPatch(git *repo.Session) error {
	r := git.Repo()
	settings := r.Config()
	m := mailer{
		Repo: r, differ: changes.New(git), first: 1, nameLength: 64, directory: settings.Get("format.outputDirectory"),
		prefix:    cmp.Or(settings.Get("format.subjectPrefix"), "PATCH"),
		suffix:    cmp.Or(settings.Get("format.suffix"), ".patch"),
		signature: cmp.Or(settings.Get("format.signature"), strings.TrimPrefix(git.Capture("version"), "git version ")),
		signOff:   settings.Bool("format.signOff", false),
	}
	d := m.differ
	d.Binary, d.Color, d.StatWidth = true, false, 72
	commits := m.series()
	if d.Format&^changes.Patch == 0 && !m.noStat {
		d.Format = changes.Stat | changes.Summary
	}
	d.Format |= changes.Patch
	m.last, m.numbered = m.first+len(commits)-1, !m.unnumbered && (m.numbered || m.cover || len(commits) > 1)
	m.toStdout = m.toStdout || d.OutputFile != ""
	return printTo(git, d, func(out *command.Output) {
		if m.cover && len(commits) > 0 {
			m.deliver(out, 0, "cover-letter", m.coverLetter(commits))
			m.printedOne = false
		}
		for i, commit := range commits {
			first, _, _ := strings.Cut(commit.Message, "\n")
			m.deliver(out, m.first+i, pretty.FileName(first), m.mail(commit, m.first+i))
		}
	})
}

func (m *mailer) header(commit *object.Commit, number int, headers ...string) *bytes.Buffer {
	prefix := m.prefix
	if m.version != "" {
		prefix += " v" + m.version
	}
	if m.numbered {
		prefix += fmt.Sprintf(" %0*d/%d", len(strconv.Itoa(m.last)), number, m.last)
	}
	if prefix = "[" + strings.TrimSpace(prefix) + "] "; m.keepSubject || prefix == "[] " {
		prefix = ""
	}
	headers = append(headers, m.headers...)
	for i, addresses := range [][]string{m.to, m.cc} {
		if len(addresses) > 0 {
			headers = append(headers, []string{"To: ", "Cc: "}[i]+strings.Join(addresses, ",\n    "))
		}
	}
	id := commit.ID
	if m.zeroCommit {
		id = object.ID{}
	}
	return bytes.NewBufferString("From " + id.String() + pretty.MailSeparator +
		pretty.MailHeader(commit, prefix, headers) + "\n" + pretty.MailBody(commit))
}

func (m *mailer) mail(original *object.Commit, number int) *bytes.Buffer {
	d, shown := m.differ, *original
	list := d.Refine(d.Trees(m.Objects.TreeOf(original.FirstParent()), original.Tree))
	if len(list) == 0 {
		return nil
	}
	if m.signOff {
		shown.Message = commit.SignOff(m.Session, shown.Message)
	}
	text := m.header(&shown, number)
	if d.Format&changes.Stat != 0 {
		text.WriteString("---")
	}
	text.WriteByte('\n')
	d.Out = text
	d.Print(list)
	return text
}

func (m *mailer) coverLetter(commits []*object.Commit) *bytes.Buffer {
	last, sender := commits[len(commits)-1], m.Committer()
	log := newShortlog()
	var charset []string
	log.wrapping = [3]int{72, 2, 4}
	for _, commit := range slices.Backward(commits) {
		log.add(commit.Author, commit.Subject())
		if charset == nil {
			charset = pretty.CharsetHeaders(commit.Author.Name + commit.Message)
		}
	}
	const blanks = "*** SUBJECT HERE ***\n\n*** BLURB HERE ***\n"
	text := m.header(&object.Commit{ID: last.ID, Author: sender, Message: blanks}, 0, charset...)
	text.WriteByte('\n')
	log.print(text)
	if len(commits[0].Parents) > 0 {
		d := *m.differ
		d.Out, d.Format = text, changes.Stat|changes.Summary
		d.Print(d.Refine(d.Trees(m.Objects.TreeOf(commits[0].FirstParent()), last.Tree)))
		text.WriteByte('\n')
	}
	return text
}

// deliver prints a mail, or writes its file. A commit that changes nothing has no mail.
func (m *mailer) deliver(out *command.Output, number int, title string, mail *bytes.Buffer) {
	var text []byte
	if mail != nil {
		text = mail.Bytes()
		if m.signature != "" {
			text = append(text, "-- \n"+strings.TrimSuffix(m.signature, "\n")+"\n\n"...)
		}
	}
	if m.toStdout {
		if m.printedOne && mail != nil {
			out.Byte('\n')
		}
		m.printedOne = m.printedOne || mail != nil
		out.Bytes(text)
		return
	}
	name := fmt.Sprintf("%04d-%s", number, title)
	if m.version != "" {
		name = pretty.FileName("v"+m.version) + "-" + name
	}
	name = name[:min(len(name), max(m.nameLength-len(m.suffix)-1, 4))] + m.suffix
	if m.bareNames {
		name = strconv.Itoa(number)
	}
	if m.directory != "" {
		fatal.Check(m.FS.MkdirAll(m.directory, 0o777))
		name = strings.TrimSuffix(m.directory, "/") + "/" + name
	}
	fatal.Check(m.FS.WriteFile(name, text, 0o666))
	if !m.quiet {
		out.Line(name)
	}
}
