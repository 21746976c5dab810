package compare

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/patch"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// patchJob applies the patch of one file.
type patchJob struct {
	*patcher
	file *patch.File
	// unreadable is the fault that cut the patch short. Such a patch changes nothing.
	unreadable error

	// from and to differ for a rename or a copy.
	from, to string
	exists   bool
	mode     sqlfs.Mode
	original []byte

	// skipping is set once the rest of the patch is to be rejected unseen.
	skipping, mismatched, directionSettled bool
	// offset is how far from its place the last hunk was found, and growth what the hunks added.
	offset, growth int
	rejects        []patch.Hunk
}

func (p *patcher) say(format string, words ...any) { fmt.Fprintf(p.messages, format, words...) }

func (p *patcher) sayVerbose(format string, words ...any) {
	if p.verbose {
		p.say(format, words...)
	}
}

func plural(count int) string {
	if count == 1 {
		return ""
	}
	return "s"
}

func (j *patchJob) introduce(first bool) {
	kind := []string{"a unified", "a new-style context", "a normal"}[j.file.Format]
	if first {
		j.sayVerbose("Hmm...  Looks like %s diff to me...\n", kind)
	} else {
		j.sayVerbose("Hmm...  The next patch looks like %s diff to me...\n", kind)
	}
	if j.file.Indent > 0 && !j.quiet {
		j.say("(Patch is indented %d space%s.)\n", j.file.Indent, plural(j.file.Indent))
	}
	if j.file.StrippedCR && !j.quiet {
		j.say("(Stripping trailing CRs from patch; use --binary to disable.)\n")
	}
}

func (j *patchJob) showPreamble() {
	if len(j.file.Preamble) == 0 {
		return
	}
	const rule = "--------------------------\n"
	j.say("The text leading up to this was:\n" + rule)
	for _, line := range j.file.Preamble {
		j.say("|%s", line)
	}
	j.say(rule)
}

func (j *patchJob) run() error {
	if j.reverse {
		j.file.Reverse()
	}
	if !j.chooseNames() {
		j.reportMissing()
		return j.giveUp()
	}
	if j.verbose {
		j.showPreamble()
	}
	if err := j.load(); err != nil {
		return err
	}
	j.checkExistence()
	if j.skipping {
		return j.giveUp()
	}
	if j.file.IsBinary {
		j.say("File %s: git binary diffs are not supported.\n", wording.QuoteIfNeeded(j.to))
		return j.giveUp()
	}
	j.announce()
	j.sayVerbose("Using Plan A...\n")
	target := patch.NewTarget(j.env.Context, j.original)
	target.LooseSpace = j.looseSpace
	for i := range j.file.Hunks {
		if i == len(j.file.Hunks)-1 && j.unreadable == nil {
			j.noteCutShort()
		}
		j.applyHunk(target, i)
	}
	if j.unreadable != nil {
		j.noteCutShort()
		return j.unreadable
	}
	if !j.skipping {
		if err := j.save(target.Result()); err != nil {
			return err
		}
	}
	return j.reportRejects()
}

func (j *patchJob) noteCutShort() {
	if j.file.CutShort {
		j.say("patch unexpectedly ends in middle of line\n")
	}
}

