package bash

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
)

// readThrough appends input up to and including a delimiter. It leaves the rest for the next reader.
func (sh *shell) readThrough(input stream.Bound, line []byte, delimiter byte) ([]byte, error) {
	for step := 256; ; step = min(2*step, 64<<10) {
		line = slices.Grow(line, step)
		n, err := input.Target.ReadThrough(input.Context, line[len(line):len(line)+step], int(delimiter))
		if line = line[:len(line)+n]; n > 0 && line[len(line)-1] == delimiter {
			return line, nil
		}
		if err != nil {
			sh.checkAlive()
			return line, err
		}
		sh.checkValue(len(line))
	}
}

// inputOptions reads the -u and -d of read and mapfile.
func (sh *shell) inputOptions(flags *flags) (input stream.Bound, delimiter byte, ok bool) {
	input, delimiter = sh.bound(0), '\n'
	if flags.has('d') {
		delimiter = (flags.value('d') + "\x00")[0]
	}
	if flags.has('u') {
		descriptor, err := strconv.Atoi(flags.value('u'))
		if err != nil || descriptor < 0 {
			return input, 0, sh.rejectf("%s: invalid file descriptor specification", flags.value('u'))
		}
		if input = sh.bound(descriptor); input.Target == nil {
			return input, 0, sh.rejectf("%d: invalid file descriptor: Bad file descriptor", descriptor)
		}
	}
	return input, delimiter, true
}

// countOption reads an option's number, which is zero or more.
func (sh *shell) countOption(flags *flags, letter byte, otherwise int64, what string) (int64, bool) {
	if !flags.has(letter) {
		return otherwise, true
	}
	count, ok := parseInteger(flags.value(letter))
	return count, ok && count >= 0 || sh.rejectf("%s: invalid %s", flags.value(letter), what)
}

// record is what read has read. escaped lists the offsets of characters that had a backslash.
type record struct {
	text    []byte
	escaped []int
}

// statusTimeout is that of a read which ran out of time, as if by SIGALRM.
const statusTimeout = 128 + 14

func (sh *shell) readBuiltin(args []string) int {
	flags, names, ok := sh.parseFlags(args, "ersa:d:i:n:N:p:t:u:")
	if !ok {
		return statusUsage
	}
	input, delimiter, ok := sh.inputOptions(&flags)
	count, counted := sh.countOption(&flags, max(flags.last("nN"), 'N'), -1, "number")
	if !ok || !counted {
		return 1
	}
	if flags.has('t') {
		seconds, err := strconv.ParseFloat(flags.value('t'), 64)
		if err != nil || !(seconds >= 0) {
			return sh.failf("%s: invalid timeout specification", flags.value('t'))
		}
		if seconds == 0 {
			return statusOf(input.Target.Ready())
		}
		var cancel context.CancelFunc
		input.Context, cancel = context.WithTimeout(input.Context, time.Duration(min(seconds, 1e9)*float64(time.Second)))
		defer cancel()
	}
	sh.awaitInput(input)
	if sh.flow != onward {
		return sh.status
	}
	r := record{text: sh.input[:0]}
	var err error
	if count < 0 {
		err = sh.readRecord(&r, input, delimiter, flags.has('r'))
	} else {
		err = sh.readCharacters(&r, input, delimiter, count, &flags)
	}
	sh.input = r.text
	status := statusOf(err == nil)
	if errors.Is(err, context.DeadlineExceeded) {
		status = statusTimeout
	} else if err != nil && !errors.Is(err, io.EOF) {
		return sh.failf("read error: %s: %s", cmp.Or(flags.value('u'), "0"), wording.Reason(err))
	}
	if !sh.distribute(&r, names, &flags) {
		return 1
	}
	return status
}

// awaitInput runs the traps of the signals that come while there is nothing to read.
func (sh *shell) awaitInput(input stream.Bound) {
	for sh.process.trapped.Load() != 0 && input.Target.Blocks() && input.Context.Err() == nil && sh.flow == onward {
		ctx, cancel := context.WithCancel(input.Context)
		sh.process.wake.Store(&cancel)
		if sh.process.pending.Load() == 0 {
			_, _ = input.Target.ReadThrough(ctx, nil, -1) // it only waits
		}
		cancel()
		sh.checkpoint()
	}
}

