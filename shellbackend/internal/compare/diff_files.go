package compare

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/glob"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

// compared is one of two files. An absent one is empty, and has the other's type.
type compared struct {
	sqlfs.Attr
	name   string
	absent bool
}

// pair is two files to compare, and the directories in which they were found.
type pair struct {
	files  [2]compared
	parent *pair
}

func joinName(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

func (d *differ) stat(file *compared) (err error) {
	switch {
	case file.name == "-":
		file.Mode, file.Mtime = sqlfs.TypeFIFO, time.Now()
	case d.noFollow:
		file.Attr, err = d.env.FS.Lstat(file.name)
	default:
		file.Attr, err = d.env.FS.Stat(file.name)
	}
	return err
}

func (d *differ) mayBeAbsent(side int) bool {
	return d.absentIsEmpty || d.firstAbsentIsEmpty && side == 0
}

func (d *differ) compareOperands(first, second string) {
	p := &pair{files: [2]compared{{name: first}, {name: second}}}
	errs := [2]error{d.stat(&p.files[0]), d.stat(&p.files[1])}
	for i := range p.files {
		file, other := &p.files[i], p.files[1-i]
		switch {
		case errors.Is(errs[i], fs.ErrNotExist) && errs[1-i] == nil && d.mayBeAbsent(i):
			file.absent, errs[i] = true, nil
		case errs[i] != nil || errs[1-i] != nil || !file.Mode.IsDir() || other.Mode.IsDir() || other.absent:
		case other.name == "-":
			errs[i] = errors.New("cannot compare '-' to a directory")
		default:
			file.name = joinName(file.name, path.Base(other.name))
			errs[i] = d.stat(file)
		}
	}
	if !d.failed(errs[:]...) {
		d.failed(d.comparePair(p))
	}
}

// failed reports the errors, and whether there were any.
func (d *differ) failed(errs ...error) (some bool) {
	for _, err := range errs {
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = command.Errorf("%s: %w", failed.Path, err)
		}
		if err != nil {
			d.env.Fail(err)
			some = true
		}
	}
	return some
}

func (d *differ) differs(format string, words ...any) {
	d.env.Stdout.Printf(format, words...)
	d.env.Status = max(d.env.Status, statusDifferent)
}

func (d *differ) shownName(p *pair, side int) string {
	if side < len(d.labels) {
		return d.labels[side]
	}
	return p.files[side].name
}

func (d *differ) comparePair(p *pair) error {
	for i := range p.files {
		if p.files[i].absent {
			p.files[i].Attr = sqlfs.Attr{Mode: p.files[1-i].Mode, Mtime: time.Unix(0, 0)}
		}
	}
	a, b := p.files[0], p.files[1]
	switch {
	case a.Mode.IsDir() && b.Mode.IsDir() && p.parent != nil && !d.recursive:
		d.env.Stdout.Printf("Common subdirectories: %s and %s\n", a.name, b.name)
	case a.Mode.IsDir() && b.Mode.IsDir():
		return d.compareDirectories(p)
	case a.Mode.IsSymlink() && b.Mode.IsSymlink():
		return d.compareLinks(a.name, b.name)
	case a.Mode.IsDir() || b.Mode.IsDir() || a.Mode.IsSymlink() || b.Mode.IsSymlink(),
		p.parent != nil && !(a.Mode.IsRegular() && b.Mode.IsRegular()):
		d.differs("File %s is a %s while file %s is a %s\n",
			d.shownName(p, 0), filemode.TypeName(a.Attr), d.shownName(p, 1), filemode.TypeName(b.Attr))
	default:
		same, err := d.compareContent(p)
		if same && d.reportSame {
			d.env.Stdout.Printf("Files %s and %s are identical\n", d.shownName(p, 0), d.shownName(p, 1))
		}
		return err
	}
	return nil
}

func (d *differ) compareLinks(a, b string) error {
	first, err := d.env.FS.Readlink(a)
	if err != nil {
		return err
	}
	second, err := d.env.FS.Readlink(b)
	if err == nil && first != second {
		d.differs("Symbolic links %s and %s differ\n", a, b)
	}
	return err
}

func (p *pair) loops(side int) bool {
	for above := p.parent; above != nil && !p.files[side].absent; above = above.parent {
		if above.files[side].Ino == p.files[side].Ino {
			return true
		}
	}
	return p.files[side].absent
}

