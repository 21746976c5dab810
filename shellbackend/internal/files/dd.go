package files

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"strconv"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

var ddCommand = command.Command{
	Name: "dd", Usage: "[OPERAND]...", Run: dd,
	Summary: `Copy blocks of bytes.

  if=FILE of=FILE          read and write these, not the standard streams
  bs=N ibs=N obs=N         the size of a block (512 unless given)
  count=N skip=N seek=N    copy N blocks; pass over N of the input; of the output. N that ends in B is bytes
  conv=LIST                notrunc excl nocreat sync fsync fdatasync sparse ucase lcase swab
  iflag=LIST oflag=LIST    fullblock count_bytes skip_bytes seek_bytes append
  status=LEVEL             none, noxfer or progress`,
}

// maxBuffer is the most of a block that is held at once. A larger block is copied in parts.
const maxBuffer = 1 << 20

// blockCopier does the work of dd.
type blockCopier struct {
	// readFailed tells a failure of the input from one of the output.
	readFailed            bool
	env                   *command.Env
	input, output, status string
	// sameBlocks says that bs was given, so that each block is written as it was read.
	sameBlocks        bool
	inSize, outSize   int64
	count, skip, seek int64
	// flags holds the words of conv, iflag and oflag.
	flags map[string]bool

	read, written records
	bytes         int64
	// started is when the copy began, and shown when status=progress last spoke, if it has.
	started, shown time.Time
}

type records struct{ whole, partial int64 }

func (r *records) add(length, blockSize int64) {
	r.whole, r.partial = r.whole+length/blockSize, r.partial+min(length%blockSize, 1)
}

func dd(env *command.Env) error {
	c := blockCopier{env: env, inSize: 512, outSize: 512, count: -1, flags: map[string]bool{}}
	operands, err := env.Parse()
	for i := 0; err == nil && i < len(operands); i++ {
		err = c.readOperand(operands[i])
	}
	if err != nil {
		return err
	}
	input := env.Stdin
	if c.input != "" {
		if input, err = env.Open(c.input); err != nil {
			return failed("failed to open", c.input, err)
		}
		defer input.Close()
	}
	output, file := env.Stdout.Direct(), env.Stdout.File()
	if c.output != "" {
		if file, err = c.openOutput(); err != nil {
			return failed("failed to open", c.output, err)
		}
		defer file.Close()
		output = file
	}
	c.started = time.Now()
	err = c.transfer(input, output, file)
	if errors.Is(err, syscall.EPIPE) {
		return err
	}
	report(env, err)
	c.printStatistics()
	return nil
}

func (c *blockCopier) openOutput() (*sqlfs.File, error) {
	flag := syscall.O_WRONLY
	for bit, wanted := range map[int]bool{
		syscall.O_CREAT: !c.flags["nocreat"], syscall.O_EXCL: c.flags["excl"], syscall.O_APPEND: c.flags["append"],
		syscall.O_TRUNC: !c.flags["notrunc"] && c.seek == 0,
	} {
		if wanted {
			flag |= bit
		}
	}
	return c.env.FS.OpenFile(c.output, flag, 0o666)
}

// transfer copies input to output, behind which is file unless it is a pipe.
func (c *blockCopier) transfer(input *command.Input, output io.Writer, file *sqlfs.File) error {
	if err := cmp.Or(c.skipInput(input), c.seekOutput(file)); err != nil || c.count == 0 {
		return err
	}
	// A stored file takes few large writes faster than many small ones.
	flush := func() error { return nil }
	if stored := file != nil && !lowlevel.FS.IsSpecial(file); stored && c.flags["sparse"] && !c.flags["append"] {
		holes := sparseWriter{file}
		output, flush = holes, holes.extend
	} else if stored && input.File != nil {
		buffer := bufio.NewWriterSize(output, transferSize)
		output, flush = buffer, buffer.Flush
	}
	err := cmp.Or(c.copyBlocks(input, output), c.writeError(flush()))
	if !c.sameBlocks {
		c.written.add(c.bytes, c.outSize)
	}
	if err == nil && (c.flags["fsync"] || c.flags["fdatasync"]) {
		err = c.env.FS.Sync()
	}
	return err
}

// sparseWriter seeks over each block of NULs, and so leaves a hole or what was there.
type sparseWriter struct{ file *sqlfs.File }

func (w sparseWriter) Write(block []byte) (int, error) {
	if bytes.Count(block, []byte{0}) < len(block) {
		return w.file.Write(block)
	}
	_, err := w.file.Seek(int64(len(block)), io.SeekCurrent)
	return len(block), err
}

// extend makes a hole at the end part of the file.
func (w sparseWriter) extend() error {
	end, seekErr := w.file.Seek(0, io.SeekCurrent)
	attr, err := w.file.Stat()
	if err = cmp.Or(seekErr, err); err != nil || attr.Size >= end {
		return err
	}
	return w.file.Truncate(end)
}

