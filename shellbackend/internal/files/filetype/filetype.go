// Package filetype guesses what bytes hold, in the words of the file program.
package filetype

// The amounts of a file's start and end that [Identify] looks at.
const (
	HeadSize = 1 << 20
	TailSize = 4
)

// Kind is a guess.
type Kind struct {
	Description, MIME string
	// Charset is empty if the bytes are not text.
	Charset string
}

// Identify guesses from a file's first bytes, and its last ones unless tail is nil.
func Identify(head, tail []byte) Kind {
	switch len(head) {
	case 0:
		return Kind{Description: "empty", MIME: "application/x-empty"}
	case 1:
		return Kind{Description: "very short file (no magic)", MIME: "application/octet-stream"}
	}
	text := decode(head)
	kind, known := identifyFormat(head, tail)
	if !known && text.charset != "" {
		kind = identifyText(head, text)
	} else if !known {
		kind = Kind{Description: "data", MIME: "application/octet-stream"}
	}
	kind.Charset = text.charset
	return kind
}
