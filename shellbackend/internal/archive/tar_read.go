package archive

import (
	"archive/tar"
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/codec"
)

// read lists, extracts or compares the members.
func (t *tarRun) read() error {
	input, err := t.env.Open(t.archive)
	if err != nil {
		return t.cannotOpen(err)
	}
	defer input.Close()
	plain, err := t.expand(bufio.NewReaderSize(input, chunkSize))
	if err != nil {
		return err
	}
	if t.operation == 't' {
		t.verbosity++
	}
	t.destinations = map[string]*destination{}
	err = t.eachMember(plain, t.useMember)
	if err == nil {
		// This checks the stream's checksum, and spares a pipe's writer a failure.
		_, err = copyContent(t.env, io.Discard, plain)
		err = t.readFailure(err)
	}
	for _, d := range t.destinations {
		if err := d.finish(); err != nil {
			t.complain("Cannot utime: %w", err)
		}
	}
	if err == nil {
		t.reportMissing()
	}
	return err
}

func (t *tarRun) expand(stream *bufio.Reader) (io.Reader, error) {
	format, err := codec.Detect(stream)
	if err != nil {
		return nil, fatalf("%s: Cannot read: %w", t.archive, err)
	}
	if t.format != codec.Plain && format != t.format && !t.bySuffix {
		fmt.Fprintf(t.env.Stderr(), "\n%s: stdin: not in %[1]s format\n", t.format)
		return nil, fatalf("Child returned status 1")
	}
	plain, err := format.NewReader(stream)
	return plain, t.readFailure(err)
}

func (t *tarRun) readFailure(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fatalf("Unexpected EOF in archive")
	}
	if err != nil {
		return fatalf("%s: Cannot read: %w", t.archive, err)
	}
	return nil
}

// interruptible ends the command even while package tar skips a member of any size.
type interruptible struct {
	io.Reader
	env   *command.Env
	count int64
}

func (r *interruptible) Read(p []byte) (int, error) {
	r.env.CheckInterrupt()
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}

func (t *tarRun) eachMember(plain io.Reader, use func(header *tar.Header, content io.Reader) error) error {
	const blockSize = 512
	stream := &interruptible{Reader: plain, env: t.env}
	for members := tar.NewReader(stream); ; {
		header, err := members.Next()
		switch {
		case err != nil && stream.count < blockSize, errors.Is(err, tar.ErrHeader) && stream.count == blockSize:
			t.complain("This does not look like a tar archive")
			return nil
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return t.readFailure(err)
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		if err := use(header, members); err != nil {
			return err
		}
	}
}

func (t *tarRun) useMember(header *tar.Header, content io.Reader) error {
	operand := t.selecting(header.Name)
	if operand == nil || t.current.excluded(header.Name) {
		return nil
	}
	if t.operation == 't' {
		t.announce(header)
		return nil
	}
	name, err := t.placeOf(header.Name, "member names")
	if name == "" || err != nil {
		return err
	}
	t.announce(header)
	if t.operation == 'd' {
		return t.compare(inDirectory(operand.dir, name), header, content)
	}
	if t.toOutput {
		_, err := copyContent(t.env, t.env.Stdout, content)
		return t.readFailure(err)
	}
	return t.extract(operand.dir, name, header, content)
}

// selecting returns the operand that names a member, or nil. With none, every member is named.
func (t *tarRun) selecting(name string) (first *tarOperand) {
	if t.startAt != nil && !t.startAt.matches(name) {
		return nil
	}
	t.startAt = nil
	if len(t.operands) == 0 {
		return &t.current
	}
	for i := range t.operands {
		operand := &t.operands[i]
		if !operand.pattern.matches(name) {
			continue
		}
		// What is in a directory belongs to that occurrence of the directory.
		if operand.found == 0 || !strings.HasPrefix(strings.TrimRight(name, "/"), operand.pattern.text+"/") {
			operand.found++
		}
		if t.occurrence == 0 || operand.found == t.occurrence {
			first = cmp.Or(first, operand)
		}
	}
	return first
}

func (t *tarRun) reportMissing() {
	if t.startAt != nil {
		t.complain("%s: Not found in archive", t.startAt.text)
	}
	advised := false
	for _, operand := range t.operands {
		if operand.found > 0 {
			if operand.found < t.occurrence {
				t.complain("%s: Required occurrence not found in archive", operand.name)
			}
			continue
		}
		if !advised && operand.wildcards == nil && strings.ContainsAny(operand.name, "*?[") {
			advised = true
			t.env.Warnf("Pattern matching characters used in file names")
			t.env.Warnf("Use --wildcards to enable pattern matching, or --no-wildcards to suppress this warning")
		}
		t.complain("%s: Not found in archive", wording.Escape(operand.name, "", t.env.ByteLocale()))
	}
}
