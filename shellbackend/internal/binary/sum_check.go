package binary

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// listedSum is a line of a list of sums.
type listedSum struct{ algorithm, sum, name string }

type checkCounts struct{ wellFormed, badlyFormed, unreadable, mismatched, matched int }

func (s *summer) checkList(list *command.Input) error {
	listName := wording.QuoteIfNeeded(list.Name)
	if list.Name == "-" {
		listName = "'standard input'"
	}
	var counts checkCounts
	lines := command.NewLines(list, '\n')
	for number := 1; lines.Next(); number++ {
		line := strings.TrimSuffix(string(lines.Bytes()), "\r")
		if line == "" || line[0] == '#' {
			continue
		}
		if listed, ok := s.parseListed(line); ok {
			s.checkFile(listed, &counts)
		} else {
			counts.badlyFormed++
			if s.verbosity == "warn" {
				s.env.Warnf("%s: %d: improperly formatted %s checksum line", listName, number, s.algorithm)
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	s.summarize(listName, counts)
	return nil
}

func (s *summer) parseListed(line string) (listed listedSum, ok bool) {
	line, escaped := strings.CutPrefix(strings.TrimLeft(line, " \t"), `\`)
	tag, rest, _ := strings.Cut(line, "(")
	tag = strings.TrimSuffix(tag, " ")
	tagged := tag == s.algorithm || s.algorithm == "" || s.byLength && newHash(tag) != nil ||
		isBlake(tag) && isBlake(s.algorithm)
	if end := strings.LastIndexByte(rest, ')'); end >= 0 && tagged {
		listed = listedSum{algorithm: tag, sum: strings.TrimLeft(rest[end+1:], " ="), name: rest[:end]}
	} else if end := strings.IndexAny(line, " \t"); end >= 0 {
		listed = listedSum{algorithm: s.algorithm, sum: line[:end], name: line[end+1:]}
		if isBlake(s.algorithm) {
			listed.algorithm = blakeOfLength(4 * len(listed.sum))
		}
		if len(listed.name) > 1 && (listed.name[0] == ' ' || listed.name[0] == '*') {
			listed.name = listed.name[1:]
		}
	}
	if escaped {
		listed.name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(listed.name)
	}
	if s.byLength && len(listed.sum) != 2*sha1.Size {
		listed.algorithm = "SHA" + strconv.Itoa(4*len(listed.sum))
	}
	state := newHash(listed.algorithm)
	sum, err := hex.DecodeString(listed.sum)
	return listed, state != nil && err == nil && len(sum) == state.Size() && listed.name != ""
}

func (s *summer) checkFile(listed listedSum, counts *checkCounts) {
	counts.wellFormed++
	var sum string
	input, err := s.env.Open(listed.name)
	if err == nil {
		defer input.Close()
		sum, err = s.sum(listed.algorithm, input)
	}
	verdict := "OK"
	switch {
	case s.ignoreMissing && errors.Is(err, fs.ErrNotExist):
		return
	case err != nil:
		s.env.Fail(err)
		counts.unreadable, verdict = counts.unreadable+1, "FAILED open or read"
	case !strings.EqualFold(sum, listed.sum):
		counts.mismatched, verdict = counts.mismatched+1, "FAILED"
	default:
		counts.matched++
	}
	if s.verbosity == "status" || s.verbosity == "quiet" && verdict == "OK" {
		return
	}
	mark, name := "", listed.name
	if strings.Contains(name, "\n") {
		mark, name = escapeName(name)
	}
	s.env.Stdout.Line(mark + name + ": " + verdict)
}

func (s *summer) summarize(listName string, counts checkCounts) {
	if counts.matched == 0 || counts.mismatched > 0 || s.strict && counts.badlyFormed > 0 {
		s.env.Status = 1
	}
	if counts.wellFormed == 0 {
		s.env.Warnf("%s: no properly formatted checksum lines found", listName)
		return
	}
	if s.verbosity == "status" {
		return
	}
	warn := func(count int, one, many, rest string) {
		if count == 1 {
			s.env.Warnf("WARNING: 1 %s %s", one, rest)
		} else if count > 1 {
			s.env.Warnf("WARNING: %d %s %s", count, many, rest)
		}
	}
	warn(counts.badlyFormed, "line is", "lines are", "improperly formatted")
	warn(counts.unreadable, "listed file", "listed files", "could not be read")
	warn(counts.mismatched, "computed checksum", "computed checksums", "did NOT match")
	if s.ignoreMissing && counts.matched == 0 {
		s.env.Warnf("%s: no file was verified", listName)
	}
}
