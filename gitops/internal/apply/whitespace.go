package apply

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

// mostFaultsShown is how many lines with bad white space are printed.
const mostFaultsShown = 5

func (a *applier) fixesSpace() bool { return a.whitespace == "fix" || a.whitespace == "strip" }

func (a *applier) overlooksSpace() bool {
	return a.whitespace == "nowarn" || a.whitespace == "warn" && !a.alsoApply && (a.check || a.differ.Format != 0)
}

// spaceRules returns a file's rules. A carriage return is no fault if the patch's old lines have one.
func (a *applier) spaceRules(file *patch.File) changes.SpaceRules {
	rules := a.differ.SpaceRules(file.New.Name)
	for _, hunk := range file.Hunks {
		if slices.ContainsFunc(hunk.Before(), func(line []byte) bool { return bytes.HasSuffix(line, []byte("\r\n")) }) {
			return rules.AllowingCR()
		}
	}
	return rules
}

// checkSpace reports, and perhaps mends, the bad white space that a patch adds.
func (a *applier) checkSpace(file *patch.File) {
	if a.overlooksSpace() {
		return
	}
	rules := a.spaceRules(file)
	var added []*patch.Line
	for _, hunk := range file.Hunks {
		for i, line := range hunk.Lines {
			if line.Sign == '+' {
				added = append(added, &hunk.Lines[i])
			}
			isChecked := line.Sign == '+' || line.Sign == ' ' && a.fixesSpace()
			if faults := rules.Faults(line.Text); isChecked && faults != "" {
				a.noteFault(line.Number, faults, bytes.TrimSuffix(line.Text, []byte("\n")))
			}
		}
	}
	if a.faulty == 0 || !a.fixesSpace() {
		return
	}
	// Once there is any fault, git tidies even the lines that it has not reported.
	for _, line := range added {
		if fixed := rules.Fix(line.Text); !bytes.Equal(fixed, line.Text) {
			line.Text = fixed
			a.mended++
		}
	}
}

func (a *applier) hiddenFaults() int {
	if a.whitespace == "error-all" {
		return 0
	}
	return max(a.faulty-mostFaultsShown, 0)
}

func (a *applier) noteFault(number int, faults string, text []byte) {
	a.faulty++
	if a.hiddenFaults() == 0 {
		a.tell("%s:%d: %s.\n%s", a.input, number, faults, text)
	}
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

// checkEnd reports the blank lines that a hunk adds at the end of a file. To mend them, it returns
// fitted, which is the hunk as it will be applied, without as many of its last lines.
func (a *applier) checkEnd(written, fitted patch.Hunk) patch.Hunk {
	count, first := 0, 0
	for _, line := range slices.Backward(written.Lines) {
		if line.Sign == '-' || !isBlank(line.Text) {
			break
		}
		if line.Sign == '+' {
			count, first = count+1, line.Number
		}
	}
	if count == 0 || a.overlooksSpace() {
		return fitted
	}
	a.noteFault(first, "new blank line at EOF", []byte("+"))
	fitted.Lines = slices.Clone(fitted.Lines)
	for i := len(fitted.Lines) - 1; a.fixesSpace() && count > 0 && i >= 0; i-- {
		switch fitted.Lines[i].Sign {
		case '+':
			fitted.Lines, count = slices.Delete(fitted.Lines, i, i+1), count-1
		case ' ':
			fitted.Lines[i].Sign, count = '-', count-1
		}
	}
	return fitted
}

// locateMended finds a hunk in a text that an earlier --whitespace=fix has mended: its lines may have
// lost their faults, and the blank ones at its end may be gone. It returns the hunk to apply there.
func locateMended(target *patch.Target, hunk patch.Hunk, anchors patch.Anchors,
	rules changes.SpaceRules,
) (fitted patch.Hunk, at int, found bool) {
	target.Tidy = rules.Fix
	if target.LooseSpace {
		target.Tidy = bytes.Clone // white space is being ignored, so the context stays as it is
	}
	defer func() { target.Tidy = nil }()
	fitted = hunk
	fitted.Lines = slices.Clone(hunk.Lines)
	at, found = target.LocateExact(fitted, hunk.Start(), anchors)
	anchors.End = true
	for i := len(fitted.Lines) - 1; !found && rules.BlankAtEOF && i >= 0; i-- {
		line := fitted.Lines[i]
		switch {
		case line.Sign == '+':
			continue
		case !isBlank(line.Text):
			return hunk, 0, false
		case line.Sign == '-':
			fitted.Lines = slices.Delete(fitted.Lines, i, i+1)
		default:
			fitted.Lines[i] = patch.Line{Sign: '+', Text: target.Tidy(line.Text)}
		}
		if !isBlank(bytes.Join(fitted.Before(), nil)) {
			at, found = target.LocateExact(fitted, hunk.Start(), anchors)
		}
	}
	// The context is mended too.
	var lines []patch.Line
	for _, line := range fitted.Lines {
		if line.Sign == ' ' && !target.LooseSpace {
			lines = append(lines, patch.Line{Sign: '-', Text: line.Text})
			line = patch.Line{Sign: '+', Text: rules.Fix(line.Text)}
		}
		lines = append(lines, line)
	}
	fitted.Lines = lines
	return fitted, at, found
}

func (a *applier) describeFaults() string {
	if a.faulty == 1 {
		return "1 line adds whitespace errors."
	}
	return fmt.Sprintf("%d lines add whitespace errors.", a.faulty)
}

// refuseFaults is --whitespace=error.
func (a *applier) refuseFaults() error {
	if a.faulty == 0 || !strings.HasPrefix(a.whitespace, "error") {
		return nil
	}
	a.reportHidden()
	return errors.New(a.describeFaults())
}

func (a *applier) reportHidden() {
	if hidden := a.hiddenFaults(); hidden > 0 {
		a.tell("warning: squelched %s", repo.Plural(hidden, "whitespace error"))
	}
}

func (a *applier) reportSpace() {
	a.reportHidden()
	if a.mended > 0 {
		a.tell("warning: %s applied after fixing whitespace errors.", repo.Plural(a.mended, "line"))
	} else if a.faulty > 0 {
		a.tell("warning: %s", a.describeFaults())
	}
}
