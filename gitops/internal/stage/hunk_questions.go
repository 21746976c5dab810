package stage

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/internal/pure/diff"
)

// askAbout goes round the pieces of a file until each is decided, or the input ends.
func (c *hunkChooser) askAbout(file *hunkFile) {
	for at := 0; ; {
		at %= len(file.pieces)
		current := file.pieces[at]
		if current.decided && file.undecided(at, -1) < 0 && file.undecided(at, 1) < 0 {
			return
		}
		keys := file.keys(at)
		c.Stdout.Text(file.render(current))
		question := fmt.Sprintf(c.question, current.what)
		answer, ok := c.ask(fmt.Sprintf("(%d/%d) %s [y,n,q,a,d%s,?]? ", at+1, len(file.pieces), question, keys))
		if !ok {
			return
		}
		if answer != "" {
			at = c.obey(file, at, answer[:1], keys)
		}
		if c.quit {
			return
		}
	}
}

// showHeader prints a patch up to its first hunk, but for the modes, which have their own question.
func (c *hunkChooser) showHeader(change changes.Change) {
	for line := range strings.Lines(string(c.differ.AppendPatch(nil, change))) {
		if strings.HasPrefix(line, "@@ ") {
			return
		}
		if !strings.HasPrefix(line, "old mode ") && !strings.HasPrefix(line, "new mode ") {
			c.Stdout.Text(line)
		}
	}
}

// render returns a piece as a patch shows it.
func (f *hunkFile) render(p *piece) string {
	if p.what == pieceMode {
		return fmt.Sprintf("old mode %s\nnew mode %s\n", f.Old.Mode, f.New.Mode)
	}
	if len(p.hunk.Changes) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString(strings.TrimSpace(string(p.hunk.AppendRanges(nil))+" "+string(p.hunk.Heading)) + "\n")
	for sign, line := range f.script.Lines(p.hunk) {
		text.WriteByte(sign)
		text.Write(line)
		if !bytes.HasSuffix(line, []byte("\n")) {
			text.WriteString("\n" + diff.NoNewline + "\n")
		}
	}
	return text.String()
}

// undecided returns the nearest piece in a direction that has had no answer, or -1.
func (f *hunkFile) undecided(from, step int) int {
	for at := from + step; at >= 0 && at < len(f.pieces); at += step {
		if !f.pieces[at].decided {
			return at
		}
	}
	return -1
}

// keys returns the answers that the prompt lists after the usual ones.
func (f *hunkFile) keys(at int) (keys string) {
	current := f.pieces[at]
	for _, choice := range [...]struct {
		keys    string
		offered bool
	}{
		{",k", f.undecided(at, -1) >= 0},
		{",K", at > 0},
		{",j", f.undecided(at, 1) >= 0},
		{",J", at+1 < len(f.pieces)},
		{",g,/", len(f.pieces) > 1},
		{",s", len(current.hunk.Changes) > 1 && !f.isIndivisible()},
		{",e", len(current.hunk.Changes) > 0 && current.what != pieceDeletion},
	} {
		if choice.offered {
			keys += choice.keys
		}
	}
	return keys
}

// obey acts on an answer, and returns the piece to ask about next.
func (c *hunkChooser) obey(file *hunkFile, at int, key, offered string) int {
	current := file.pieces[at]
	switch lower := strings.ToLower(key); {
	case lower == "y", lower == "n":
		current.decided, current.chosen = true, lower == "y"
		return max(file.undecided(at, 1), 0)
	case lower == "a", lower == "d", lower == "q":
		for _, later := range file.pieces[at:] {
			if !later.decided {
				later.decided, later.chosen = true, lower == "a"
			}
		}
		c.quit = lower == "q"
		return 0
	case !strings.Contains("kKjJse", key):
		fatal.Stopf("the answer '%s' is not supported: use y, n, q, a, d, j, J, k, K, s or e", key)
	case !strings.Contains(offered, key):
		c.Notef("%s", map[string]string{
			"k": "No previous hunk", "j": "No next hunk",
			"s": "Sorry, cannot split this hunk", "e": "Sorry, cannot edit this hunk",
		}[lower])
	case key == "s":
		c.Stdout.Printf("Split into %d hunks.\n", len(current.hunk.Changes))
		file.pieces = slices.Replace(file.pieces, at, at+1, split(current.hunk)...)
	case key == "e":
		if c.editPiece(file, current) {
			return c.obey(file, at, "y", offered)
		}
	default:
		return map[string]int{"k": file.undecided(at, -1), "K": at - 1, "j": file.undecided(at, 1), "J": at + 1}[key]
	}
	return at
}

