package text

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

type joinLine struct {
	fields [][]byte
	key    []byte
}

type joinSide struct {
	name     string
	lines    *command.Lines
	field    int
	unpaired bool
	// line is nil at the end. columns counts the fields of the first line, for -o auto.
	line            *joinLine
	number, columns int
}

// joinColumn is an entry of -o. Side -1 is the join field.
type joinColumn struct{ side, field int }

type joiner struct {
	env                                *command.Env
	check                              orderCheck
	sides                              [2]joinSide
	format                             []joinColumn
	separator                          []byte
	filler                             string
	foldCase, header, auto, hidePaired bool
	delimiter                          byte
}

func join(env *command.Env) error {
	j := joiner{env: env}
	names, err := env.Parse(j.options()...)
	if err := cmp.Or(err, arguments.Check(env, names, 2, 2)); err != nil {
		return err
	}
	if names[0] == "-" && names[1] == "-" {
		return errors.New("both files cannot be standard input")
	}
	for side, name := range names {
		input, err := env.Open(name)
		if err != nil {
			return err
		}
		defer input.Close()
		j.sides[side].name, j.sides[side].lines = name, command.NewLines(input, j.delimiter)
	}
	if err := j.start(); err != nil {
		return err
	}
	for j.sides[0].line != nil || j.sides[1].line != nil {
		if err := j.step(); err != nil {
			return err
		}
	}
	return j.check.verdict()
}

func (j *joiner) start() error {
	for side := range j.sides {
		s := &j.sides[side]
		if err := j.advance(side); err != nil {
			return err
		}
		if s.line != nil {
			s.columns = len(s.line.fields)
		}
	}
	left, right := &j.sides[0], &j.sides[1]
	if !j.header || left.line == nil && right.line == nil {
		return nil
	}
	j.print([2]*joinLine{left.line, right.line})
	left.line, right.line = nil, nil
	return cmp.Or(j.advance(0), j.advance(1))
}

func (j *joiner) step() error {
	left, right := j.sides[0].line, j.sides[1].line
	side := 0
	if left == nil {
		side = 1
	} else if right != nil {
		difference := j.compare(left, right)
		if difference == 0 {
			return j.pair(left)
		}
		side = min(max(difference, 0), 1)
	}
	if j.sides[side].unpaired {
		var alone [2]*joinLine
		alone[side] = j.sides[side].line
		j.print(alone)
	}
	err := j.advance(side)
	j.check.unpaired = j.check.unpaired || left != nil && right != nil
	return err
}

// pair prints every pairing of the lines that have the key of first.
func (j *joiner) pair(first *joinLine) error {
	var groups [2][]*joinLine
	for side := range j.sides {
		for s := &j.sides[side]; s.line != nil && j.compare(s.line, first) == 0; {
			groups[side] = append(groups[side], s.line)
			if err := j.advance(side); err != nil {
				return err
			}
		}
	}
	if j.hidePaired {
		return nil
	}
	for _, left := range groups[0] {
		for _, right := range groups[1] {
			j.print([2]*joinLine{left, right})
		}
	}
	return nil
}

func (j *joiner) compare(a, b *joinLine) int {
	if j.foldCase {
		return compareFolded(a.key, b.key)
	}
	return bytes.Compare(a.key, b.key)
}

func (j *joiner) advance(side int) error {
	s := &j.sides[side]
	previous := s.line
	if !s.lines.Next() {
		s.line = nil
		return s.lines.Err()
	}
	s.number++
	s.line = &joinLine{fields: j.split(bytes.Clone(s.lines.Bytes()))}
	s.line.key = s.line.field(s.field)
	if previous != nil && j.check.applies(side) && j.compare(previous, s.line) > 0 {
		return j.check.report(j.env, side, command.Errorf("%s:%d: is not sorted: %s", s.name, s.number, s.lines.Bytes()))
	}
	return nil
}

func (j *joiner) split(line []byte) (fields [][]byte) {
	switch {
	case len(line) == 0:
		return nil
	case j.separator != nil:
		return bytes.Split(line, j.separator)
	}
	for start := skipBlanks(line, 0); start < len(line); {
		end := skipField(line, start)
		fields = append(fields, line[start:end])
		if start = skipBlanks(line, end); start == len(line) && end < start {
			fields = append(fields, nil) // blanks at the end open one more field
		}
	}
	return fields
}

func (l *joinLine) field(index int) []byte {
	if l == nil || index >= len(l.fields) {
		return nil
	}
	return l.fields[index]
}

func (j *joiner) print(lines [2]*joinLine) {
	key := cmp.Or(lines[0], lines[1]).key
	for i, column := range j.format {
		if column.side < 0 {
			j.printField(key, i == 0)
		} else {
			j.printField(lines[column.side].field(column.field), i == 0)
		}
	}
	if len(j.format) == 0 {
		j.printField(key, true)
		j.printOthers(lines[0], &j.sides[0])
		j.printOthers(lines[1], &j.sides[1])
	}
	j.env.Stdout.Byte(j.delimiter)
}

func (j *joiner) printOthers(line *joinLine, side *joinSide) {
	count := 0
	if j.auto {
		count = side.columns
	} else if line != nil {
		count = len(line.fields)
	}
	for index := range count {
		if index != side.field {
			j.printField(line.field(index), false)
		}
	}
}

func (j *joiner) printField(field []byte, first bool) {
	out := j.env.Stdout
	if !first && j.separator == nil {
		out.Byte(' ')
	} else if !first {
		out.Bytes(j.separator)
	}
	out.Bytes(field)
	if len(field) == 0 {
		out.Text(j.filler)
	}
}
