package files

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
)

// fact is a key of tree's JSON, or an attribute of its XML.
type fact struct {
	key, value string
	isNumber   bool
}

func (f fact) json() string {
	if f.isNumber {
		return f.value
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(f.value) // any string can be encoded
	return strings.TrimSpace(quoted.String())
}

func (b *branch) kind() string {
	return [...]string{0: "unknown", 1: "fifo", 2: "char", 4: "directory", 6: "block", 8: "file", 10: "link",
		12: "socket"}[b.Mode.Type()>>12]
}

func (t *treeLister) facts(b *branch) (facts []fact) {
	text := func(wanted bool, key, value string) {
		if wanted {
			facts = append(facts, fact{key: key, value: value})
		}
	}
	text(true, "name", t.nameOf(b))
	text(b.Mode.IsSymlink(), "target", b.link)
	if t.inodes {
		facts = append(facts, fact{"inode", fmt.Sprint(b.Ino), true})
	}
	text(t.modes, "mode", fmt.Sprintf("%04o", b.Mode.Perm()))
	text(t.modes, "prot", filemode.String(b.Mode))
	text(t.users, "user", accounts.Users.Label(b.UID))
	text(t.groups, "group", accounts.Groups.Label(b.GID))
	if t.human && t.json {
		text(true, "size", strings.TrimSpace(t.formatSize(b.Size)))
	} else if t.sizes {
		facts = append(facts, fact{"size", strconv.FormatInt(b.Size, 10), true})
	}
	text(t.dates, "time", t.formatTime(b))
	text(b.note != "", "error", b.note)
	return facts
}

func (t *treeLister) printJSON(roots []*branch) {
	t.out.Text("[")
	t.listJSON(roots, 1)
	t.out.Text(t.lineBreak(0))
	if !t.noReport {
		t.out.Printf(`,%s{"type":"report","directories":%d`, t.lineBreak(1), t.dirs)
		if !t.dirsOnly {
			t.out.Printf(`,"files":%d`, t.files)
		}
		t.out.Text("}")
	}
	t.out.Line(t.lineBreak(0) + "]")
}

func (t *treeLister) lineBreak(level int) string {
	if t.flat {
		return ""
	}
	return "\n" + strings.Repeat("  ", level)
}

func (t *treeLister) listJSON(branches []*branch, level int) {
	for i, b := range branches {
		if i > 0 {
			t.out.Byte(',')
		}
		t.out.Text(t.lineBreak(level) + `{"type":"` + b.kind() + `"`)
		for _, fact := range t.facts(b) {
			t.out.Text(`,"` + fact.key + `":` + fact.json())
		}
		if len(b.children) > 0 {
			t.out.Text(`,"contents":[`)
			t.listJSON(b.children, level+1)
			t.out.Text(t.lineBreak(level) + "]")
		}
		t.out.Byte('}')
	}
}

func (t *treeLister) printXML(roots []*branch) {
	t.out.Text(`<?xml version="1.0" encoding="UTF-8"?>` + t.lineBreak(0) + "<tree>")
	t.listXML(roots, 1, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;"))
	if !t.noReport {
		t.out.Printf("%s<report>%s<directories>%d</directories>", t.lineBreak(1), t.lineBreak(2), t.dirs)
		if !t.dirsOnly {
			t.out.Printf("%s<files>%d</files>", t.lineBreak(2), t.files)
		}
		t.out.Text(t.lineBreak(1) + "</report>")
	}
	t.out.Line(t.lineBreak(0) + "</tree>")
}

func (t *treeLister) listXML(branches []*branch, level int, escaper *strings.Replacer) {
	for _, b := range branches {
		t.out.Text(t.lineBreak(level) + "<" + b.kind())
		for _, fact := range t.facts(b) {
			t.out.Text(" " + fact.key + `="` + escaper.Replace(fact.value) + `"`)
		}
		t.out.Byte('>')
		if len(b.children) > 0 {
			t.listXML(b.children, level+1, escaper)
			t.out.Text(t.lineBreak(level))
		}
		t.out.Text("</" + b.kind() + ">")
	}
}
