package charset

import "fmt"

// Convert returns a whole text in another encoding. It fails if either name is unknown, if the text is
// not in the first encoding, or if the second lacks one of its characters.
func Convert(text []byte, from, to string) ([]byte, error) {
	source, target := Open(from), Open(to)
	if source == nil || target == nil {
		return nil, fmt.Errorf("cannot convert from %s to %s", from, to)
	}
	converted := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, size := source.Decode(text)
		ok := size > 0 && r != Invalid
		if ok && r != Mark {
			converted, ok = target.Encode(converted, r)
		}
		if !ok {
			return nil, fmt.Errorf("cannot convert from %s to %s", from, to)
		}
		text = text[size:]
	}
	return converted, nil
}
