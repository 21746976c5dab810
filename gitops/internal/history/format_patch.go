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
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/revwalk"
)

type mailer struct {
	*repo.Repo
	differ *changes.Differ
	format *pretty.Printer

	directory, prefix, suffix, version                string
	signature                                         *string
	toStdout, numbered, bareNames, keepSubject        bool
	signOff, zeroCommit, quiet, root, noStat, skipOld bool
	first, nameLength, last                           int
	to, cc, headers                                   []string
	// cover is "true", "false", or "auto" for a letter only with several patches.
	cover string
	// numbering is like cover. It is "always" if the command line asked.
	numbering string
	// sender is who --from names, and description says what a cover letter takes from the branch's.
	sender, description, signatureFile, replyTo string
	encodesHeaders, repeatsAuthor, always       bool
	// threads, attaches and autoBase say that the settings for those still count.
	threads, attaches, autoBase bool
	// branch is the one whose commits are sent, if one is.
	branch string
	// printedOne is set once the standard output has a mail to part the next from.
	printedOne bool
}

func (m *mailer) table() []command.Option {
	return slices.Concat([]command.Option{
		command.Text("-o --output-directory=DIR", &m.directory, "write the files in DIR"),
		command.Flag("--stdout", &m.toStdout, "print the mails"),
		command.Set("-n --numbered", &m.numbering, "always", "say [PATCH n/m] even of one"),
		command.Set("-N --no-numbered", &m.numbering, "false", "never say it"),
		command.Count("--start-number=NUMBER", &m.first, "count from NUMBER"),
		command.Flag("--numbered-files", &m.bareNames, "name each file by its number alone"),
		command.Text("--suffix=SUFFIX", &m.suffix, "in place of .patch"),
		command.Count("--filename-max-length=LENGTH", &m.nameLength, "in place of 64"),
		command.Flag("-k --keep-subject", &m.keepSubject, "put nothing before the subject"),
		command.Text("--subject-prefix=PREFIX", &m.prefix, "in place of PATCH"),
		command.Set("--rfc", &m.prefix, "RFC PATCH", "say RFC PATCH"),
		command.Text("-v --reroll-count=VERSION", &m.version, "mark the series as a new version"),
		command.Flag("-s --signoff", &m.signOff, "add Signed-off-by"),
		command.Func("--signature=TEXT", func(text string) error { m.signature = &text; return nil },
			"end each mail with TEXT").Negated(func() { m.signature = new("") }),
		command.Set("--cover-letter", &m.cover, "true", "add a mail about the whole series").
			Negated(func() { m.cover = "false" }),
		command.Flag("--always", &m.always, "write a mail even for a commit that changes nothing"),
		command.Flag("--zero-commit", &m.zeroCommit, "show zeros for each commit's name"),
		command.List("--to=ADDRESS", &m.to, "add a recipient"),
		command.List("--cc=ADDRESS", &m.cc, "add one who gets a copy"),
		command.Func("--add-header=LINE", func(line string) error { m.addHeader(line); return nil }, "add a header").
			Negated(func() { m.headers, m.to, m.cc = nil, nil, nil }),
		command.Flag("-q --quiet", &m.quiet, "do not name the files"),
		command.Flag("--root", &m.root, "take one revision as all its history"),
		command.Flag("-p --no-stat", &m.noStat, "leave out the statistics"),
		command.Set("--no-binary", &m.differ.Binary, false, "leave out binary content"),
		command.Flag("--ignore-if-in-upstream", &m.skipOld, "leave out patches that the other side has"),
		command.Func("--from[=PERSON]", func(person string) error {
			m.sender = cmp.Or(person, m.Committer().Person())
			return nil
		}, "send as PERSON, and name the author in the body").Negated(func() { m.sender = "" }),
		command.Flag("--force-in-body-from", &m.repeatsAuthor, "even if they are the same"),
		command.Flag("--encode-email-headers", &m.encodesHeaders, "keep the headers to ASCII"),
		command.Text("--encoding=NAME", &m.format.Encoding, "write in this encoding"),
		command.Text("--in-reply-to=MESSAGE", &m.replyTo, "answer a mail"),
		command.Text("--cover-from-description=MODE", &m.description, "use the branch's: message, subject, auto or none"),
		command.Text("--signature-file=FILE", &m.signatureFile, "end each mail with the text of FILE"),
		command.Func("--pretty=mboxrd", m.setFormat, "quote the lines that start with From"),
		command.Set("--no-thread", &m.threads, false, "overrule format.thread").Negated(nil),
		command.Set("--no-attach", &m.attaches, false, "overrule format.attach").Negated(nil),
		command.Set("--no-base", &m.autoBase, false, "overrule format.useAutoBase").Negated(nil),
		command.Implied("--no-progress", "no progress is shown"),
	}, m.format.Notes.Table(), m.differ.Table())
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
	m.findBranch(w.Tips)
	if tips := w.Tips; m.skipOld && len(tips) == 2 && tips[0].Excluded {
		w.Tips, w.CherryPick, w.RightOnly = nil, true, true
		w.AddRevision(tips[0].ID.String() + "..." + tips[1].ID.String())
	}
	for n := range w.All {
		commits = append(commits, m.format.Decode(n.Commit))
	}
	return commits
}

