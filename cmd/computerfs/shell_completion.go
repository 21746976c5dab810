package main

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

const wordBreaks = " \t;|&<>()=`"

// complete extends the word before the cursor as far as all its candidates agree, or lists them.
func (e *editor) complete(line string, cursor int, key rune) (string, int, bool) {
	if key != '\t' {
		return "", 0, false
	}
	start := cursor
	for start > 0 && (!strings.Contains(wordBreaks, line[start-1:start]) || strings.HasSuffix(line[:start-1], `\`)) {
		start--
	}
	word, before := strings.ReplaceAll(line[start:cursor], `\`, ""), strings.TrimRight(line[:start], " \t")
	var candidates []string
	if !strings.Contains(word, "/") && (before == "" || strings.ContainsAny(before[len(before)-1:], ";|&(`")) {
		candidates = e.session.CommandNames(word)
	} else {
		candidates = e.fileNames(word)
	}
	if len(candidates) == 0 {
		return line, cursor, true
	}
	shared := slices.Min(candidates)
	for !strings.HasPrefix(slices.Max(candidates), shared) || !utf8.ValidString(shared) {
		shared = shared[:len(shared)-1]
	}
	if shared == word && len(candidates) > 1 {
		fmt.Fprintln(e.terminal, printable(strings.Join(candidates[:min(len(candidates), 100)], "  ")))
	}
	completed := line[:start]
	for _, character := range shared {
		if strings.ContainsRune(wordBreaks+`\'"$*?[]{}#!`, character) {
			completed += `\`
		}
		completed += string(character)
	}
	if len(candidates) == 1 && !strings.HasSuffix(shared, "/") {
		completed += " "
	}
	return completed + line[cursor:], len(completed), true
}

func (e *editor) fileNames(word string) (names []string) {
	dir, prefix := path.Split(word)
	files, err := e.files.Chdir(e.session.Directory())
	if err != nil {
		return nil
	}
	entries, _ := files.ReadDir(dir + ".") // a directory that cannot be read has nothing to offer
	for _, entry := range entries {
		if name := entry.Name; strings.HasPrefix(name, prefix) && (prefix != "" || name[0] != '.') {
			if target, _ := files.Stat(dir + name); target.Mode.IsDir() {
				name += "/"
			}
			names = append(names, dir+name)
		}
	}
	return names
}
