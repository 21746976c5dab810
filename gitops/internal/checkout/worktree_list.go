package checkout

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func listWorktrees(r *repo.Repo) error {
	var porcelain, verbose, nul bool
	expiry := "now"
	operands := r.Parse(
		command.Flag("--porcelain", &porcelain, "a stable format"),
		command.Flag("-z", &nul, "with --porcelain, end lines with NUL"),
		command.Flag("-v --verbose", &verbose, "say why one is locked or can be pruned"),
		command.Text("--expire=DATE", &expiry, "call one prunable only if it was last used before"),
	)
	cutoff, ok := r.ParseExpiry(expiry)
	switch {
	case len(operands) > 0:
		return command.Usagef("too many arguments")
	case verbose && porcelain:
		return errors.New("options '--verbose' and '--porcelain' cannot be used together")
	case nul && !porcelain:
		return errors.New("the option '-z' requires '--porcelain'")
	case !ok:
		return fmt.Errorf("malformed expiration date '%s'", expiry)
	}
	all := r.Checkouts()
	slices.SortFunc(all[1:], func(a, b repo.Checkout) int { return strings.Compare(a.Dir, b.Dir) })
	width := 0
	for _, checkout := range all {
		width = max(width, utf8.RuneCountInString(checkout.Dir))
	}
	for _, checkout := range all {
		state, reason := stateOf(r, checkout, cutoff)
		if porcelain {
			printRecord(r, checkout, state, reason, nul)
			continue
		}
		line := fmt.Sprintf("%-*s  %s", width, checkout.Dir, describeHead(r, checkout))
		if verbose && reason != "" {
			line += "\n\t" + state + ": " + reason
		} else if state != "" {
			line += " " + state
		}
		r.Stdout.Line(line)
	}
	return nil
}

// stateOf returns "locked", "prunable" or "", and why.
func stateOf(r *repo.Repo, checkout repo.Checkout, cutoff time.Time) (state, reason string) {
	if reason, locked := lockReason(r, checkout); locked {
		return "locked", reason
	}
	if isPrunable(r, checkout) && isIdleSince(r, checkout, cutoff) {
		return "prunable", prunableReason
	}
	return "", ""
}

func describeHead(r *repo.Repo, checkout repo.Checkout) string {
	switch {
	case checkout.Bare:
		return "(bare)"
	case checkout.Branch == "":
		return r.Abbrev(checkout.Head) + " (detached HEAD)"
	}
	return r.Abbrev(checkout.Head) + " [" + refs.Short(checkout.Branch) + "]"
}

func printRecord(r *repo.Repo, checkout repo.Checkout, state, reason string, nul bool) {
	lines := []string{"worktree " + checkout.Dir}
	switch {
	case checkout.Bare:
		lines = append(lines, "bare")
	case checkout.Branch == "":
		lines = append(lines, "HEAD "+checkout.Head.String(), "detached")
	default:
		lines = append(lines, "HEAD "+checkout.Head.String(), "branch "+checkout.Branch)
	}
	end := "\x00"
	if !nul {
		end, reason = "\n", r.Quote(reason)
	}
	if state != "" {
		lines = append(lines, strings.TrimSuffix(state+" "+reason, " "))
	}
	r.Stdout.Text(strings.Join(lines, end) + end + end)
}
