package apply

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// stateDir holds a series that is being applied, in the same files as real git's: its numbered mails,
// "next" and "last", its options, and the pieces of the current mail.
const (
	stateDir    = "rebase-apply/"
	messageFile = stateDir + "final-commit"
)

func mailName(number int) string { return fmt.Sprintf("%s%04d", stateDir, number) }

func (s *series) word(name string) string { return strings.TrimSpace(s.State(stateDir + name)) }

func (s *series) number(name string) int { return fatal.Must(strconv.Atoi(s.word(name))) }

// flags pairs each option that outlives a stop with the file that says "t" or "f".
func (s *series) flags() map[string]*bool {
	return map[string]*bool{
		"threeway": &s.threeWay, "quiet": &s.quiet, "sign": &s.signOff, "utf8": &s.recodes, "keep": &s.keepSubject,
		"messageid": &s.addsID, "scissors": &s.scissors,
	}
}

func (s *series) begin(names []string) {
	if len(names) == 0 {
		names = []string{"-"}
	}
	var mails []string
	for _, name := range names {
		mails = append(mails, s.readMailbox(name)...)
	}
	for i, mail := range mails {
		s.SetState(mailName(i+1), mail)
	}
	s.threeWay = s.threeWay || s.rebasing
	letters := map[bool]string{true: "t", false: "f"}
	files := map[string]string{"quoted-cr": s.quotedCR, "apply-opt": "", "next": "0"}
	for name, flag := range s.flags() {
		files[name] = letters[*flag]
	}
	for _, word := range s.words {
		files["apply-opt"] += " " + repo.ShellQuote(word)
	}
	if s.keepBrackets && !s.keepSubject {
		files["keep"] = "b"
	}
	if s.stagesResolved != nil {
		files["rerere-autoupdate"] = letters[*s.stagesResolved]
	}
	for name, text := range files {
		s.SetState(stateDir+name, text+"\n")
	}
	if s.rebasing {
		s.SetState(stateDir+"rebasing", "")
	} else {
		s.SetState(stateDir+"applying", "")
		fatal.Check(s.Refs.Set("ORIG_HEAD", s.HeadID(), ""))
	}
	s.advance()
	// This file comes last: it is what says that a series is under way.
	s.SetState(stateDir+"last", fmt.Sprintln(len(mails)))
}

func (s *series) load() {
	s.settings = newSettings(s.Session)
	for name, flag := range s.flags() {
		*flag = s.word(name) == "t" || *flag && s.word(name) == ""
	}
	s.keepBrackets, s.quotedCR = s.word("keep") == "b", cmp.Or(s.word("quoted-cr"), s.quotedCR)
	s.rebasing = s.HasState(stateDir + "rebasing")
	if letter := s.word("rerere-autoupdate"); letter != "" {
		s.stagesResolved = new(letter == "t")
	}
	s.Child(fatal.Must(repo.SplitWords(s.word("apply-opt")))...).Parse(s.table()...)
}

func (s *series) advance() {
	s.RemoveState(stateDir+"author-script", messageFile, stateDir+"original-commit", "REBASE_HEAD")
	s.SetState(stateDir+"abort-safety", s.HeadID().String()+"\n")
	s.SetState(stateDir+"next", fmt.Sprintln(s.number("next")+1))
}

// unpack writes the author, the message and the patch of the current mail, unless it is to be passed over.
func (s *series) unpack() bool {
	mail := s.State(mailName(s.number("next")))
	read := s.readLetter
	if s.rebasing {
		read = s.readCommit
	}
	author, message, patch := read(mail)
	if author.Name == "Mail System Internal Data" { // the first mail of a folder that Pine keeps
		return false
	}
	if s.signOff {
		message = commit.SignOff(s.Session, message)
	}
	s.SetState(stateDir+"patch", patch)
	s.SetState(stateDir+"author-script", commit.AuthorScript(author))
	s.SetState(messageFile, message)
	return true
}

func (s *series) readLetter(mail string) (author object.Signature, message, patch string) {
	l, err := s.parse(mail)
	if err != nil {
		s.Notef("error: %w", err)
		fatal.Stopf("could not parse patch")
	}
	for _, warning := range l.warnings {
		s.Notef("warning: %s", warning)
	}
	if l.email == "" && l.patch != "" {
		fatal.Stopf("empty ident name (for <>) not allowed")
	}
	when, ok := s.ParseExactDate(l.date)
	if l.date == "" {
		when = s.Now()
	} else if !ok && !s.newDates {
		fatal.Stopf("invalid date format: %s", l.date)
	}
	return object.Signature{Name: l.name, Email: l.email, When: when}, l.message, l.patch
}

// readCommit takes everything from the commit that a mail's first line names.
func (s *series) readCommit(mail string) (author object.Signature, message, patch string) {
	digits, _, _ := strings.Cut(strings.TrimPrefix(mail, "From "), " ")
	id, ok := object.ParseID(digits)
	if !ok {
		fatal.Stopf("could not parse %s", mailName(s.number("next")))
	}
	s.SetState(stateDir+"original-commit", digits+"\n")
	s.SetState("REBASE_HEAD", digits+"\n")
	original := s.Reusable(id)
	return original.Author, original.Message, Patch(s.Repo, original, true)
}

// Patch returns what a commit changes, whatever the settings of diff say.
func Patch(r *repo.Repo, of *object.Commit, binary bool) string {
	var text strings.Builder
	differ := changes.NewPlain(r.Session)
	differ.Out, differ.Format, differ.Binary, differ.FullIndex = &text, changes.Patch, binary, binary
	differ.Print(differ.Trees(r.Objects.TreeOf(of.FirstParent()), of.Tree))
	return text.String()
}

func (s *series) noteRewritten() {
	if original := s.word("original-commit"); original != "" {
		s.SetState(stateDir+"rewritten", s.State(stateDir+"rewritten")+original+" "+s.HeadID().String()+"\n")
	}
}
