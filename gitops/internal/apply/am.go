package apply

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/commit"
	"github.com/computerfs/computerfs/gitops/internal/merge"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/rerere"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
)

// series is a run of git am.
type series struct {
	*repo.Repo
	settings
	reading
	action, format, ifEmpty, advice string
	signOff, keepCR, recodes        bool
	sameDates, newDates             bool
	// rebasing is set for git rebase --apply, whose mails only name commits.
	rebasing       bool
	stagesResolved *bool
	signing        commit.Signing
}

func (s *series) choose(action string) error {
	if s.action != "" && s.action != action {
		return command.Usagef("the options ask for two different actions")
	}
	s.action = action
	return nil
}

func (s *series) options() []command.Option {
	action := func(spelling, name, help string) command.Option {
		return command.Func(spelling, func(string) error { return s.choose(name) }, help)
	}
	choice := func(name string, target *string, choices ...string) command.Option {
		return command.Func(name+"=WORD", func(word string) error {
			*target = word
			if !slices.Contains(choices, word) {
				return command.Usagef("invalid value for '%s': '%s'", name, word)
			}
			return nil
		}, strings.Join(choices, " or "))
	}
	return s.table(s.signing.Options(
		action("-r --continue --resolved", "continue", "commit what is staged, and go on"),
		action("--allow-empty", "empty", "the same, even if nothing is"),
		action("--skip", "skip", "drop this patch, and go on"),
		action("--abort", "abort", "go back to where it began"),
		action("--quit", "quit", "stop where it is"),
		command.Func("--show-current-patch[=PART]", func(part string) error {
			if part != "" && part != "raw" && part != "diff" {
				return command.Usagef("invalid value for '--show-current-patch': '%s'", part)
			}
			return s.choose(cmp.Or(part, "raw"))
		}, "print the raw mail, or its diff"),
		command.Flag("-s --signoff", &s.signOff, "add Signed-off-by"),
		command.Flag("-k --keep", &s.keepSubject, "keep [PATCH] in subjects"),
		command.Flag("--keep-non-patch", &s.keepBrackets, "keep other brackets"),
		command.Flag("--keep-cr", &s.keepCR, "keep carriage returns"),
		command.Flag("-c --scissors", &s.scissors, "drop all above a line of scissors"),
		command.Flag("-m --message-id", &s.addsID, "add the Message-Id to the message"),
		command.Flag("-u --utf8", &s.recodes, "convert the message from the mail's character set"),
		choice("--quoted-cr", &s.quotedCR, "nowarn", "warn", "strip"),
		choice("--empty", &s.ifEmpty, "stop", "drop", "keep"),
		choice("--patch-format", &s.format, "mbox", "mboxrd", "stgit", "stgit-series", "hg"),
		command.Flag("--committer-date-is-author-date", &s.sameDates, "commit at the author's time"),
		command.Flag("--ignore-date", &s.newDates, "date each author now"),
		command.Text("--resolvemsg=TEXT", &s.advice, "say TEXT when a patch fails"),
		command.Flag("--rebasing", &s.rebasing, "work for git rebase"),
		rerere.Option(&s.stagesResolved),
	)...)
}

func runAm(git *repo.Session) error {
	s := series{settings: newSettings(git), recodes: true}
	settings := git.Config()
	s.threeWay, s.addsID = settings.Bool("am.threeWay", false), settings.Bool("am.messageId", false)
	s.keepCR, s.scissors = settings.Bool("am.keepCR", false), settings.Bool("mailinfo.scissors", false)
	s.quotedCR = cmp.Or(settings.Get("mailinfo.quotedCR"), "warn")
	// What the series began with comes first, so that this command line can overrule it.
	s.Repo, _ = git.FindRepo()
	active := s.Repo != nil && s.HasState(stateDir+"last") && s.HasState(stateDir+"next")
	if active {
		s.load()
	}
	names := git.Parse(s.options()...)
	s.Repo = git.WorkRepo()
	if s.recodes {
		s.encoding = git.CommitEncoding()
	}
	switch {
	case !slices.Contains([]string{"nowarn", "warn", "strip"}, s.quotedCR):
		return fmt.Errorf("bad action '%s' for 'mailinfo.quotedcr'", s.quotedCR)
	case active && (s.action == "" || len(names) > 0):
		return fmt.Errorf("previous rebase directory %s still exists but mbox given.", s.FromTop(s.GitDir+"/rebase-apply"))
	case active:
		return s.resume()
	case s.HasState(stateDir) && (s.action == "abort" || s.action == "quit"):
		s.RemoveState("rebase-apply")
		return nil
	case s.HasState(stateDir) && !s.rebasing:
		return fmt.Errorf("Stray %s directory found.\nUse \"git am --abort\" to remove it.",
			s.FromTop(s.GitDir+"/rebase-apply"))
	case s.action != "":
		return errors.New("Resolve operation not in progress, we are not resuming.")
	}
	if err := s.signing.Check(git); err != nil {
		return err
	}
	s.begin(names)
	return s.proceed()
}

