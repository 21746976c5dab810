package worktree

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
)

var lf, crlf = []byte("\n"), []byte("\r\n")

// endings says how a file's lines end in the working tree. In the repository, text has LF.
type endings struct {
	convert bool
	// guess leaves alone what looks binary, and what was committed with CRLF.
	guess bool
	crlf  bool
}

// autocrlf returns core.autocrlf: input, true or false.
func (t *Tree) autocrlf() string {
	if strings.EqualFold(t.Config().Get("core.autocrlf"), "input") {
		return "input"
	}
	return strconv.FormatBool(t.Config().Bool("core.autocrlf", false))
}

// endings reads a path's attributes.
func (t *Tree) endings(values map[string]string) endings {
	text, eol := cmp.Or(values["text"], values["crlf"]), values["eol"]
	if text == "input" {
		text, eol = Set, cmp.Or(eol, "lf")
	}
	if text != Set && text != Unset && text != "auto" {
		text = "" // git passes over a value that it does not know
	}
	auto := t.attributes.autocrlf
	switch {
	case text == Unset:
		return endings{}
	case eol == "lf" || eol == "crlf":
		return endings{convert: true, guess: text == "auto", crlf: eol == "crlf"}
	case auto == "true" || auto == "input":
		return endings{convert: true, guess: text != Set, crlf: auto == "true"}
	case text != "":
		wantsCRLF := strings.EqualFold(t.Config().Get("core.eol"), "crlf")
		return endings{convert: true, guess: text == "auto", crlf: wantsCRLF}
	}
	return endings{}
}

// looksBinary is stricter than the test for a diff, since a wrong guess here changes the file.
func looksBinary(data []byte) bool {
	odd := 0
	for i, c := range data {
		switch {
		case c == 0, c == '\r' && (i+1 == len(data) || data[i+1] != '\n'):
			return true
		case c == 0x7f, c < ' ' && bytes.IndexByte([]byte("\b\t\n\f\r\x1b"), c) < 0:
			odd++
		}
	}
	return (len(data)-odd)>>7 < odd
}

// clean returns a working file's content as it is stored, and what would be lost by that.
func (e endings) clean(data []byte, staged func() []byte) (stored []byte, loss string) {
	if !e.convert {
		return data, ""
	}
	pairs := bytes.Count(data, crlf)
	if pairs == 0 && !e.crlf || e.guess && looksBinary(data) ||
		e.guess && pairs > 0 && bytes.Contains(staged(), crlf) {
		return data, ""
	}
	if !e.crlf {
		loss = "CRLF will be replaced by LF"
	} else if bytes.Count(data, lf) > pairs {
		loss = "LF will be replaced by CRLF"
	}
	return bytes.ReplaceAll(data, crlf, lf), loss
}

// smudge returns stored content as it is checked out.
func (e endings) smudge(data []byte) []byte {
	if !e.crlf || e.guess && (bytes.IndexByte(data, '\r') >= 0 || looksBinary(data)) {
		return data
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(data, crlf, lf), lf, crlf)
}

func (t *Tree) warnOfEndings(s source) {
	if s.warning == "" || t.Renormalize {
		return
	}
	switch t.Config().Word("core.safecrlf") {
	case "true":
		fatal.Stopf("%s in %s", bytes.Replace([]byte(s.warning), []byte("will"), []byte("would"), 1), s.path)
	case "false":
	default:
		t.Notef("warning: in the working copy of '%s', %s the next time Git touches it", s.path, s.warning)
	}
}

// DescribeEndings returns the columns that ls-files --eol prints before a path.
func (t *Tree) DescribeEndings(entry *index.Entry) string {
	var staged, working, rule string
	if entry.Mode.IsFile() {
		staged = nameEndings(t.Objects.Blob(entry.ID))
	}
	if data, ok := t.readRules(entry.Path); ok {
		working = nameEndings(data)
	}
	switch text, eol := t.Attribute(entry.Path, "text"), t.Attribute(entry.Path, "eol"); {
	case text == Unset:
		rule = "-text"
	case text == "auto" && eol != "":
		rule = "text=auto eol=" + eol
	case text == "auto":
		rule = "text=auto"
	case eol != "":
		rule = "text eol=" + eol
	case text == Set:
		rule = "text"
	}
	return fmt.Sprintf("i/%-5s w/%-5s attr/%-17s\t", staged, working, rule)
}

func nameEndings(data []byte) string {
	switch pairs, all := bytes.Count(data, crlf), bytes.Count(data, lf); {
	case looksBinary(data):
		return "-text"
	case all == 0:
		return "none"
	case pairs == 0:
		return "lf"
	case pairs == all:
		return "crlf"
	}
	return "mixed"
}