func (sh *shell) readRecord(r *record, input stream.Bound, delimiter byte, raw bool) (err error) {
	for more := true; more; {
		start := len(r.text)
		if r.text, err = sh.readThrough(input, r.text, delimiter); err == nil {
			r.text = r.text[:len(r.text)-1]
		}
		if bytes.IndexByte(r.text[start:], 0) >= 0 {
			r.text = append(r.text[:start], bytes.ReplaceAll(r.text[start:], []byte{0}, nil)...)
		}
		more = !raw && r.unescape(start) && err == nil
		if more && delimiter != '\n' {
			r.escaped, r.text = append(r.escaped, len(r.text)), append(r.text, delimiter)
		}
	}
	return err
}

// unescape removes the backslashes from start on, and reports whether the text ended in one.
func (r *record) unescape(start int) bool {
	kept, pending := r.text[:start], false
	for _, c := range r.text[start:] {
		switch {
		case pending && c != '\n':
			r.escaped, kept = append(r.escaped, len(kept)), append(kept, c)
		case !pending && c != '\\':
			kept = append(kept, c)
		}
		pending = !pending && c == '\\'
	}
	r.text = kept
	return pending
}

// readCharacters is read -n, and -N.
func (sh *shell) readCharacters(r *record, input stream.Bound, delimiter byte, count int64, flags *flags) error {
	one, start, pending, bytewise := make([]byte, 1), 0, false, sh.bytewise()
	for count > 0 {
		if _, err := io.ReadFull(input, one); err != nil {
			sh.checkAlive()
			return err
		}
		c, escaped := one[0], pending
		switch pending = !escaped && c == '\\' && !flags.has('r'); {
		case !escaped && !pending && c == delimiter && !flags.has('N'):
			return nil
		case pending, escaped && c == '\n', c == 0:
			continue
		case escaped:
			r.escaped = append(r.escaped, len(r.text))
		}
		if r.text = append(r.text, c); bytewise || utf8.FullRune(r.text[start:]) {
			start, count = len(r.text), count-1
		}
		sh.checkValue(len(r.text))
	}
	return nil
}

// distribute splits a record among variables. The last takes all that is left.
func (sh *shell) distribute(r *record, names []string, flags *flags) bool {
	s := splitter{text: string(r.text), escaped: r.escaped, separators: sh.separators()}
	if flags.has('N') {
		s.separators = ""
	}
	if len(names) == 0 && !flags.has('a') {
		return sh.set("REPLY", s.text)
	}
	s.skipBlanks()
	if flags.has('a') {
		var fields []string
		for s.at < len(s.text) {
			fields = append(fields, s.field())
			sh.checkValue(fieldOverhead * len(fields))
		}
		if !script.IsName(flags.value('a')) {
			sh.invalidName(flags.value('a'))
			return false
		}
		return sh.setArray(flags.value('a'), fields)
	}
	for _, name := range names[:len(names)-1] {
		if !sh.setReference(name, s.field()) {
			return false
		}
	}
	return sh.setReference(names[len(names)-1], s.remainder())
}

type splitter struct {
	text, separators string
	escaped          []int
	at               int
}

// separatorAt returns the size of the separator at an offset, or 0.
func (s *splitter) separatorAt(at int) int {
	if at >= len(s.text) || strings.IndexByte(s.separators, s.text[at]) < 0 {
		return 0
	}
	_, size := utf8.DecodeRuneInString(s.text[at:])
	if _, escaped := slices.BinarySearch(s.escaped, at); escaped || !strings.Contains(s.separators, s.text[at:at+size]) ||
		!utf8.RuneStart(s.text[at]) && utf8.ValidString(s.separators) {
		return 0
	}
	return size
}

func (s *splitter) blankAt(at int) bool { return s.separatorAt(at) > 0 && isBlank(s.text[at]) }

func (s *splitter) skipBlanks() {
	for s.blankAt(s.at) {
		s.at++
	}
}

// field returns the next field, and moves past what separates it from the one after.
func (s *splitter) field() string {
	start := s.at
	if s.separators == "" {
		s.at = len(s.text)
	}
	for s.at < len(s.text) && s.separatorAt(s.at) == 0 {
		s.at++
	}
	field := s.text[start:s.at]
	s.skipBlanks()
	s.at += s.separatorAt(s.at)
	s.skipBlanks()
	return field
}

func (s *splitter) remainder() string {
	start, end := s.at, len(s.text)
	field := s.field()
	if s.at == end {
		return field
	}
	for end > start && s.blankAt(end-1) {
		end--
	}
	return s.text[start:end]
}