// split gives each change of a hunk its own, with all the unchanged lines on both sides.
func split(hunk diff.Hunk) (parts []*piece) {
	for i := range hunk.Changes {
		part := hunk
		part.Changes = hunk.Changes[i : i+1]
		if i > 0 {
			part.OldStart, part.NewStart, part.Heading = hunk.Changes[i-1].OldEnd, hunk.Changes[i-1].NewEnd, nil
		}
		if i+1 < len(hunk.Changes) {
			part.OldEnd, part.NewEnd = hunk.Changes[i+1].OldStart, hunk.Changes[i+1].NewStart
		}
		parts = append(parts, &piece{what: pieceHunk, hunk: part})
	}
	return parts
}

// ask returns false at the end of the input.
func (c *hunkChooser) ask(prompt string) (string, bool) {
	if strings.EqualFold(c.Config().Get("color.interactive"), "always") { // git does not read color.ui here
		prompt = colors.Paint(colors.Slot(c.Config(), "bold blue", "color.interactive.prompt"), prompt)
	}
	c.Stdout.Text(prompt)
	c.Stdout.Flush()
	if !c.answers.Next() {
		return "", false
	}
	return strings.TrimSpace(string(c.answers.Bytes())), true
}

func (c *hunkChooser) confirm(prompt string) bool {
	for {
		answer, ok := c.ask(prompt)
		answer = strings.ToLower(answer)
		if !ok || strings.HasPrefix(answer, "n") {
			return false
		}
		if strings.HasPrefix(answer, "y") {
			return true
		}
	}
}

// editPiece lets an editor change a hunk, and reports whether the piece is then to be taken.
func (c *hunkChooser) editPiece(file *hunkFile, p *piece) bool {
	const name = "addp-hunk-edit.diff"
	defer c.RemoveState(name)
	lines, start, end, kept, dropped := file.script.Old, p.hunk.OldStart, p.hunk.OldEnd, byte('-'), byte('+')
	if c.undoes {
		lines, start, end, kept, dropped = file.script.New, p.hunk.NewStart, p.hunk.NewEnd, '+', '-'
	}
	c.SetState(name, "# Edit the hunk. Lines that start with # are dropped, and an empty file leaves it as it was.\n"+
		file.render(p)+fmt.Sprintf("# To leave out a '%c' line, make its mark a space. For a '%c' line, delete it.\n",
		kept, dropped))
	for {
		fatal.Check(c.EditState(c.Editor(), name))
		before, after, ok := parseEdited(c.State(name), kept)
		if ok && len(before)+len(after) == 0 {
			return false
		}
		if at, found := locate(lines[start:end], before, 0); ok && found && !file.isIndivisible() {
			p.edit = narrowest(before, after, start+at)
			return true
		}
		if !c.confirm(`Your edited hunk does not apply. Edit again (saying "no" discards!) [y/n]? `) {
			return false
		}
	}
}

// parseEdited returns the lines that a hunk expects and those that it leaves. taken marks a line that it removes.
func parseEdited(text string, taken byte) (before, after [][]byte, ok bool) {
	var last byte
	for line := range strings.Lines(text) {
		if line == "\n" {
			line = " \n" // an editor has trimmed it
		}
		switch mark := line[0]; mark {
		case '#', '@':
		case '\\':
			if last == ' ' || last == taken {
				before[len(before)-1] = bytes.TrimSuffix(before[len(before)-1], []byte("\n"))
			}
			if last != 0 && last != taken {
				after[len(after)-1] = bytes.TrimSuffix(after[len(after)-1], []byte("\n"))
			}
		case ' ', '-', '+':
			last = mark
			if mark == ' ' || mark == taken {
				before = append(before, []byte(line[1:]))
			}
			if mark != taken {
				after = append(after, []byte(line[1:]))
			}
		default:
			return nil, nil, false
		}
	}
	return before, after, true
}

// narrowest leaves out the context, which the hunks on either side may share.
func narrowest(before, after [][]byte, start int) *splice {
	for len(before) > 0 && len(after) > 0 && bytes.Equal(before[0], after[0]) {
		before, after, start = before[1:], after[1:], start+1
	}
	for len(before) > 0 && len(after) > 0 && bytes.Equal(before[len(before)-1], after[len(after)-1]) {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	return &splice{start, start + len(before), after}
}
