package files

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// transferSize is a buffer's size: one chunk of the store.
const transferSize = 64 << 10

// maxOpenPieces bounds the buffers of split -n r/N, as the limit on open files would.
const maxOpenPieces = 1024

// pieces names and opens the outputs of split.
type pieces struct {
	env                     *command.Env
	alphabet, start, ending string
	width                   int
	filter                  string
	verbose, skipEmpty      bool
	source                  sqlfs.Attr

	prefix string
	// digits is the next suffix, as places in the alphabet, or nil if there are no more.
	digits []int
	// widens lets the suffix grow before it runs out, in a way that keeps names in order: yz, zaaa.
	widens bool
	open   []piece
}

type piece struct {
	buffer *bufio.Writer
	close  func() error
}

// prepare sets the first name. The count of pieces is zero if it is not known.
func (p *pieces) prepare(prefix string, count int64) error {
	if strings.Contains(p.ending, "/") {
		return command.Usagef("invalid suffix %s, contains directory separator", wording.Cite(p.env, p.ending))
	}
	p.prefix, p.widens = prefix, p.width == 0 && p.start == "" && count == 0
	needed := len(strconv.FormatInt(max(0, count-1), len(p.alphabet)))
	if p.width > 0 && p.width < needed {
		return command.Errorf("the suffix length needs to be at least %d", needed)
	}
	p.digits = make([]int, min(cmp.Or(p.width, max(2, needed)), sqlfs.MaxName+1))
	start := strings.TrimLeft(p.start, "0")
	if strings.Trim(start, p.alphabet) != "" {
		return command.Usagef("%s: invalid start value for numerical suffix", wording.Cite(p.env, p.start))
	}
	if len(start) > len(p.digits) {
		return command.Usagef("numerical suffix start value is too large for the suffix length")
	}
	for i, digit := range start {
		p.digits[len(p.digits)-len(start)+i] = max(0, strings.IndexRune(p.alphabet, digit))
	}
	return nil
}

func (p *pieces) nextName() string {
	name, last := []byte(p.prefix), len(p.alphabet)-1
	for _, digit := range p.digits {
		name = append(name, p.alphabet[digit])
	}
	place := len(p.digits) - 1
	for ; place >= 0 && p.digits[place] == last; place-- {
		p.digits[place] = 0
	}
	if place < 0 {
		p.digits = nil
	} else {
		p.digits[place]++
		if p.widens && p.digits[0] == last {
			p.prefix, p.digits = p.prefix+p.alphabet[last:], make([]int, len(p.digits)+1)
		}
	}
	return string(name) + p.ending
}

// next ends the open piece, and starts another.
func (p *pieces) next() (io.Writer, error) {
	if err := p.closeAll(); err != nil {
		return nil, err
	}
	return p.add()
}

// add starts a piece beside those that are open.
func (p *pieces) add() (io.Writer, error) {
	if p.digits == nil {
		return nil, errors.New("output file suffixes exhausted")
	}
	if len(p.open) == maxOpenPieces {
		return nil, command.Errorf("the limit is %d open pieces", maxOpenPieces)
	}
	name := p.nextName()
	if p.filter != "" {
		return p.startFilter(name), nil
	}
	if existing, err := p.env.FS.Stat(name); err == nil && existing.Ino == p.source.Ino {
		return nil, command.Errorf("%s would overwrite input; aborting", wording.Quote(name))
	}
	if p.verbose {
		p.env.Stdout.Line("creating file " + wording.Quote(name))
	}
	file, err := p.env.FS.Create(name)
	if err != nil {
		return nil, err
	}
	return p.track(file, file.Close), nil
}

func (p *pieces) track(writer io.Writer, close func() error) io.Writer {
	buffer := bufio.NewWriterSize(writer, transferSize)
	p.open = append(p.open, piece{buffer, close})
	return buffer
}

func (p *pieces) startFilter(name string) io.Writer {
	reader, writer := io.Pipe()
	call := command.Call{
		Args: []string{"/bin/sh", "-c", p.filter}, Stdin: reader, Environ: append(p.env.Shell.Environ(), "FILE="+name),
	}
	done := make(chan error)
	go func() {
		status, err := p.env.Shell.Run(call)
		_, _ = io.Copy(io.Discard, reader) // a filter need not read all of its piece
		if status != 0 && err == nil {
			err = command.Errorf("with FILE=%s, exit %d from command: %s", name, status, p.filter)
		}
		done <- err
	}()
	return p.track(writer, func() error { return cmp.Or(writer.Close(), <-done) })
}

func (p *pieces) closeAll() (err error) {
	for _, piece := range p.open {
		err = cmp.Or(err, piece.buffer.Flush(), piece.close())
	}
	p.open = p.open[:0]
	return err
}
