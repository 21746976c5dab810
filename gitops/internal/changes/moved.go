package changes

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
)

// leastMoved is how many letters and digits a block needs to count as moved.
const leastMoved = 20

// moveFinder is --color-moved. The patches are made twice: first to gather their lines, then to
// print them in the colours that were found.
type moveFinder struct {
	// mode is no, plain, blocks, zebra or dimmed-zebra. spacing is the strongest mode of --color-moved-ws.
	mode, spacing string

	gathering bool
	lines     []movedLine
	// slots holds a colour, or "", for each line that is still to be printed.
	slots []Slot
}

type movedLine struct {
	sign byte
	// key is the text without the white space that does not count.
	key             string
	indent, letters int
	// block counts from 1 among blocks that touch, and is 0 for a line that has not moved.
	block int
}

func (m *moveFinder) setMode(mode string) error {
	on, isBool := config.ParseBool(mode)
	switch {
	case mode == "default" || isBool && on:
		m.mode = "zebra"
	case isBool:
		m.mode = "no"
	case slices.Contains([]string{"plain", "blocks", "zebra", "dimmed-zebra", "dimmed_zebra"}, mode):
		m.mode = strings.ReplaceAll(mode, "_", "-")
	default:
		return errors.New("color moved setting must be one of 'no', 'default', 'blocks', 'zebra', 'dimmed-zebra', 'plain'")
	}
	return nil
}

func (m *moveFinder) setSpacing(modes string) error {
	known := []string{"no", "ignore-space-at-eol", "ignore-space-change", "ignore-all-space", "allow-indentation-change"}
	m.spacing = "no"
	for mode := range strings.SplitSeq(modes, ",") {
		mode = strings.TrimSpace(mode)
		rank, before := slices.Index(known, mode), slices.Index(known, m.spacing)
		switch {
		case rank < 0:
			return fmt.Errorf("unknown color-moved-ws mode '%s', possible values are 'ignore-space-change', "+
				"'ignore-space-at-eol', 'ignore-all-space', 'allow-indentation-change'", mode)
		case min(rank, before) > 0 && rank != before && max(rank, before) == len(known)-1:
			return errors.New("color-moved-ws: allow-indentation-change cannot be combined with other whitespace modes")
		case rank == 0 || rank > before:
			m.spacing = mode
		}
	}
	return nil
}

// next takes the next line of the patches, and returns its colour if it has moved.
func (m *moveFinder) next(sign byte, text []byte, tabWidth int) (slot Slot) {
	if m.gathering {
		m.lines = append(m.lines, m.describe(sign, text, tabWidth))
	} else if len(m.slots) > 0 {
		slot, m.slots = m.slots[0], m.slots[1:]
	}
	return slot
}

func (m *moveFinder) describe(sign byte, text []byte, tabWidth int) movedLine {
	line := movedLine{sign: sign}
	if sign == ' ' {
		return line
	}
	for _, c := range text {
		if '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' {
			line.letters++
		}
	}
	const spaces = " \t\r\n\v\f"
	words := func() [][]byte {
		return bytes.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(spaces, r) })
	}
	switch m.spacing {
	case "ignore-space-at-eol":
		text = bytes.TrimRight(text, spaces)
	case "ignore-space-change":
		indented := len(words()) > 0 && strings.IndexByte(spaces, text[0]) >= 0
		text = fmt.Appendf(bytes.Join(words(), []byte(" ")), "%t", indented)
	case "ignore-all-space":
		text = bytes.Join(words(), nil)
	case "allow-indentation-change":
		line.indent, text = indentWidth(bytes.TrimLeft(text, "\f\v\r"), tabWidth)
		if len(words()) == 0 {
			text = nil
		}
	}
	line.key = string(bytes.TrimSuffix(text, []byte("\n")))
	return line
}

func (d *Differ) findMoved(list []Change) {
	m := &d.moved
	m.gathering = true
	for _, change := range list {
		if d.externalProgram(change) == "" {
			d.AppendPatch(nil, change)
		}
	}
	m.gathering = false
	m.markBlocks(d.git.CheckInterrupt)
	for i := range m.lines {
		m.slots = append(m.slots, m.slotOf(i))
	}
	m.lines = nil
}

func (m *moveFinder) markBlocks(pause func()) {
	places := map[string][]int{}
	for i, line := range m.lines {
		if line.sign != ' ' {
			places[line.key] = append(places[line.key], i)
		}
	}
	for i := 0; i < len(m.lines); pause() {
		line := m.lines[i]
		length, letters := 0, 0
		for _, other := range places[line.key] {
			if line.sign != ' ' && m.lines[other].sign != line.sign {
				length = max(length, m.sharedLength(i, other))
			}
		}
		block := m.lines[i : i+length]
		for _, member := range block {
			letters += member.letters
		}
		if length == 0 || letters < leastMoved && m.mode != "plain" {
			i++
			continue
		}
		number := 1
		if i > 0 && m.lines[i-1].sign == line.sign && strings.HasSuffix(m.mode, "zebra") {
			number += m.lines[i-1].block
		}
		for j := range block {
			block[j].block = number
		}
		i += length
	}
}

// sharedLength counts the equal lines from two places on. All must have moved sideways alike.
func (m *moveFinder) sharedLength(here, there int) (length int) {
	var shift *int
	for ; max(here, there)+length < len(m.lines); length++ {
		a, b := m.lines[here+length], m.lines[there+length]
		if a.key != b.key || a.sign != m.lines[here].sign || b.sign != m.lines[there].sign {
			break
		}
		if a.key == "" {
			continue
		}
		shift = cmp.Or(shift, new(a.indent-b.indent))
		if *shift != a.indent-b.indent {
			break
		}
	}
	return length
}

func (m *moveFinder) slotOf(i int) Slot {
	line := m.lines[i]
	if line.block == 0 {
		return ""
	}
	slot := slotOf(line.sign) + "Moved"
	if line.block%2 == 0 {
		slot += "Alternative"
	}
	borders := func(j int) bool {
		return j >= 0 && j < len(m.lines) && m.lines[j].block != 0 && m.lines[j].block%2 != line.block%2
	}
	if m.mode == "dimmed-zebra" && !borders(i-1) && !borders(i+1) {
		slot += "Dimmed"
	}
	return slot
}
