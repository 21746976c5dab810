package text

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/shellbackend/internal/order"
	"github.com/computerfs/computerfs/sqlfs"
)

const (
	// sortMemory bounds a batch: its text, and lineOverhead for each line. Ranks may triple it.
	sortMemory   = 96 << 20
	lineOverhead = 32
	// runMemory is about what reading one spilled run takes.
	runMemory = 128 << 10
)

type sorter struct {
	env   *command.Env
	order order.Order

	keys                                          []sortKey
	letters                                       string
	check, list, output, scratchDir, randomSource string
	merge, unique                                 bool
	delimiter                                     byte
	memory                                        int

	// batch is the text that has been read and not spilled, and lines counts its lines.
	batch []byte
	lines int
	// scratch holds the runs that were spilled, end to end.
	scratch *sqlfs.File
	runs    []order.Run
	// levels says, for each of them, how many merges it has been through.
	levels []int
}

func sortLines(env *command.Env) error {
	s := &sorter{env: env, memory: memoryShare(env, sortMemory)}
	names, err := env.Parse(s.options()...)
	if err == nil {
		err = s.resolve()
	}
	if err == nil && s.list != "" {
		if names, err = arguments.ReadNames(env, s.list, names); err == nil && len(names) == 0 {
			err = command.Errorf("no input from %s", wording.Quote(s.list))
		}
	}
	if err != nil {
		return err
	}
	defer s.closeScratch()
	names = arguments.OrStdin(names)
	switch {
	case s.check != "":
		return s.checkOrder(names)
	case s.merge:
		return s.mergeFiles(names)
	}
	return s.sortFiles(names)
}

func (s *sorter) open(name string) (*command.Input, error) {
	input, err := s.env.Open(name)
	if err != nil {
		return nil, command.Errorf("cannot read: %s: %w", wording.QuoteIfNeeded(name), err)
	}
	return input, nil
}

func (s *sorter) sortFiles(names []string) error {
	for _, name := range names {
		if err := s.read(name); err != nil {
			return err
		}
	}
	last, err := s.order.Sort(s.env.Context, s.batch, s.delimiter)
	if err != nil {
		return err
	}
	s.runs = append(s.runs, last...)
	return s.writeResult()
}

func (s *sorter) read(name string) error {
	input, err := s.open(name)
	if err != nil {
		return err
	}
	defer input.Close()
	start, end, _ := input.Remainder()
	s.batch = slices.Grow(s.batch, int(min(end-start, int64(s.memory)))+blockSize)
	for {
		held := len(s.batch)
		if cap(s.batch)-held < blockSize {
			s.batch = append(make([]byte, 0, held+min(3*held, s.memory)+blockSize), s.batch...)
		}
		n, err := input.Read(s.batch[held : held+blockSize])
		s.batch = s.batch[:held+n]
		s.lines += bytes.Count(s.batch[held:], []byte{s.delimiter})
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return command.Errorf("read failed: %s: %w", wording.QuoteIfNeeded(name), err)
		}
		if s.lines > 0 && len(s.batch)+s.lines*lineOverhead > s.memory {
			if err := s.spillBatch(); err != nil {
				return err
			}
		}
	}
	if len(s.batch) > 0 && s.batch[len(s.batch)-1] != s.delimiter {
		s.batch = append(s.batch, s.delimiter)
	}
	return nil
}

// spillBatch moves the whole lines of the batch to the scratch file, in order.
func (s *sorter) spillBatch() error {
	whole := bytes.LastIndexByte(s.batch, s.delimiter) + 1
	runs, err := s.order.Sort(s.env.Context, s.batch[:whole], s.delimiter)
	if err == nil {
		err = s.spill(runs)
	}
	if err == nil {
		err = s.mergeSpilled()
	}
	s.batch, s.lines = s.batch[:copy(s.batch, s.batch[whole:])], 0
	return err
}

// mergeSpilled follows a spill, and merges runs before there are too many to read at once.
func (s *sorter) mergeSpilled() error {
	width := max(16, s.memory/runMemory)
	s.levels = append(s.levels, 0)
	for {
		first := len(s.levels) - width
		if first < 0 || s.levels[first] != s.levels[len(s.levels)-1] {
			return nil
		}
		merged := slices.Clone(s.runs[first:])
		s.runs = slices.Delete(s.runs, first, len(s.runs))
		s.levels = append(s.levels[:first], s.levels[first]+1)
		if err := s.spill(merged); err != nil {
			return err
		}
	}
}

func (s *sorter) spill(runs []order.Run) (err error) {
	if s.scratch == nil {
		if s.scratch, err = scratchFile(s.env, s.scratchDir); err != nil {
			return err
		}
	}
	start, startErr := s.scratch.Seek(0, io.SeekCurrent)
	out := s.env.NewOutput(s.scratch)
	err = s.write(out, runs)
	out.Flush()
	end, endErr := s.scratch.Seek(0, io.SeekCurrent)
	s.runs = append(s.runs, s.order.Stream(io.NewSectionReader(s.scratch, start, end-start), s.delimiter))
	return cmp.Or(err, startErr, endErr)
}

func (s *sorter) closeScratch() {
	if s.scratch != nil {
		_ = s.scratch.Close() // its content is no longer wanted
	}
}

func (s *sorter) mergeFiles(names []string) error {
	var runs []order.Run
	for _, name := range names {
		input, err := s.open(name)
		if err != nil {
			return err
		}
		defer input.Close()
		runs = append(runs, s.order.Stream(input, s.delimiter))
	}
	if s.output == "" {
		return s.write(s.env.Stdout, runs)
	}
	// The output may be one of the inputs, so they are read to their ends first.
	if err := s.spill(runs); err != nil {
		return err
	}
	return s.writeResult()
}

func (s *sorter) writeResult() error {
	opened := false
	err := writeTo(s.env, s.output, func(out *command.Output) error {
		opened = true
		return s.write(out, s.runs)
	})
	if !opened {
		return command.Errorf("open failed: %s: %w", wording.QuoteIfNeeded(s.output), err)
	}
	return err
}

func (s *sorter) write(out *command.Output, runs []order.Run) error {
	var previous []byte
	seen := 0
	return order.Merge(runs, func(line *order.Line) {
		seen++
		if s.unique {
			if seen%4096 == 0 {
				s.env.CheckInterrupt()
			}
			if seen > 1 && bytes.Equal(line.Rank, previous) {
				return
			}
			previous = append(previous[:0], line.Rank...)
		}
		out.Bytes(line.Text)
		out.Byte(s.delimiter)
	})
}

func (s *sorter) checkOrder(names []string) error {
	if len(names) > 1 {
		return command.Errorf("extra operand %s not allowed with -c", wording.Quote(names[1]))
	}
	if s.output != "" {
		return errors.New("options '-co' are incompatible")
	}
	input, err := s.env.Open(names[0])
	if err != nil {
		return command.Errorf("open failed: %s: %w", wording.QuoteIfNeeded(names[0]), err)
	}
	defer input.Close()
	var line order.Line
	var previous []byte
	run := s.order.Stream(input, s.delimiter)
	for number := 1; run.Next(&line); number++ {
		difference := bytes.Compare(previous, line.Rank)
		if number > 1 && (difference > 0 || difference == 0 && s.unique) {
			if s.check == "diagnose-first" {
				s.env.Warnf("%s:%d: disorder: %s", names[0], number, line.Text)
			}
			return command.Exit(1)
		}
		previous = append(previous[:0], line.Rank...)
	}
	return run.Err()
}
