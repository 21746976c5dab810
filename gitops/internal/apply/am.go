package apply

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// stateDir holds a series that is being applied: its numbered mails, "next" and "last".
const stateDir = "rebase-apply/"

type series struct {
	*repo.Repo
	settings
	action                                   string
	signOff, keepSubject, keepCR, authorTime bool
}

func (s *series) parse(args []string) []string {
	s.Args = args
	return s.Parse(s.table(
		command.Set("-r --continue --resolved", &s.action, "continue", "commit what is staged, and go on"),
		command.Set("--skip", &s.action, "skip", "drop this patch, and go on"),
		command.Set("--abort", &s.action, "abort", "go back to where it began"),
		command.Set("--quit", &s.action, "quit", "stop where it is"),
		command.Func("--show-current-patch[=PART]", func(part string) error { s.action = "show" + part; return nil },
			"print the raw mail, or its diff"),
		command.Flag("-s --signoff", &s.signOff, "add Signed-off-by"),
		command.Flag("-k --keep", &s.keepSubject, "keep [PATCH] in subjects"),
		command.Flag("--keep-cr", &s.keepCR, "keep carriage returns"),
		command.Flag("--committer-date-is-author-date", &s.authorTime, "commit at the author's time"),
	)...)
}

func runAm(git *repo.Session) error {
	s := series{Repo: git.WorkRepo(), settings: newSettings(git)}
	args := git.Args
	names := s.parse(args)
	switch active := s.HasState(stateDir + "last"); {
	case s.action == "" && s.HasState(stateDir):
		return command.Errorf("previous rebase directory %s/rebase-apply still exists but mbox given.", s.FromTop(s.GitDir))
	case s.action == "":
		s.begin(names, args)
		return s.proceed()
	case !active:
		return errors.New("Resolve operation not in progress, we are not resuming.")
	}
	if saved := s.State(stateDir + "arguments"); saved != "" {
		s.parse(strings.Split(saved, "\x00"))
	}
	switch s.action {
	case "continue":
		return s.resume()
	case "skip":
		fatal.Check(s.restore(s.HeadID()))
		s.advance()
		return s.proceed()
	case "abort":
		fatal.Check(s.abort())
	case "quit":
	case "showdiff":
		s.Stdout.Text(s.current().patch)
		return nil
	default:
		s.Stdout.Text(s.State(mailName(s.number("next"))))
		return nil
	}
	s.RemoveState("rebase-apply")
	return nil
}

func mailName(number int) string { return fmt.Sprintf("%s%04d", stateDir, number) }

func (s *series) number(name string) int {
	return fatal.Must(strconv.Atoi(strings.TrimSpace(s.State(stateDir + name))))
}

func (s *series) current() letter {
	return parseLetter(s.State(mailName(s.number("next"))), s.keepSubject)
}

func (s *series) advance() {
	s.SetState(stateDir+"next", fmt.Sprintln(s.number("next")+1))
	s.SetState(stateDir+"abort-safety", s.HeadID().String()+"\n")
}

func (s *series) begin(names, args []string) {
	if staged := merge.StagedPaths(worktree.Open(s.Repo), s.HeadTree()); len(staged) > 0 {
		fatal.Stopf("Dirty index: cannot apply patches (dirty: %s)", strings.Join(staged, " "))
	}
	if len(names) == 0 {
		names = []string{"-"}
	}
	var mails []string
	for _, name := range names {
		text, err := s.ReadInput(name)
		if err != nil {
			fatal.Stopf("could not open '%s' for reading: %w", name, err)
		} else if !s.keepCR {
			text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		}
		mails = append(mails, splitMailbox(string(text))...)
		if len(text) > 0 && !bytes.Contains(text, []byte("From: ")) {
			s.Notef("Patch format detection failed.")
			fatal.Check(command.Exit(repo.StatusFatal))
		}
	}
	for i, mail := range mails {
		s.SetState(mailName(i+1), mail)
	}
	s.SetState(stateDir+"arguments", strings.Join(args, "\x00"))
	s.SetState(stateDir+"applying", "")
	s.SetState(stateDir+"next", "0")
	s.advance()
	s.SetState(stateDir+"last", fmt.Sprintln(len(mails)))
	fatal.Check(s.Refs.Set("ORIG_HEAD", s.HeadID(), ""))
}

func (s *series) say(text string) {
	if !s.quiet {
		s.Stdout.Line(text)
	}
}

