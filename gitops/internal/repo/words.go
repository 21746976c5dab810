package repo

import "errors"

// SplitWords splits at blanks, and knows quotes and backslashes.
func SplitWords(text string) (words []string, err error) {
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n'):
			if started {
				words, word, started = append(words, string(word)), nil, false
			}
			continue
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == quote:
			quote = 0
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			word = append(word, text[i])
		default:
			word = append(word, c)
		}
		started = true
	}
	if quote != 0 {
		return nil, errors.New("unclosed quote")
	}
	if started {
		words = append(words, string(word))
	}
	return words, nil
}
