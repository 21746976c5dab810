package rerere

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// normalizer rewrites conflicts so that the same one looks the same whichever side was merged into
// which: it drops the labels and the base, and puts the two sides in order.
type normalizer struct {
	markerSize int
	rest       string
}

// normalize returns a file's normal form, and the name of its conflicts, which is "" if it has none.
// It returns false if the markers do not pair up.
func normalize(text string, markerSize int) (normal, id string, ok bool) {
	n := normalizer{markerSize, text}
	var whole, hashed strings.Builder
	for n.rest != "" {
		line, marker := n.next()
		if marker != '<' {
			whole.WriteString(line)
			continue
		}
		sides, ok := n.conflict(0)
		if !ok {
			return "", "", false
		}
		whole.WriteString(n.join(sides))
		hashed.WriteString(sides[0] + "\x00" + sides[1] + "\x00")
	}
	if hashed.Len() > 0 {
		id = fmt.Sprintf("%x", sha1.Sum([]byte(hashed.String())))
	}
	return whole.String(), id, true
}

// next returns a line, and the character that it is a marker of, or 0.
func (n *normalizer) next() (line string, marker byte) {
	end := cmp.Or(strings.IndexByte(n.rest, '\n')+1, len(n.rest))
	line, n.rest = n.rest[:end], n.rest[end:]
	if len(line) <= n.markerSize || strings.Trim(line[:n.markerSize], line[:1]) != "" {
		return line, 0
	}
	after := rune(line[n.markerSize])
	if strings.Contains("<>", line[:1]) && after == ' ' || strings.Contains("|=", line[:1]) && unicode.IsSpace(after) {
		return line, line[0]
	}
	return line, 0
}

// conflict reads what follows an opening marker.
func (n *normalizer) conflict(depth int) (sides []string, ok bool) {
	const deepest = 100
	var ours, base, theirs strings.Builder
	into := &ours
	for n.rest != "" && depth < deepest {
		switch line, marker := n.next(); {
		case marker == 0:
			into.WriteString(line)
		case marker == '<':
			inner, ok := n.conflict(depth + 1)
			if !ok {
				return nil, false
			}
			into.WriteString(n.join(inner))
		case marker == '|' && into == &ours:
			into = &base
		case marker == '=' && into != &theirs:
			into = &theirs
		default:
			sides = []string{ours.String(), theirs.String()}
			slices.Sort(sides)
			return sides, marker == '>' && into == &theirs
		}
	}
	return nil, false
}

func (n *normalizer) join(sides []string) string {
	marker := func(sign string) string { return strings.Repeat(sign, n.markerSize) + "\n" }
	return marker("<") + sides[0] + marker("=") + sides[1] + marker(">")
}