func (s *series) say(text string) {
	if !s.quiet {
		s.Stdout.Line(text)
	}
}

func (s *series) stop() error {
	if s.advice != "" {
		s.Stdout.Line(s.advice)
		return command.Exit(repo.StatusFatal)
	}
	s.Stdout.Text("When you have resolved this problem, run \"git am --continue\".\n" +
		"If you prefer to skip this patch, run \"git am --skip\" instead.\n")
	if s.State(stateDir+"patch") == "" && len(s.staged()) == 0 {
		s.Stdout.Line("To record the empty patch as an empty commit, run \"git am --allow-empty\".")
	}
	s.Stdout.Line("To restore the original branch and stop patching, run \"git am --abort\".")
	return command.Exit(repo.StatusFatal)
}

func (s *series) staged() []string { return merge.StagedPaths(worktree.Open(s.Repo), s.HeadTree()) }

func (s *series) subject() string { return commit.FirstLine(s.State(messageFile)) }

func (s *series) proceed() error {
	s.RemoveState(stateDir + "dirtyindex")
	if staged := s.staged(); len(staged) > 0 {
		s.SetState(stateDir+"dirtyindex", "t\n")
		return fmt.Errorf("Dirty index: cannot apply patches (dirty: %s)", strings.Join(staged, " "))
	}
	for last := s.number("last"); s.number("next") <= last; s.advance() {
		if !s.unpack() {
			continue
		}
		if err := s.applyCurrent(); err != nil {
			return err
		}
	}
	if rewritten := s.State(stateDir + "rewritten"); rewritten != "" {
		commit.Rewritten(s.Repo, "rebase", rewritten)
	}
	if !s.rebasing {
		s.RemoveState("rebase-apply")
	}
	return nil
}

func (s *series) applyCurrent() error {
	patch := s.State(stateDir + "patch")
	switch {
	case patch != "":
	case s.ifEmpty == "drop":
		s.say("Skipping: " + s.subject())
		return nil
	case s.ifEmpty == "keep":
		s.say("Creating an empty commit: " + s.subject())
	default:
		s.Stdout.Line("Patch is empty.")
		return s.stop()
	}
	if !s.Hook("applypatch-msg", "", s.FromTop(s.GitDir+"/"+messageFile)) {
		return command.Exit(1)
	}
	if patch == "" {
		return s.commit()
	}
	s.say("Applying: " + s.subject())
	err := s.applier(s.threeWay).run(s.FromTop(s.GitDir+"/"+stateDir+"patch"), []byte(patch), true)
	if err != nil && s.threeWay {
		if err = s.fallBack(patch); err == nil && len(s.staged()) == 0 {
			s.say("No changes -- Patch already applied.")
			return nil
		}
	}
	if err != nil {
		s.Stdout.Printf("Patch failed at %04d %s\n", s.number("next"), s.subject())
		s.Advise("amWorkDir", "Use 'git am --show-current-patch=diff' to see the failed patch")
		return s.stop()
	}
	return s.commit()
}

func (s *series) applier(silent bool) *applier {
	how := s.settings
	how.index, how.quiet, how.threeWay = true, silent, false
	a := newApplier(s.Session, how, changes.NewPlain(s.Session))
	a.fromTop = true
	return a
}

func (s *series) commit() error {
	if !s.Hook("pre-applypatch", "") {
		return command.Exit(1)
	}
	authored := s.Fork()
	commit.UseAuthorScript(authored.Session, s.State(stateDir+"author-script"))
	made := &object.Commit{
		Tree: s.WriteTree(s.Index()), Author: authored.Author(), Committer: s.Committer(), Message: s.State(messageFile),
	}
	if err := commit.RefuseNul(s.Session, made.Message); err != nil {
		return err
	}
	head := s.HeadID()
	if head.IsZero() {
		s.say("applying to an empty history")
	} else {
		made.Parents = []object.ID{head}
	}
	if s.newDates {
		made.Author.When = s.Now()
	}
	if s.sameDates {
		made.Committer.When = made.Author.When
	}
	if err := s.MoveHead(head, s.WriteCommit(made), s.ReflogAction("am")+": "+s.subject()); err != nil {
		return err
	}
	s.noteRewritten()
	s.Hook("post-applypatch", "")
	return nil
}
