package glob

import (
	"errors"
	"fmt"
	"strings"
)

// ExpandBraces returns the globs that one with {a,b} stands for.
func ExpandBraces(text string) ([]string, error) {
	const maxGlobs = 10_000
	globs := []string{""}
	for {
		open := strings.IndexByte(text, '{')
		if open < 0 {
			return product(globs, "", []string{text}), nil
		}
		if open > 0 && (text[open-1] == '\\' || text[open-1] == '[') {
			globs, text = product(globs, "", []string{text[:open+1]}), text[open+1:]
			continue
		}
		list, rest, closed := strings.Cut(text[open+1:], "}")
		choices := strings.Split(list, ",")
		switch {
		case strings.Contains(list, "{"):
			return nil, errors.New("nested alternate groups are not allowed")
		case !closed:
			return nil, errors.New("unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)")
		case len(globs)*len(choices) > maxGlobs:
			return nil, fmt.Errorf("it exceeds the limit of %d alternatives", maxGlobs)
		}
		globs, text = product(globs, text[:open], choices), rest
	}
}

func product(heads []string, middle string, tails []string) (joined []string) {
	for _, head := range heads {
		for _, tail := range tails {
			joined = append(joined, head+middle+tail)
		}
	}
	return joined
}