func (m *mailer) findBranch(tips []revwalk.Tip) {
	wanted := slices.DeleteFunc(slices.Clone(tips), func(tip revwalk.Tip) bool { return tip.Excluded })
	if len(wanted) == 1 {
		ref, _ := m.Refs.Resolve(revision.FullName(m.Repo, wanted[0].Name))
		m.branch = refs.Short(ref.Name)
	}
}

func runFormatPatch(git *repo.Session) error {
	r := git.Repo()
	m := mailer{Repo: r, differ: changes.New(git), format: pretty.New(r), first: 1}
	m.configure()
	d := m.differ
	d.Binary, d.Color, d.StatWidth, d.BarWidth = true, false, 72, 0
	d.NamePrefixes("a/", "b/")
	commits := m.series()
	m.settle(len(commits))
	if d.Format&^changes.Patch == 0 && !m.noStat {
		d.Format = changes.Stat | changes.Summary
	}
	d.Format |= changes.Patch
	m.toStdout = m.toStdout || d.OutputFile != ""
	return printTo(git, d, func(out *command.Output) {
		if m.cover == "true" && len(commits) > 0 {
			m.deliver(out, 0, "cover-letter", m.coverLetter(commits))
			m.printedOne = false
		}
		for i, commit := range commits {
			first, _, _ := strings.Cut(commit.Message, "\n")
			m.deliver(out, m.first+i, pretty.FileName(first), m.mail(commit, m.first+i))
		}
	})
}

func (m *mailer) header(commit *object.Commit, number int, declaresCharset bool) *bytes.Buffer {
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
	headers := slices.Clone(m.headers)
	for i, addresses := range [][]string{m.to, m.cc} {
		if len(addresses) > 0 {
			headers = append(headers, []string{"To: ", "Cc: "}[i]+strings.Join(addresses, ",\n    "))
		}
	}
	id := commit.ID
	if m.zeroCommit {
		id = object.ID{}
	}
	envelope := pretty.Envelope{
		Prefix: prefix, Headers: headers, RepeatsAuthor: m.repeatsAuthor, EncodesHeaders: m.encodesHeaders,
		KeepsLines: m.keepSubject, DeclaresCharset: declaresCharset,
	}
	if m.sender != "" && number > 0 {
		envelope.Sender = new(object.ParseSignature(m.sender))
	}
	text := "From " + id.String() + pretty.MailSeparator
	if m.replyTo != "" {
		text += fmt.Sprintf("In-Reply-To: <%s>\nReferences: <%[1]s>\n", strings.Trim(m.replyTo, "<> "))
	}
	return bytes.NewBufferString(text + m.format.Encode(m.format.Mail(commit, envelope)))
}

func (m *mailer) mail(original *object.Commit, number int) *bytes.Buffer {
	d, shown := m.differ, *original
	list := d.Refine(d.Trees(m.Objects.TreeOf(original.FirstParent()), original.Tree))
	if len(list) == 0 && !m.always {
		return nil
	}
	if m.signOff && !m.isSignedOff(shown.Message) {
		shown.Message = commit.SignOff(m.Session, shown.Message)
	}
	text := m.header(&shown, number, false)
	if len(list) == 0 {
		return text
	}
	if notes := m.format.NotesOf(original.ID, true); notes != "" {
		text.WriteString("---\n" + m.format.Encode(notes))
	} else if d.Format&changes.Stat != 0 {
		text.WriteString("---")
	}
	text.WriteByte('\n')
	d.Out = text
	d.Print(list)
	return text
}

func (m *mailer) isSignedOff(message string) bool {
	return slices.ContainsFunc(pretty.Trailers(message), func(trailer pretty.Trailer) bool {
		return trailer.Key == "Signed-off-by" && trailer.Value == m.Committer().Person()
	})
}

func (m *mailer) coverLetter(commits []*object.Commit) *bytes.Buffer {
	last, sender := commits[len(commits)-1], m.Committer()
	log, mailmap := newShortlog(), pretty.NewMailmap(m.Repo)
	declaresCharset := false
	log.wrapping = [3]int{72, 2, 4}
	for _, commit := range slices.Backward(commits) {
		log.add(mailmap.Map(commit.Author), commit.Subject())
		declaresCharset = declaresCharset || !pretty.IsASCII(commit.Author.Name+commit.Message)
	}
	text := m.header(&object.Commit{ID: last.ID, Author: sender, Message: m.coverText()}, 0, declaresCharset)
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
		if *m.signature != "" {
			text = append(text, "-- \n"+strings.TrimSuffix(*m.signature, "\n")+"\n\n"...)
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
