package files

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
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
	if t.xml {
		t.printXML(roots)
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
	t.out.Text(wording.Count(t.dirs, "directory", "directories"))
	if !t.dirsOnly {
		t.out.Text(", " + wording.Count(t.files, "file", "files"))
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
		key := "ln"
		if b.target == 0 && t.colors["or"] != "" {
			key = "or"
		}
		t.out.Text(t.decorate(t.nameOf(b), 0, t.colors[key]) + " -> ")
		t.out.Text(t.decorate(b.link, b.target, t.colorOf(b.link, b.target)))
	} else {
		t.out.Text(t.decorate(t.nameOf(b), b.Mode, t.colorOf(b.Name, b.Mode)))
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

func (t *treeLister) decorate(name string, mode sqlfs.Mode, color string) string {
	if t.escape != nil {
		name = wording.ReplaceUnprintable(name, t.env.ByteLocale(), t.escape)
	}
	if t.quotes {
		name = `"` + name + `"`
	}
	if color != "" {
		name = "\x1b[" + color + "m" + name + "\x1b[0m"
	}
	if t.marks && !t.dirsOnly {
		name += typeMark(mode)
	}
	return name
}

func (t *treeLister) colorOf(name string, mode sqlfs.Mode) string {
	if t.colors == nil || mode == 0 {
		return t.colors["mi"]
	}
	plain := "fi"
	if mode.IsDir() {
		plain = "di"
	}
	return cmp.Or(t.colors[colorKey(sqlfs.Entry{Name: name, Attr: sqlfs.Attr{Mode: mode}})], t.colors[plain])
}

// treeColors returns the codes of -C, keyed as a palette's are.
func treeColors(env *command.Env) map[string]string {
	if env.Getenv("TERM") == "" {
		return nil
	}
	if custom := cmp.Or(env.Getenv("TREE_COLORS"), env.Getenv("LS_COLORS")); custom != "" {
		return parseColors(custom)
	}
	codes := parseColors("fi=00:mi=00:di=01;34:ln=01;36:pi=40;33:so=01;35:cd=40;33;01:or=40;31;01:ex=01;32")
	for code, extensions := range map[string]string{
		"01;31": "bz2 deb gz rpm tar tbz tbz2 tgz Z zip",
		"01;32": "bat cmd com dll exe",
		"01;35": "avi bmp flac gif jpeg jpg mov mp3 mpeg mpg ogg ppm tif wav wmv",
	} {
		for extension := range strings.FieldsSeq(extensions) {
			codes["*."+extension] = code
		}
	}
	return codes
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
	}
	if size < t.sizeBase {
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