func (s *series) stop() error {
	s.Stdout.Text("When you have resolved this problem, run \"git am --continue\".\n" +
		"If you prefer to skip this patch, run \"git am --skip\" instead.\n" +
		"To restore the original branch and stop patching, run \"git am --abort\".\n")
	return command.Exit(repo.StatusFatal)
}

func (s *series) proceed() error {
	for s.number("next") <= s.number("last") {
		mail := s.current()
		s.SetState(stateDir+"patch", mail.patch)
		if mail.patch == "" {
			s.Stdout.Line("Patch is empty.")
			return s.stop()
		}
		s.say("Applying: " + commit.FirstLine(mail.message))
		if !s.apply(mail) {
			s.Stdout.Printf("Patch failed at %04d %s\n", s.number("next"), commit.FirstLine(mail.message))
			s.Advise("amWorkDir", "Use 'git am --show-current-patch=diff' to see the failed patch")
			return s.stop()
		}
		s.commit(mail)
	}
	s.RemoveState("rebase-apply")
	return nil
}

func (s *series) apply(mail letter) bool {
	attempt := func(quiet, threeWay bool) (merged []string, ok bool) {
		how := s.settings
		how.index, how.quiet, how.threeWay = true, quiet, threeWay
		a := newApplier(s.Session, how, changes.NewPlain(s.Session))
		a.fromTop = true
		err := a.run(s.FromTop(s.GitDir+"/"+stateDir+"patch"), []byte(mail.patch), true)
		return a.merged, err == nil
	}
	if _, ok := attempt(s.threeWay, false); ok || !s.threeWay {
		return ok
	}
	merged, ok := attempt(true, true)
	s.say("Using index info to reconstruct a base tree...")
	for _, path := range merged {
		s.say("M\t" + path)
	}
	s.say("Falling back to patching base and 3-way merge...")
	for _, path := range merged {
		s.say("Auto-merging " + path)
		if len(s.Index().Stages(path)) > 1 {
			s.Stdout.Line("CONFLICT (content): Merge conflict in " + path)
		}
	}
	s.Stdout.Flush()
	if !ok {
		s.Notef("error: Failed to merge in the changes.")
	}
	return ok
}

func (s *series) commit(mail letter) {
	made := &object.Commit{
		Tree: s.WriteTree(s.Index()), Author: mail.author(s.Session), Committer: s.Committer(), Message: mail.message,
	}
	head := s.HeadID()
	if !head.IsZero() {
		made.Parents = []object.ID{head}
	}
	if s.signOff {
		made.Message = commit.SignOff(s.Session, made.Message)
	}
	if s.authorTime {
		made.Committer.When = made.Author.When
	}
	fatal.Check(s.Refs.Update(refs.Update{
		Name: refs.Head, New: s.WriteCommit(made), Old: &head, Message: "am: " + commit.FirstLine(made.Message),
	}))
	s.advance()
}

func (s *series) resume() error {
	mail := s.current()
	s.say("Applying: " + commit.FirstLine(mail.message))
	if len(s.Index().Unmerged()) > 0 {
		s.Stdout.Line("You still have unmerged paths in your index.")
		return s.stop()
	}
	if len(merge.StagedPaths(worktree.Open(s.Repo), s.HeadTree())) == 0 {
		s.Stdout.Line("No changes - did you forget to use 'git add'?")
		return s.stop()
	}
	s.commit(mail)
	return s.proceed()
}

// restore drops what is staged or in conflict, and keeps other changes to the files.
func (s *series) restore(to object.ID) error {
	return worktree.Edit(s.Repo, func(tx *worktree.Transaction) error {
		if conflicts := tx.Staged.Unmerged(); len(conflicts) > 0 {
			tx.Restore(tx.Files(s.HeadTree()), pathspec.Literal(conflicts...), true)
		}
		return tx.SwitchFiles(tx.StagedFiles(), tx.Files(s.Objects.TreeOf(to)))
	})
}

func (s *series) abort() error {
	if strings.TrimSpace(s.State(stateDir+"abort-safety")) != s.HeadID().String() {
		s.Notef("warning: You seem to have moved HEAD since the last 'am' failure.\nNot rewinding to ORIG_HEAD")
		return nil
	}
	start := s.Refs.ID("ORIG_HEAD")
	if err := s.restore(start); err != nil {
		return err
	}
	return s.Refs.Set(refs.Head, start, "am --abort")
}
