package bash

import (
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
)

func (sh *shell) getoptsBuiltin(args []string) int {
	if args = skipDashes(args); len(args) < 2 {
		return sh.usage()
	}
	words := sh.arguments
	if len(args) > 2 {
		words = args[2:]
	}
	next, _ := parseInteger(sh.get("OPTIND"))
	cursor := optionCursor{words: words, index: int(min(max(next, 1)-1, int64(len(words)))), offset: sh.optionOffset}
	letter, found := cursor.letter()
	var argument *string
	if found {
		letter, argument = sh.judgeOption(&cursor, letter, args[0])
	}
	if argument != nil {
		sh.set("OPTARG", *argument)
	} else {
		sh.unset(sh.resolve("OPTARG", nil))
	}
	sh.set("OPTIND", strconv.Itoa(cursor.index+1))
	sh.optionOffset = cursor.offset
	if !script.IsName(args[1]) {
		return sh.invalidName(args[1])
	}
	return statusOf(sh.set(args[1], letter) && found)
}

// optionCursor is at words[index][offset], where an offset of 0 means that the word is unread.
type optionCursor struct {
	words         []string
	index, offset int
}

func (c *optionCursor) letter() (string, bool) {
	if c.index >= len(c.words) {
		c.offset = 0
		return "?", false
	}
	word := c.words[c.index]
	if c.offset == 0 || c.offset >= len(word) {
		c.offset = 0
		if word == "--" {
			c.index++
		}
		if word == "--" || len(word) < 2 || word[0] != '-' {
			return "?", false
		}
		c.offset = 1
	}
	letter := word[c.offset : c.offset+1]
	if c.offset++; c.offset == len(word) {
		c.index, c.offset = c.index+1, 0
	}
	return letter, true
}

// judgeOption returns what getopts reports for a letter, and OPTARG or nil.
func (sh *shell) judgeOption(c *optionCursor, letter, known string) (string, *string) {
	known, silent := strings.CutPrefix(known, ":")
	problem, mark := "illegal option", "?"
	if at := strings.Index(known, letter); at >= 0 && letter != ":" {
		if !strings.HasPrefix(known[at+1:], ":") {
			return letter, nil
		}
		if c.index < len(c.words) {
			argument := c.words[c.index][c.offset:]
			c.index, c.offset = c.index+1, 0
			return letter, &argument
		}
		problem, mark = "option requires an argument", ":"
	}
	if silent {
		return mark, &letter
	}
	if sh.get("OPTERR") != "0" {
		sh.complain(sh.name + ": " + problem + " -- " + letter)
	}
	return "?", nil
}