func (j *patchJob) load() error {
	attr, err := j.fs.Lstat(j.from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	j.exists, j.mode = err == nil, attr.Mode
	switch {
	case err != nil:
	case attr.Mode.IsSymlink() && j.isLink():
		var link string
		link, err = j.fs.Readlink(j.from)
		j.original = []byte(link)
	case attr.Mode.IsRegular():
		j.original, err = j.fs.ReadFile(j.from)
	default:
		j.say("File %s is not a regular file -- refusing to patch\n", wording.QuoteIfNeeded(j.from))
		j.skipping = true
	}
	if err != nil {
		return command.Errorf("Can't open file %s : %w", wording.QuoteIfNeeded(j.from), err)
	}
	return nil
}

func (j *patchJob) isLink() bool {
	return sqlfs.Mode(cmp.Or(j.file.New.Mode, j.file.Old.Mode)).IsSymlink()
}

// checkExistence questions a patch that would make a file that is there, or remove one that is not.
func (j *patchJob) checkExistence() {
	when, name := "", wording.QuoteIfNeeded(j.from)
	if j.reverse {
		when = ", when reversed,"
	}
	switch {
	case j.file.Old.Absent && len(j.original) > 0:
		j.offerToReverse(fmt.Sprintf("The next patch%s would create the file %s,\nwhich already exists!", when, name))
	case j.file.New.Absent && !j.exists:
		j.offerToReverse(fmt.Sprintf("The next patch%s would delete the file %s,\nwhich does not exist!", when, name))
	}
}

// offerToReverse gives each question the answer that patch assumes when it has no terminal.
func (j *patchJob) offerToReverse(finding string) {
	verb := "Assum"
	j.directionSettled = true
	if j.reverse {
		verb = "Ignor"
	}
	switch {
	case j.forwardOnly:
		j.say("%s  Skipping patch.\n", finding)
		j.skipping = true
	case j.force && j.quiet:
	case j.force:
		j.say("%s  Applying it anyway.\n", finding)
	case j.batch:
		j.say("%s  %sing -R.\n", finding, verb)
		j.file.Reverse()
	default:
		j.say("%s  %se -R? [n] \nApply anyway? [n] \n", finding, verb)
		j.skipping = true
		if !j.quiet {
			j.say("Skipping patch.\n")
		}
	}
}

func (j *patchJob) announce() {
	if j.quiet {
		return
	}
	verb, kind, source := "patching", "file", ""
	if j.dryRun {
		verb = "checking"
	}
	if j.isLink() {
		kind = "symbolic link"
	}
	switch {
	case j.output != "":
		source = " (read from " + j.from + ")"
	case j.file.IsCopy:
		source = " (copied from " + j.from + ")"
	case j.from != j.to:
		source = " (renamed from " + j.from + ")"
	}
	j.say("%s %s %s%s\n", verb, kind, wording.QuoteIfNeeded(cmp.Or(j.output, j.to)), source)
}

// locate tries more and more fuzz, and for the first hunk the other direction too.
func (j *patchJob) locate(target *patch.Target, index int) (at, fuzz int, found bool) {
	leading, trailing := j.file.Hunks[index].Context()
	for ; fuzz <= min(j.fuzz, max(leading, trailing)) && !j.skipping; fuzz++ {
		hunk := j.file.Hunks[index]
		if at, found = target.LocateFuzzy(hunk, hunk.Start()+j.offset, fuzz); found {
			return at, fuzz, true
		}
		j.mismatched = true
		if index > 0 || j.force || j.directionSettled {
			continue
		}
		hunk = hunk.Reversed()
		if at, found = target.LocateFuzzy(hunk, hunk.Start(), fuzz); found {
			if j.reverse {
				j.offerToReverse("Unreversed patch detected!")
			} else {
				j.offerToReverse("Reversed (or previously applied) patch detected!")
			}
			return at, fuzz, !j.skipping
		}
	}
	return 0, 0, false
}

func (j *patchJob) applyHunk(target *patch.Target, index int) {
	at, fuzz, found := j.locate(target, index)
	j.env.CheckInterrupt()
	hunk := j.file.Hunks[index]
	if !found || j.file.Old.Absent && len(j.original) > 0 {
		j.reject(target, index)
		return
	}
	target.Apply(hunk, at)
	j.offset = at - hunk.Start()
	j.mismatched = j.mismatched || j.offset != 0
	if j.verbose || !j.quiet && (fuzz > 0 || j.offset != 0) {
		j.say("Hunk #%d succeeded at %d", index+1, at+1+j.growth)
		if fuzz > 0 {
			j.say(" with fuzz %d", fuzz)
		}
		if j.offset != 0 {
			j.say(" (offset %d line%s)", j.offset, plural(j.offset))
		}
		j.say(".\n")
	}
	j.growth += hunk.NewCount - hunk.OldCount
}

func (j *patchJob) reject(target *patch.Target, index int) {
	hunk := j.file.Hunks[index]
	hunk.OldStart, hunk.NewStart = hunk.OldStart+j.growth, hunk.NewStart+j.growth
	j.rejects = append(j.rejects, hunk)
	if j.skipping {
		j.sayVerbose("Hunk #%d ignored at %d.\n", index+1, hunk.Start()+1)
		return
	}
	hint, crlf := "", []byte("\r\n")
	if line, want := target.Line(hunk.Start()), hunk.Before(); line != nil && len(want) > 0 &&
		bytes.HasSuffix(line, crlf) != bytes.HasSuffix(want[0], crlf) {
		hint = " (different line endings)"
	}
	if !j.quiet {
		j.say("Hunk #%d FAILED at %d%s.\n", index+1, hunk.Start()+1, hint)
	}
}

// giveUp ends a patch that was never tried, and so leaves no rejects.
func (j *patchJob) giveUp() error {
	j.env.Status = statusDifferent
	if count := len(j.file.Hunks); count > 0 && j.unreadable == nil {
		j.say("%d out of %d hunk%s ignored\n", count, count, plural(count))
	}
	return j.unreadable
}

func (j *patchJob) reportRejects() error {
	if len(j.rejects) == 0 {
		return nil
	}
	j.env.Status = statusDifferent
	outcome := "FAILED"
	if j.skipping {
		outcome = "ignored"
	}
	j.say("%d out of %d hunk%s %s", len(j.rejects), len(j.file.Hunks), plural(len(j.file.Hunks)), outcome)
	if j.dryRun || j.rejectFile == "-" || j.output == "-" && j.rejectFile == "" {
		j.say("\n")
		return nil
	}
	name := cmp.Or(j.rejectFile, cmp.Or(j.output, j.to)+".rej")
	j.say(" -- saving rejects to file %s\n", wording.QuoteIfNeeded(name))
	text := fmt.Appendf(nil, "--- %s\n+++ %s\n", j.rejectLabel(j.file.Old), j.rejectLabel(j.file.New))
	for _, hunk := range j.rejects {
		text = hunk.AppendUnified(text)
	}
	return j.accumulate(name, text)
}

func (j *patchJob) rejectLabel(side patch.Side) string {
	return cmp.Or(j.strippedName(side.Name), patch.NoFile) + side.Stamp
}
