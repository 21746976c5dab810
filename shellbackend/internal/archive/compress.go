package archive

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/shellbackend/internal/codec"
	"github.com/computerfs/computerfs/shellbackend/internal/draft"
	"github.com/computerfs/computerfs/sqlfs"
)

type direction int

const (
	compress direction = iota
	expand
	expandToOutput
	test
	list
)

// compression is a run of gzip, xz, zstd or bzip2, which differ mostly in their words.
type compression struct {
	env    *command.Env
	format codec.Format
	direction
	level                          int
	suffix, output                 string
	toOutput, keep, force, recurse bool
	quiet, verbose, noName         bool
	listed                         listing
}

func compressor(name string, format codec.Format, preset direction) command.Command {
	summary := "Expand " + format.String() + " files."
	if preset == compress && format != codec.Bzip2 {
		summary = "Compress or expand " + format.String() + " files."
	}
	run := func(env *command.Env) error {
		c := compression{env: env, format: format, direction: preset, keep: format == codec.Zstd}
		if preset == expandToOutput {
			c.direction, c.toOutput, c.force = expand, true, format == codec.Zstd
		}
		if format == codec.Gzip || format == codec.Zstd {
			env.Name = format.String()
		}
		return c.run()
	}
	return command.Command{Name: name, Usage: "[OPTION]... [FILE]...", Summary: summary, Run: run}
}

func (c *compression) options() []command.Option {
	options := []command.Option{
		command.Set("-d --decompress --uncompress", &c.direction, expand, "expand"),
		command.Set("-t --test", &c.direction, test, "check the files"),
		command.Flag("-c --stdout --to-stdout", &c.toOutput, "write to the standard output"),
		command.Flag("-k --keep", &c.keep, "keep the input files"),
		command.Flag("-f --force", &c.force, "overwrite, and take links; with -dc, copy plain files"),
		command.Flag("-q --quiet", &c.quiet, "print no warnings"),
		command.Flag("-v --verbose", &c.verbose, "print each file's sizes"),
		command.Func("-NUM", c.setLevel, "how hard to try"),
		command.Set("--fast", &c.level, 1, "the same as -1"),
		command.Set("--best", &c.level, 9, "the same as -9"),
	}
	forward := command.Set("-z --compress", &c.direction, compress, "compress")
	recurse := command.Flag("-r --recursive", &c.recurse, "take the files in directories")
	suffix := command.Text("-S --suffix=SUFFIX", &c.suffix, "the suffix of compressed files")
	threads := command.Count("-T --threads=NUM", new(int), "at most NUM threads; one is used")
	switch c.format {
	case codec.Gzip:
		return append(options, recurse, suffix,
			command.Set("-l --list", &c.direction, list, "list sizes"),
			command.Flag("-n --no-name", &c.noName, "store no name or time"))
	case codec.Xz:
		return append(options, forward, suffix, threads, command.Implied("-e --extreme", "the encoder has one speed"))
	case codec.Zstd:
		return append(options, forward, recurse, threads,
			command.Text("-o FILE", &c.output, "write to FILE"),
			command.Set("--rm", &c.keep, false, "remove the input files"),
			command.Implied("--ultra --no-progress", "every level is allowed, and no progress is shown"))
	}
	return options
}

func (c *compression) setLevel(digits string) error {
	level, _ := strconv.Atoi(digits) // too many digits give the largest number
	if level == 0 && c.format == codec.Gzip {
		return command.Usagef("invalid option -- '0'")
	}
	c.level = level
	if c.format != codec.Zstd {
		c.level = min(max(level, 1), 9)
	}
	return nil
}

func (c *compression) run() error {
	names, err := c.env.Parse(c.options()...)
	if err != nil {
		return err
	}
	if c.direction == compress && c.format == codec.Bzip2 {
		return errors.New("compressing is not supported: use gzip, xz or zstd")
	}
	if c.output != "" && len(names) > 1 {
		return errors.New("-o takes one input file")
	}
	for _, name := range arguments.OrStdin(names) {
		c.operand(name)
	}
	c.listed.printTotals(c.env.Stdout)
	return nil
}

func (c *compression) operand(name string) {
	if name == "-" {
		c.report("", c.convert(c.env.Stdin, sqlfs.Attr{Mode: 0o666 &^ c.env.FS.Umask()}, c.output))
		return
	}
	if _, err := c.env.FS.Lstat(name); err != nil && c.format == codec.Gzip && c.direction != compress {
		if _, compressed := c.contentName(name); !compressed {
			name += cmp.Or(c.suffix, c.format.Suffix())
		}
	}
	walker := command.Walker{
		FS:      c.env.FS,
		OnError: func(path string, err error) error { c.report(path, err); return nil },
		Enter: func(node *command.Node) error {
			_, compressed := c.contentName(node.Name)
			if node.Mode.IsDir() && c.recurse {
				return nil
			}
			if node.Depth == 0 || compressed != (c.direction == compress) {
				c.report(node.Path, c.file(node))
			}
			return fs.SkipDir
		},
	}
	if c.force || !c.makesFiles() || c.format == codec.Zstd {
		walker.Follow = command.FollowRoot
	}
	c.report(name, walker.Walk(name))
}

func (c *compression) makesFiles() bool { return !c.toOutput && c.direction <= expand }

// contentName returns the name of a compressed file's content, and whether it is named as one.
func (c *compression) contentName(name string) (string, bool) {
	if stem, ok := strings.CutSuffix(name, c.suffix); ok && c.suffix != "" {
		return stem, true
	}
	format, content := codec.ByName(name)
	return content, format == c.format && content != "" && !strings.HasSuffix(content, "/")
}

