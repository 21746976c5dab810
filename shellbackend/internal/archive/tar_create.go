package archive

import (
	"archive/tar"
	"bufio"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/accounts"
	"github.com/computerfs/computerfs/shellbackend/internal/codec"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

// recordSize is what GNU tar pads an archive to a multiple of.
const recordSize = 10240

// tarCreation holds what only matters when members are added.
type tarCreation struct {
	follow, absolute       bool
	removeFiles, forgiving bool
	listed                 bool // names come from a file, which may be empty
	owner, group           account
	mode                   *filemode.Change
	mtime, newer           time.Time
	clamp                  bool
	layout                 tar.Format
	level                  int

	writer *tar.Writer
	// own holds the inodes of the archive, which is not added to itself.
	own []sqlfs.Ino
	// links gives the first name of each file that has several, and stored each member's time.
	links  map[sqlfs.Ino]string
	stored map[string]time.Time
	added  []string
}

// account is the value of --owner or --group.
type account struct {
	given bool
	name  string
	id    int
}

func (a *account) option(spelling string, known accounts.Table, help string) command.Option {
	return command.Func(spelling, func(text string) (err error) {
		name, id, both := strings.Cut(text, ":")
		*a = (account{given: true, name: name})
		if both {
			a.id, err = strconv.Atoi(id)
		} else if number, ok := known.Parse(name); ok {
			a.id = int(number)
			a.name, _ = known.Name(number)
		}
		if err != nil {
			return fatalf("%s: Invalid owner or group ID", text)
		}
		return nil
	}, help)
}

// of returns what to store for a file that has this owner or group.
func (a account) of(id uint32, known accounts.Table, numeric bool) (int, string) {
	if !a.given {
		a.id = int(id)
		a.name, _ = known.Name(id)
	}
	if numeric {
		return a.id, ""
	}
	return a.id, a.name
}

func (t *tarRun) create() error {
	if len(t.operands) == 0 && !t.listed {
		return misuse("Cowardly refusing to create an empty archive")
	}
	if t.format == codec.Bzip2 {
		return misuse("Compressing with bzip2 is not supported: use -z, -J or --zstd")
	}
	var to io.Writer = t.env.Stdout
	file := t.env.Stdout.File()
	if t.archive != "-" {
		var err error
		if file, err = t.env.FS.Create(t.archive); err != nil {
			return t.cannotOpen(err)
		}
		defer file.Close()
		to = file
	}
	if file != nil {
		attr, err := file.Stat()
		t.own = append(t.own, attr.Ino)
		if err != nil {
			return err
		}
	}
	if err := t.write(to, t.addOperands); err != nil {
		return err
	}
	t.removeAdded()
	return nil
}

// cannotOpen words the failure as GNU tar does, whose child opens a compressed archive.
func (t *tarRun) cannotOpen(err error) error {
	if t.format == codec.Plain {
		return fatalf("%s: Cannot open: %w", t.archive, err)
	}
	fmt.Fprintf(t.env.Stderr(), "tar (child): %s: Cannot open: %s\ntar (child): Error is not recoverable: exiting now\n",
		t.archive, wording.Reason(err))
	return fatalf("Child returned status 2")
}

// write makes an archive of the members that fill gives to t.writer.
func (t *tarRun) write(to io.Writer, fill func() error) error {
	buffered := bufio.NewWriterSize(to, chunkSize)
	compressed, err := newCompressor(t.env, t.format, buffered, t.level)
	if err != nil {
		return fatal{err}
	}
	plain := &counter{Writer: compressed}
	t.writer, t.links = tar.NewWriter(plain), map[sqlfs.Ino]string{}
	if err := fill(); err != nil {
		return err
	}
	if err = t.writer.Close(); err == nil {
		_, err = plain.Write(make([]byte, (recordSize-plain.count%recordSize)%recordSize))
	}
	return t.writeFailure(cmp.Or(err, compressed.Close(), buffered.Flush()))
}

func (t *tarRun) writeFailure(err error) error {
	if err == nil {
		return nil
	}
	return fatalf("%s: Cannot write: %w", t.archive, err)
}

func (t *tarRun) addOperands() error {
	for i := range t.operands {
		operand := &t.operands[i]
		files, err := t.env.FS.Chdir(operand.dir)
		if err != nil {
			return fatalf("%s: Cannot open: %w", operand.dir, err)
		}
		walker := command.Walker{
			FS: files, Enter: func(node *command.Node) error { return t.add(operand, node) },
			OnError: func(path string, err error) error { t.unreadable(path, "stat", err); return nil },
		}
		if t.follow {
			walker.Follow = command.FollowAll
		}
		if err := walker.Walk(operand.name); err != nil {
			return err
		}
	}
	if len(t.idleExcludes) > 0 && len(t.operands) > 0 {
		t.complain("The following options were used after any non-optional arguments in archive create or " +
			"update mode.  These options are positional and affect only arguments that follow them.  " +
			"Please, rearrange them properly.")
		for _, text := range t.idleExcludes {
			t.complain("--exclude %s has no effect", wording.Cite(t.env, text))
		}
	}
	return nil
}

func (t *tarRun) unreadable(name, action string, err error) {
	name = wording.Escape(name, "", t.env.ByteLocale())
	if t.forgiving {
		t.env.Warnf("%s: Warning: Cannot %s: %s", name, action, wording.Reason(err))
	} else {
		t.complain("%s: Cannot %s: %w", name, action, err)
	}
}

func (t *tarRun) add(operand *tarOperand, node *command.Node) error {
	t.env.CheckInterrupt()
	switch {
	case t.marked(node), operand.excluded(node.Path), node.Mode.IsDir() && !t.readMarks(operand, node):
		return fs.SkipDir
	case node.Mode.IsRegular() && slices.Contains(t.own, node.Ino):
		t.env.Warnf("%s: file is the archive; not dumped", node.Path)
		return nil
	case t.follow && node.Mode.IsSymlink(): // it dangles
		t.env.Warnf("%s: File removed before we read it", node.Path)
		t.env.Status = max(t.env.Status, 1)
		return nil
	case node.Mode.Type() == sqlfs.TypeSocket:
		t.env.Warnf("%s: socket ignored", node.Path)
		return nil
	}
	header, err := t.header(node)
	if err != nil {
		t.unreadable(node.Path, "stat", err)
		return fs.SkipDir
	}
	stored, present := t.stored[header.Name]
	if (!present || header.ModTime.After(stored)) && (node.Mode.IsDir() || t.newer.IsZero() || node.Mtime.After(t.newer)) {
		if err := t.store(operand, node, header); err != nil {
			return err
		}
	}
	if operand.shallow {
		return fs.SkipDir
	}
	return nil
}

func (t *tarRun) store(operand *tarOperand, node *command.Node, header *tar.Header) error {
	var content io.Reader = strings.NewReader("")
	if header.Typeflag == tar.TypeReg {
		file, err := lowlevel.FS.Inodes(t.env.FS).Open(node.Ino, syscall.O_RDONLY)
		if err != nil {
			t.unreadable(node.Path, "open", err)
			return nil
		}
		defer file.Close()
		content = io.LimitReader(file, header.Size)
		if node.Links > 1 {
			t.links[node.Ino] = t.storedName(node)
		}
	}
	shown := *header
	shown.Name = node.Path
	if node.Mode.IsDir() {
		shown.Name = strings.TrimRight(node.Path, "/") + "/"
	}
	t.announce(&shown)
	if t.removeFiles {
		t.added = append(t.added, inDirectory(operand.dir, node.Path))
	}
	return t.copyMember(header, content)
}

func (t *tarRun) copyMember(header *tar.Header, content io.Reader) error {
	err := t.writer.WriteHeader(header)
	if err == nil {
		_, err = copyContent(t.env, t.writer, content)
	}
	return t.writeFailure(err)
}

// storedName returns a file's name in the archive, before any --transform.
func (t *tarRun) storedName(node *command.Node) string {
	if t.absolute {
		return node.Path
	}
	return t.relative(node.Path, "member names")
}

func (t *tarRun) header(node *command.Node) (header *tar.Header, err error) {
	header = &tar.Header{
		Name: t.storedName(node), Mode: int64(node.Mode.Perm()), ModTime: node.Mtime.Truncate(time.Second),
		Format: cmp.Or(t.layout, tar.FormatGNU),
	}
	if header.Name, err = t.renamed(header.Name, memberName); err != nil {
		return nil, err
	}
	header.Uid, header.Uname = t.owner.of(node.UID, accounts.Users, t.numeric)
	header.Gid, header.Gname = t.group.of(node.GID, accounts.Groups, t.numeric)
	if t.mode != nil {
		header.Mode = int64(t.mode.Apply(node.Mode, t.env.FS.Umask()).Perm())
	}
	if !t.mtime.IsZero() && (!t.clamp || node.Mtime.After(t.mtime)) {
		header.ModTime = t.mtime.Truncate(time.Second)
	}
	header.Typeflag = typeFlag(node.Mode)
	switch {
	case node.Mode.IsDir():
		header.Name = strings.TrimRight(header.Name, "/") + "/"
	case node.Mode.IsSymlink():
		header.Linkname, err = lowlevel.FS.Inodes(t.env.FS).Readlink(node.Ino)
		if err == nil {
			header.Linkname, err = t.renamed(header.Linkname, symlinkTarget)
		}
	case t.links[node.Ino] != "":
		header.Typeflag = tar.TypeLink
		header.Linkname, err = t.renamed(t.links[node.Ino], hardLinkTarget)
	case node.Mode.IsRegular():
		header.Size = node.Size
	default:
		header.Devmajor, header.Devminor = int64(node.Rdev>>8), int64(node.Rdev&0xff)
	}
	return header, err
}

// removeAdded waits until the archive is whole, so that a failure loses no file.
func (t *tarRun) removeAdded() {
	if len(t.added) > 0 {
		t.env.Stdout.Flush()
	}
	for _, name := range slices.Backward(t.added) {
		if err := t.env.FS.Remove(name); err != nil {
			t.complain("%s: Cannot remove: %w", name, err)
		}
	}
}