func (c *blockCopier) writeError(err error) error {
	return failed("error writing", cmp.Or(c.output, "standard output"), err)
}

func (c *blockCopier) skipInput(input *command.Input) (err error) {
	offset := c.inBytes(c.skip, c.inSize, "skip_bytes")
	short := false
	if offset > 0 && input.File != nil && !lowlevel.FS.IsSpecial(input.File) {
		attr, statErr := input.File.Stat()
		offset, err = input.File.Seek(offset, io.SeekCurrent)
		short, err = offset > attr.Size, cmp.Or(err, statErr)
	} else if _, err = io.CopyN(io.Discard, input, offset); errors.Is(err, io.EOF) {
		short, err = true, nil
	}
	if short && c.status != "none" {
		c.env.Warnf("%s: cannot skip to specified offset", wording.QuoteIfNeeded(cmp.Or(c.input, "standard input")))
	}
	return err
}

func (c *blockCopier) seekOutput(file *sqlfs.File) error {
	offset := c.inBytes(c.seek, c.outSize, "seek_bytes")
	switch {
	case offset == 0 || file != nil && lowlevel.FS.IsSpecial(file):
		return nil
	case file == nil:
		return command.Errorf("'standard output': cannot seek: %w", syscall.ESPIPE)
	case c.output != "" && !c.flags["notrunc"]:
		if err := file.Truncate(offset); err != nil {
			return failed("failed to truncate to "+strconv.FormatInt(offset, 10)+" bytes in output file", c.output, err)
		}
	}
	_, err := file.Seek(offset, io.SeekCurrent)
	return err
}

func (c *blockCopier) copyBlocks(input *command.Input, output io.Writer) error {
	left := int64(math.MaxInt64)
	if c.count >= 0 {
		left = c.inBytes(c.count, c.inSize, "count_bytes")
	}
	buffer := make([]byte, min(c.inSize, maxBuffer))
	for ; left > 0; left -= c.inSize {
		before := c.bytes
		length, err := c.copyBlock(input, output, buffer, min(left, c.inSize))
		c.read.add(length, c.inSize)
		skipped := c.skipDamage(input, c.inSize-length, err)
		if skipped {
			err = nil
		}
		if err == nil && (length > 0 || skipped) && c.flags["sync"] {
			err = c.pad(output, buffer, c.inSize-length)
		}
		if c.sameBlocks {
			c.written.add(c.bytes-before, c.outSize)
		}
		if err != nil || length == 0 && !skipped {
			return err
		}
	}
	return nil
}

// skipDamage passes over the rest of a block that cannot be read, if conv=noerror asks for that.
func (c *blockCopier) skipDamage(input *command.Input, rest int64, cause error) bool {
	if !c.flags["noerror"] || !c.readFailed {
		return false
	}
	if at, end, seekable := input.Remainder(); !seekable || at >= end {
		return false
	}
	c.readFailed = false
	c.env.Warnf("%v", cause)
	_, err := input.File.Seek(rest, io.SeekCurrent)
	return err == nil
}

// copyBlock copies up to size bytes, and returns how many it read. A short read ends the block.
func (c *blockCopier) copyBlock(input io.Reader, output io.Writer, buffer []byte, size int64) (int64, error) {
	var total int64
	for more := true; more && total < size; {
		part := buffer[:min(size-total, int64(len(buffer)))]
		length, err := io.ReadAtLeast(input, part, 1)
		if length == 0 {
			c.readFailed = ignoreEOF(err) != nil
			return total, failed("error reading", cmp.Or(c.input, "standard input"), ignoreEOF(err))
		}
		total, more = total+int64(length), length == len(part) || c.flags["fullblock"]
		c.convert(part[:length])
		if err := c.write(output, part[:length]); err != nil {
			return total, err
		}
	}
	return total, nil
}

func (c *blockCopier) pad(output io.Writer, buffer []byte, size int64) (err error) {
	for clear(buffer); size > 0 && err == nil; size -= int64(len(buffer)) {
		c.env.CheckInterrupt()
		err = c.write(output, buffer[:min(size, int64(len(buffer)))])
	}
	return err
}

func (c *blockCopier) write(output io.Writer, data []byte) error {
	length, err := output.Write(data)
	c.bytes += int64(length)
	c.showProgress()
	return c.writeError(err)
}

func (c *blockCopier) convert(block []byte) {
	if upper := c.flags["ucase"]; upper || c.flags["lcase"] {
		for i, b := range block {
			if upper && 'a' <= b && b <= 'z' || !upper && 'A' <= b && b <= 'Z' {
				block[i] ^= 0x20
			}
		}
	}
	if c.flags["swab"] {
		for i := 1; i < len(block); i += 2 {
			block[i-1], block[i] = block[i], block[i-1]
		}
	}
}
