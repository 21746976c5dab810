package find

import (
	"bytes"
	"io"

	"github.com/computerfs/computerfs/command"
)

// itemSyntax says how xargs splits its input.
type itemSyntax struct {
	// delimiter is one byte, which turns quoting off, or else empty.
	delimiter string
	// wholeLines keeps the blanks inside a line.
	wholeLines bool
	endWord    string
}

// itemReader yields the items of xargs.
type itemReader struct {
	itemSyntax
	env   *command.Env
	lines *command.Lines
	// rest is what remains of the current line.
	rest      []byte
	warnedNUL bool

	item     string
	endsLine bool
	err      error
}

func newItemReader(env *command.Env, input io.Reader, syntax itemSyntax) *itemReader {
	return &itemReader{itemSyntax: syntax, env: env, lines: command.NewLines(input, (syntax.delimiter + "\n")[0])}
}

// next moves to the next item, and reports whether there is one.
func (r *itemReader) next() bool {
	if r.delimiter != "" {
		found := r.nextLine()
		r.item, r.endsLine = string(r.rest), true
		return found
	}
	for r.rest = bytes.TrimLeft(r.rest, " \t\r\f\v"); len(r.rest) == 0; r.rest = bytes.TrimLeft(r.rest, " \t\r\f\v") {
		if !r.nextLine() {
			return false
		}
	}
	word, ok := r.readWord()
	word, _, hasNUL := bytes.Cut(word, []byte{0})
	if hasNUL && !r.warnedNUL {
		r.warnedNUL = true
		r.env.Warnf("WARNING: a NUL character occurred in the input.  It cannot be passed through in the " +
			"argument list.  Did you mean to use the --null option?")
	}
	// A line that ends in a blank goes on in the next one, for -L.
	r.item, r.endsLine = string(word), len(r.rest) == 0
	return ok && (r.endWord == "" || r.item != r.endWord)
}

func (r *itemReader) nextLine() bool {
	found := r.lines.Next()
	r.rest = r.lines.Bytes()
	if !found {
		r.err = r.lines.Err()
	}
	return found
}

func (r *itemReader) readWord() (word []byte, ok bool) {
	for len(r.rest) > 0 {
		c, after := r.rest[0], r.rest[1:]
		switch {
		case (c == ' ' || c == '\t') && !r.wholeLines:
			return word, true
		case c == '\'' || c == '"':
			quoted, rest, closed := bytes.Cut(after, r.rest[:1])
			if !closed {
				r.err = command.Errorf("unmatched %s quote; by default quotes are special to xargs unless you use "+
					"the -0 option", map[byte]string{'\'': "single", '"': "double"}[c])
				return nil, false
			}
			word, r.rest = append(word, quoted...), rest
		case c == '\\' && len(after) > 0:
			word, r.rest = append(word, after[0]), after[1:]
		case c == '\\':
			if r.lines.Terminated() {
				word = append(word, '\n')
			}
			r.nextLine()
		default:
			word, r.rest = append(word, c), after
		}
	}
	return word, true
}