func (d *differ) compareDirectories(p *pair) error {
	if p.loops(0) && p.loops(1) {
		return command.Errorf("%s: recursive directory loop", p.files[0].name)
	}
	var listings [2][]sqlfs.Entry
	for i, dir := range p.files {
		if dir.absent {
			continue
		}
		entries, err := lowlevel.FS.Inodes(d.env.FS).List(dir.Ino, "", 0)
		if err != nil {
			return command.Errorf("%s: %w", dir.name, err)
		}
		listings[i] = slices.DeleteFunc(entries, func(entry sqlfs.Entry) bool {
			return p.parent == nil && entry.Name < d.startAt ||
				slices.ContainsFunc(d.excluded, func(pattern *glob.Pattern) bool { return pattern.Match(entry.Name) })
		})
	}
	for len(listings[0])+len(listings[1]) > 0 {
		side := 0
		if len(listings[0]) == 0 || len(listings[1]) > 0 && listings[1][0].Name < listings[0][0].Name {
			side = 1
		}
		name, child := listings[side][0].Name, &pair{parent: p}
		for i, listing := range listings {
			child.files[i] = compared{name: joinName(p.files[i].name, name), absent: true}
			if len(listing) > 0 && listing[0].Name == name {
				child.files[i].Attr, child.files[i].absent, listings[i] = listing[0].Attr, false, listing[1:]
			}
		}
		if child.files[1-side].absent && !d.mayBeAbsent(1-side) {
			d.differs("Only in %s: %s\n", p.files[side].name, name)
		} else if !d.failed(d.follow(&child.files[0]), d.follow(&child.files[1])) {
			d.failed(d.comparePair(child))
		}
	}
	return nil
}

func (d *differ) follow(file *compared) error {
	if !file.Mode.IsSymlink() {
		return nil
	}
	return d.stat(file)
}

func (d *differ) ignoresSomething() bool {
	return d.options.Ignore != 0 || d.ignoreBlank || d.stripCR || len(d.ignoredLines) > 0
}

func (d *differ) compareContent(p *pair) (same bool, err error) {
	showsAll := !d.brief && (d.style == styleFormatted || d.style == styleColumns && !d.hideCommon)
	if p.files[0].name == p.files[1].name && (!showsAll || p.files[0].name == "-") {
		return true, nil
	}
	var readers [2]*bufio.Reader
	binary := false
	for i, file := range p.files {
		if file.absent {
			readers[i] = bufio.NewReader(strings.NewReader(""))
			continue
		}
		input, err := d.env.Open(file.name)
		if err != nil {
			return false, err
		}
		defer input.Close()
		readers[i] = bufio.NewReaderSize(input, int(min(max(file.Size+1, 4096), blockSize)))
		start, err := readers[i].Peek(4096)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		binary = binary || !d.asText && diff.IsBinary(start)
	}
	if binary || d.brief && !d.ignoresSomething() {
		same, err = sameBytes(readers)
	} else {
		same, err = d.compareText(p, readers, showsAll)
	}
	switch {
	case same || err != nil:
	case d.brief:
		d.differs("Files %s and %s differ\n", d.shownName(p, 0), d.shownName(p, 1))
	case binary:
		d.differs("Binary files %s and %s differ\n", d.shownName(p, 0), d.shownName(p, 1))
	default:
		d.differs("")
	}
	return same, err
}

func sameBytes(readers [2]*bufio.Reader) (bool, error) {
	for {
		blocks, err := nextBlocks(readers)
		count := min(len(blocks[0]), len(blocks[1]))
		if err != nil || count == 0 || !bytes.Equal(blocks[0][:count], blocks[1][:count]) {
			return err == nil && len(blocks[0])+len(blocks[1]) == 0, err
		}
		discard(readers, count)
	}
}

func (d *differ) compareText(p *pair, readers [2]*bufio.Reader, showsAll bool) (same bool, err error) {
	var texts [2][]byte
	for i, reader := range readers {
		text := bytes.NewBuffer(make([]byte, 0, min(p.files[i].Size, 64<<20)+bytes.MinRead))
		if _, err := text.ReadFrom(reader); err != nil {
			return false, err
		}
		texts[i] = text.Bytes()
		if d.stripCR {
			texts[i] = bytes.ReplaceAll(texts[i], []byte("\r\n"), []byte("\n"))
		}
	}
	if !showsAll && bytes.Equal(texts[0], texts[1]) {
		return true, nil
	}
	script, err := diff.Compare(d.env.Context, texts[0], texts[1], d.options)
	if err != nil {
		return false, err
	}
	if d.ignoreBlank || len(d.ignoredLines) > 0 {
		script.IgnoreChanges(d.isIgnorable)
	}
	same = !slices.ContainsFunc(script.Changes, func(change diff.Change) bool { return !change.Ignored })
	if !d.brief && (!same || showsAll) {
		d.print(p, script)
	}
	return same, nil
}

func matchesAny(patterns []*regex.Regexp, line []byte) bool {
	line = bytes.TrimSuffix(line, []byte("\n"))
	return slices.ContainsFunc(patterns, func(pattern *regex.Regexp) bool { return pattern.Match(line) })
}

func (d *differ) isIgnorable(line []byte) bool {
	const spaceOptions = diff.IgnoreAllSpace | diff.IgnoreSpaceChange | diff.IgnoreTrailingSpace
	blank := line[0] == '\n' || d.options.Ignore&spaceOptions != 0 && len(bytes.TrimSpace(line)) == 0
	return d.ignoreBlank && blank || matchesAny(d.ignoredLines, line)
}
