package files

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/internal/datetime"
	"github.com/computerfs/computerfs/internal/filemode"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/sqlfs"
)

func (t *treeLister) print(names []string) {
	roots, size := make([]*branch, len(names)), int64(0)
	for i, name := range names {
		roots[i] = t.readRoot(name)
		size += roots[i].Size
	}
	if t.json {
		t.printJSON(roots)
		return
	}
	for _, root := range roots {
		t.draw(root, "", "")
	}
	if t.noReport {
		return
	}
	t.out.Byte('\n')
	if t.sumSizes && t.human {
		t.out.Text(" " + t.formatSize(size) + " used in ")
	} else if t.sumSizes {
		t.out.Text(" " + t.formatSize(size) + " bytes used in ")
	}
	if t.out.Text(counted(t.dirs, "directory", "directories")); !t.dirsOnly {
		t.out.Text(", " + counted(t.files, "file", "files"))
	}
	t.out.Byte('\n')
}

// draw prints a line that opens with lead, and then the children's lines, which open with indent.
func (t *treeLister) draw(b *branch, lead, indent string) {
	t.out.Text(lead)
	if details := t.details(b); details != nil {
		t.out.Text("[" + strings.Join(details, " ") + "]  ")
	}
	if b.Mode.IsSymlink() {
		t.out.Text(t.decorate(t.nameOf(b), 0) + " -> " + t.decorate(b.link, b.target))
	} else {
		t.out.Text(t.decorate(t.nameOf(b), b.Mode))
	}
	if b.note != "" {
		t.out.Text("  [" + b.note + "]")
	}
	t.out.Byte('\n')
	fork, trunk, corner, blank := "├── ", "│\u00a0\u00a0 ", "└── ", "    "
	if t.flat {
		fork, trunk, corner, blank = "", "", "", ""
	} else if t.ascii {
		fork, trunk, corner = "|-- ", "|   ", "`-- "
	}
	for i, child := range b.children {
		if i == len(b.children)-1 {
			fork, trunk = corner, blank
		}
		t.draw(child, indent+fork, indent+trunk)
	}
}

func (t *treeLister) nameOf(b *branch) string {
	if t.fullPaths {
		return b.path
	}
	return b.Name
}

func (t *treeLister) decorate(name string, mode sqlfs.Mode) string {
	if t.escape != nil {
		name = replaceUnprintable(t.env, name, t.escape)
	}
	if t.quotes {
		name = `"` + name + `"`
	}
	if t.marks && !t.dirsOnly {
		name += typeMark(mode)
	}
	return name
}

func (t *treeLister) details(b *branch) (details []string) {
	if b.Mode == 0 {
		return nil
	}
	if t.inodes {
		details = append(details, fmt.Sprintf("%7d", b.Ino))
	}
	if t.modes {
		details = append(details, filemode.String(b.Mode))
	}
	if t.users {
		details = append(details, fmt.Sprintf("%-8s", accounts.Users.Label(b.UID)))
	}
	if t.groups {
		details = append(details, fmt.Sprintf("%-8s", accounts.Groups.Label(b.GID)))
	}
	if t.sizes {
		details = append(details, t.formatSize(b.Size))
	}
	if t.dates {
		details = append(details, t.formatTime(b))
	}
	return details
}

// formatSize rounds to the nearest, where ls rounds up.
func (t *treeLister) formatSize(size int64) string {
	if !t.human {
		return fmt.Sprintf("%11d", size)
	} else if size < t.sizeBase {
		return fmt.Sprintf("%4d", size)
	}
	letters := "KMGTPE"
	if t.sizeBase == 1000 {
		letters = "kMGTPE"
	}
	for size >= t.sizeBase*t.sizeBase {
		size, letters = size/t.sizeBase, letters[1:]
	}
	if size >= 10*t.sizeBase {
		return fmt.Sprintf("%3.0f%c", float64(size)/float64(t.sizeBase), letters[0])
	}
	return fmt.Sprintf("%3.1f%c", float64(size)/float64(t.sizeBase), letters[0])
}

func (t *treeLister) formatTime(b *branch) string {
	when := b.Mtime
	if t.order == "ctime" {
		when = b.Ctime
	}
	return datetime.Format(cmp.Or(t.timeFormat, datetime.ListingFormat(when)), when.In(zoneOf(t.env)))
}

func (t *treeLister) printJSON(roots []*branch) {
	t.out.Text("[")
	t.listJSON(roots, 1)
	if t.out.Text(t.lineBreak(0)); !t.noReport {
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
		kind := [...]string{0: "unknown", 1: "fifo", 2: "char", 4: "directory", 6: "block", 8: "file", 10: "link",
			12: "socket"}[b.Mode.Type()>>12]
		t.out.Text(t.lineBreak(level) + `{"type":"` + kind + `"`)
		t.detailsJSON(b)
		if len(b.children) > 0 {
			t.out.Text(`,"contents":[`)
			t.listJSON(b.children, level+1)
			t.out.Text(t.lineBreak(level) + "]")
		}
		t.out.Byte('}')
	}
}

func (t *treeLister) detailsJSON(b *branch) {
	text := func(wanted bool, key, value string) {
		if wanted {
			var quoted strings.Builder
			encoder := json.NewEncoder(&quoted)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(value) // any string can be encoded
			t.out.Text(`,"` + key + `":` + strings.TrimSpace(quoted.String()))
		}
	}
	text(true, "name", t.nameOf(b))
	if text(b.Mode.IsSymlink(), "target", b.link); t.inodes {
		t.out.Printf(`,"inode":%d`, b.Ino)
	}
	text(t.modes, "mode", fmt.Sprintf("%04o", b.Mode.Perm()))
	text(t.modes, "prot", filemode.String(b.Mode))
	text(t.users, "user", accounts.Users.Label(b.UID))
	text(t.groups, "group", accounts.Groups.Label(b.GID))
	if text(t.human, "size", strings.TrimSpace(t.formatSize(b.Size))); t.sizes && !t.human {
		t.out.Printf(`,"size":%d`, b.Size)
	}
	text(t.dates, "time", t.formatTime(b))
	text(b.note != "", "error", b.note)
}