func (c *compression) file(node *command.Node) error {
	output, err := c.outputName(node)
	if err != nil {
		return err
	}
	input, err := c.env.Open(node.Path)
	if err != nil {
		return err
	}
	defer input.Close()
	if err := c.convert(input, node.Attr, output); err != nil || output == "" || c.keep {
		return err
	}
	return c.env.FS.Unlink(node.Path)
}

// outputName returns the file to make, or "" if there is none.
func (c *compression) outputName(node *command.Node) (string, error) {
	content, compressed := c.contentName(node.Path)
	switch {
	case node.Mode.IsDir():
		return "", isDirectory
	case node.Mode.IsSymlink():
		return "", syscall.ELOOP
	case !c.makesFiles():
		return "", nil
	case c.output != "":
		if attr, err := c.env.FS.Stat(c.output); err == nil && attr.Ino == node.Ino {
			return "", errors.New("Refusing to open an output file which will overwrite the input file")
		}
		return c.output, nil
	case !node.Mode.IsRegular():
		return "", isSpecial
	case node.Links > 1 && !c.force && !c.keep:
		return "", linkedFile{others: int(node.Links) - 1}
	case c.direction == expand && !compressed:
		return "", lacksSuffix
	case c.direction == expand:
		return content, nil
	case compressed && !c.force && c.format != codec.Zstd:
		return "", hasSuffix
	}
	return node.Path + cmp.Or(c.suffix, c.format.Suffix()), nil
}

// convert writes the input, changed, to a file or (if output is "") where the options say.
func (c *compression) convert(input *command.Input, attr sqlfs.Attr, output string) error {
	to := &counter{Writer: c.env.Stdout}
	var file *draft.File
	if c.direction > expand {
		to.Writer = io.Discard
	} else if output != "" {
		_, err := c.env.FS.Lstat(output)
		if err == nil && !c.force {
			return &fs.PathError{Path: output, Err: outputExists}
		}
		if file, err = draft.Create(c.env.FS, output, 0o600); err != nil {
			return err
		}
		defer file.Discard()
		to.Writer = file
	}
	from := &counter{Writer: io.Discard}
	header, err := c.transform(to, io.TeeReader(input, from), input.Name, attr)
	if err != nil && !errors.Is(err, trailingGarbage) {
		return err
	}
	if file != nil {
		change := sqlfs.AttrChange{Perm: new(attr.Mode.Perm()), UID: &attr.UID, GID: &attr.GID}
		if input.Name != "-" {
			change.Atime, change.Mtime = &attr.Atime, &attr.Mtime
		}
		if err := file.Keep(change); err != nil {
			return err
		}
	}
	c.describe(input.Name, output, sizes{read: from.count, written: to.count, framing: header})
	return err
}

// unixSystem is the code, in both gzip and zip, of the system that made a file.
const unixSystem = 3

// gzipFraming is the size of a header with no name, and a trailer.
const gzipFraming = 18

// transform returns how many of the compressed bytes are gzip's framing.
func (c *compression) transform(to io.Writer, from io.Reader, name string, attr sqlfs.Attr) (int, error) {
	if c.direction != compress {
		return c.expand(to, from)
	}
	buffered := bufio.NewWriterSize(to, chunkSize)
	writer, err := newCompressor(c.env, c.format, buffered, c.level)
	if err != nil {
		return 0, err
	}
	framing := gzipFraming
	if named, ok := writer.(*gzip.Writer); ok && name != "-" && !c.noName {
		for _, b := range []byte(path.Base(name)) {
			named.Name += string(rune(b)) // it writes Latin-1, and gzip wants the name's own bytes
		}
		named.ModTime, framing = attr.Mtime, framing+len(path.Base(name))+1
	}
	if _, err := copyContent(c.env, writer, from); err != nil {
		return 0, err
	}
	return framing, cmp.Or(writer.Close(), buffered.Flush())
}

func newCompressor(env *command.Env, format codec.Format, to io.Writer, level int) (io.WriteCloser, error) {
	writer, err := format.NewWriter(env.Context, to, level)
	if header, ok := writer.(*gzip.Writer); ok && err == nil {
		header.OS, header.ModTime = unixSystem, time.Unix(0, 0)
	}
	return writer, err
}

func (c *compression) expand(to io.Writer, from io.Reader) (framing int, err error) {
	buffered := bufio.NewReaderSize(from, chunkSize)
	format, err := codec.Detect(buffered)
	switch {
	case err != nil:
		return 0, err
	case format == c.format || c.format == codec.Zstd && format != codec.Plain:
	case c.force && c.direction == expand && c.toOutput:
		format = codec.Plain
	case buffered.Buffered() == 0 && c.format != codec.Xz:
		return 0, isTruncated
	default:
		return 0, wrongFormat
	}
	content, err := format.NewReader(buffered)
	if err != nil {
		return 0, damage(err)
	}
	framing = gzipFraming
	if named, ok := content.(*gzip.Reader); ok && named.Name != "" {
		framing += len([]rune(named.Name)) + 1
	}
	_, err = copyContent(c.env, to, content)
	_, unreadable := errors.AsType[readError](err)
	if errors.Is(err, gzip.ErrHeader) {
		return framing, trailingGarbage
	}
	if unreadable {
		return framing, damage(err)
	}
	return framing, err
}

// damage names the fault in a stream that a decoder has refused.
func damage(err error) error {
	if _, system := errors.AsType[syscall.Errno](err); system {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return isTruncated
	}
	if errors.Is(err, gzip.ErrChecksum) {
		return failsChecksum
	}
	return isCorrupt
}
