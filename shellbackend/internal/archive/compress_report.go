package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/codec"
)

// complaint is a reason that a compressor passes over a file.
type complaint int

const (
	isDirectory complaint = iota
	isSpecial
	hasLinks
	hasSuffix
	lacksSuffix
	outputExists
	wrongFormat
	isTruncated
	isCorrupt
	failsChecksum
	trailingGarbage
)

// phrase is a message, in which @ is the file's name, and the status that goes with it.
type phrase struct {
	text   string
	status int
}

// phrases gives each tool's words. One that has none for a complaint uses gzip's.
var phrases = [...][trailingGarbage + 1]phrase{
	codec.Gzip: {
		isDirectory:     {"@ is a directory -- ignored", 2},
		isSpecial:       {"@ is not a directory or a regular file - ignored", 2},
		hasLinks:        {"@ has # -- file ignored", 2},
		hasSuffix:       {"@ already has .gz suffix -- unchanged", 0},
		lacksSuffix:     {"@: unknown suffix -- ignored", 2},
		outputExists:    {"@ already exists;\tnot overwritten", 2},
		wrongFormat:     {"@: not in gzip format", 1},
		isTruncated:     {"@: unexpected end of file", 1},
		isCorrupt:       {"@: invalid compressed data--format violated", 1},
		failsChecksum:   {"@: invalid compressed data--crc error", 1},
		trailingGarbage: {"@: decompression OK, trailing garbage ignored", 2},
	},
	codec.Xz: {
		isDirectory:  {"@: Is a directory, skipping", 2},
		isSpecial:    {"@: Not a regular file, skipping", 2},
		hasLinks:     {"@: Input file has more than one hard link, skipping", 2},
		hasSuffix:    {"@: File already has `.xz' suffix, skipping", 2},
		lacksSuffix:  {"@: Filename has an unknown suffix, skipping", 2},
		outputExists: {"@: File exists", 1},
		wrongFormat:  {"@: File format not recognized", 1},
		isTruncated:  {"@: Unexpected end of input", 1},
		isCorrupt:    {"@: Compressed data is corrupt", 1},
	},
	codec.Zstd: {
		isDirectory:  {"@ is a directory -- ignored ", 1},
		lacksSuffix:  {"@: unknown suffix (.zst/.tzst expected). Specify the output with -o. Ignoring.", 1},
		outputExists: {"@ already exists; not overwritten  ", 1},
		wrongFormat:  {"@: unsupported format ", 1},
	},
	codec.Bzip2: {
		isDirectory:  {"Input file @ is a directory.", 1},
		lacksSuffix:  {"Can't guess original name for @", 1},
		outputExists: {"Output file @ already exists.", 1},
		wrongFormat:  {"@ is not a bzip2 file.", 2},
		isTruncated:  {"@: Compressed file ends unexpectedly", 2},
		isCorrupt:    {"@: Data integrity error when decompressing.", 2},
	},
}

func (c complaint) Error() string { return strings.TrimLeft(phrases[codec.Gzip][c].text, "@: ") }

// linkedFile is hasLinks, with the number that stands for # in its message.
type linkedFile struct{ others int }

func (linkedFile) Error() string { return hasLinks.Error() }
func (linkedFile) Unwrap() error { return hasLinks }

// report prints why a file failed, if it did. The name of the standard input is "".
func (c *compression) report(name string, err error) {
	if err == nil {
		return
	}
	c.env.CheckInterrupt()
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		name = failed.Path
	} else if name == "" && c.format == codec.Gzip {
		name = "stdin"
	} else if name == "" {
		name = "(stdin)"
	}
	words, opening := phrase{"@: " + wording.Reason(err), 1}, ""
	if fault, ok := errors.AsType[complaint](err); ok {
		if words = phrases[c.format][fault]; words.text == "" {
			words = phrases[codec.Gzip][fault]
		}
		if c.format == codec.Gzip && fault >= wrongFormat {
			opening = "\n"
		}
	}
	if linked, ok := errors.AsType[linkedFile](err); ok {
		words.text = strings.Replace(words.text, "#", wording.Count(linked.others, "other link", "other links"), 1)
	}
	if !c.quiet || words.status == 1 {
		fmt.Fprintf(c.env.Stderr(), "%s%s: %s\n", opening, c.env.Name, strings.Replace(words.text, "@", name, 1))
	}
	if c.env.Status != 1 && words.status != 0 {
		c.env.Status = words.status
	}
}

type sizes struct {
	read, written int64
	framing       int
}

// saving returns the share of a file, in percent, that gzip has saved.
func saving(compressed, plain int64) float64 {
	if plain == 0 {
		return 0
	}
	return 100 * float64(plain-compressed) / float64(plain)
}

// describe prints what -l and -v say about a file that was converted.
func (c *compression) describe(name, output string, size sizes) {
	compressed, plain := size.read, size.written
	if c.direction == compress {
		compressed, plain = plain, compressed
	}
	saved, outcome := saving(compressed-int64(size.framing), plain), "replaced with"
	if c.keep {
		outcome = "created"
	}
	switch {
	case c.direction == list:
		content, _ := c.contentName(name)
		c.listed.add(c, content, size)
	case !c.verbose:
	case c.direction == test:
		fmt.Fprintf(c.env.Stderr(), "%s:\t OK\n", name)
	default:
		fmt.Fprintf(c.env.Stderr(), "%s:\t%5.1f%% -- %s %s\n", name, saved, outcome, cmp.Or(output, "stdout"))
	}
}

// listing is the table of gzip -l.
type listing struct {
	rows  int
	total sizes
}

func (l *listing) add(c *compression, name string, size sizes) {
	if l.rows == 0 && !c.quiet {
		c.env.Stdout.Printf("%19s %19s  ratio uncompressed_name\n", "compressed", "uncompressed")
	}
	if name == "-" {
		name = "stdout"
	}
	printSizes(c.env.Stdout, name, size)
	l.total = (sizes{l.total.read + size.read, l.total.written + size.written, size.framing})
	if !c.quiet {
		l.rows++
	}
}

func (l *listing) printTotals(out *command.Output) {
	if l.rows > 1 {
		printSizes(out, "(totals)", l.total)
	}
}

func printSizes(out *command.Output, name string, size sizes) {
	saved := saving(size.read-int64(size.framing), size.written)
	out.Printf("%19d %19d %5.1f%% %s\n", size.read, size.written, saved, name)
}
