package worktree

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/internal/pure/charset"
)

const (
	utf8Name      = "UTF-8"
	byteOrderMark = "\ufeff"
)

func canonicalEncoding(name string) string { return strings.ReplaceAll(strings.ToUpper(name), "-", "") }

func sameEncoding(a, b string) bool { return canonicalEncoding(a) == canonicalEncoding(b) }

// codecName returns the name that package charset has for a working-tree-encoding, and whether a
// byte-order mark must be added, as git's own UTF-16LE-BOM asks.
func codecName(encoding, path string) (name string, marked bool) {
	if encoding == Set {
		fatal.Stopf("true/false are no valid working-tree-encodings")
	}
	name, marked = strings.CutSuffix(strings.ToUpper(encoding), "-BOM")
	if charset.Open(name) == nil {
		fatal.Stopf("%s: the working-tree-encoding '%s' is not supported", path, encoding)
	}
	return name, marked
}

// encode turns stored text into a file's working-tree-encoding. As in git, what cannot be is left.
func (t *Tree) encode(encoding, path string, data []byte) []byte {
	name, marked := codecName(encoding, path)
	text := data
	if marked && len(data) > 0 {
		text = append([]byte(byteOrderMark), data...)
	}
	encoded, err := charset.Convert(text, utf8Name, name)
	if err != nil {
		t.Notef("error: failed to encode '%s' from %s to %s", path, utf8Name, encoding)
		return data
	}
	return encoded
}

// decode is the reverse of encode. What cannot be decoded is never stored.
func (t *Tree) decode(s *source, data []byte, storing bool) []byte {
	if len(data) == 0 {
		return data
	}
	decoded, err := t.decodeText(s, data, storing)
	if err == nil {
		return decoded
	}
	if storing {
		fatal.Check(err)
	}
	t.Notef("error: %w", err)
	return data
}

func (t *Tree) decodeText(s *source, data []byte, storing bool) ([]byte, error) {
	name, marked := codecName(s.encoding, s.path)
	if marked {
		name = "UTF-16"
	} else if err := t.checkMark(s, data); err != nil {
		return nil, err
	}
	decoded, err := charset.Convert(data, name, utf8Name)
	if err != nil {
		return nil, fmt.Errorf("failed to encode '%s' from %s to %s", s.path, s.encoding, utf8Name)
	}
	doubted := strings.FieldsFunc(cmp.Or(t.Config().Get("core.checkRoundtripEncoding"), "SHIFT-JIS"),
		func(c rune) bool { return c == ',' || c == ' ' })
	if storing && slices.ContainsFunc(doubted, func(other string) bool { return strings.EqualFold(other, s.encoding) }) {
		if again, _ := charset.Convert(decoded, utf8Name, name); !bytes.Equal(again, data) {
			return nil, fmt.Errorf("encoding '%s' from %s to %s and back is not the same", s.path, s.encoding, utf8Name)
		}
	}
	return decoded, nil
}

// checkMark requires a byte-order mark where the encoding's name gives no order, and forbids one elsewhere.
func (t *Tree) checkMark(s *source, data []byte) error {
	name := canonicalEncoding(s.encoding)
	family := strings.TrimSuffix(strings.TrimSuffix(name, "LE"), "BE")
	marks := map[string][]string{
		"UTF16": {"\xff\xfe", "\xfe\xff"},
		"UTF32": {"\xff\xfe\x00\x00", "\x00\x00\xfe\xff"},
	}[family]
	hasMark := slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) })
	bits := strings.TrimPrefix(family, "UTF")
	switch {
	case hasMark && name != family:
		t.Notef("hint: The file '%s' contains a byte order mark (BOM). Please use UTF-%s as working-tree-encoding.",
			s.path, bits)
		return fmt.Errorf("BOM is prohibited in '%s' if encoded as %s", s.path, s.encoding)
	case !hasMark && name == family && marks != nil:
		t.Notef("hint: The file '%s' is missing a byte order mark (BOM). Please use UTF-%sBE or UTF-%[2]sLE "+
			"(depending on the byte order) as working-tree-encoding.", s.path, bits)
		return fmt.Errorf("BOM is required in '%s' if encoded as %s", s.path, s.encoding)
	}
	return nil
}
