package worktree

import (
	"bytes"

	"github.com/computerfs/computerfs/gitops/internal/object"
)

// conversion is how a working file differs from what is stored. The steps are in the order in which
// staging takes them, and a checkout takes them in reverse.
type conversion struct {
	filter   string
	encoding string
	endings  endings
	// ident expands $Id$.
	ident bool
}

func (t *Tree) conversion(path string) conversion {
	values := t.Attributes(path)
	c := conversion{endings: t.endings(values), ident: values["ident"] == Set}
	if filter := values["filter"]; filter != Set && filter != Unset {
		c.filter = filter
	}
	if encoding := values["working-tree-encoding"]; encoding != Unset && !sameEncoding(encoding, utf8Name) {
		c.encoding = encoding
	}
	return c
}

// needsSession reports whether converting may run a program or print, as only one goroutine may.
func (c conversion) needsSession() bool { return c.filter != "" || c.encoding != "" }

// changesCheckout reports whether a file may be written otherwise than it is stored.
func (c conversion) changesCheckout() bool { return c.needsSession() || c.ident || c.endings.crlf }

// convert returns a working file's content as it is stored. storing makes bad content fatal.
func (t *Tree) convert(s *source, data []byte, storing bool) []byte {
	if s.filter != "" {
		data = t.runFilter(s.filter, "clean", s.path, data)
	}
	if s.encoding != "" {
		data = t.decode(s, data, storing)
	}
	data, s.warning = s.endings.clean(data, func() []byte { return t.Objects.Blob(s.staged) })
	if s.ident {
		data = replaceIdents(data, "$Id$", true)
	}
	return data
}

// Clean converts a file's content as staging it at path would.
func (t *Tree) Clean(path string, data []byte) []byte {
	s := t.source(path)
	s.conversion = t.conversion(path)
	return t.convert(&s, data, false)
}

// Smudge converts stored content as checking it out at path would.
func (t *Tree) Smudge(path string, data []byte) []byte {
	c := t.conversion(path)
	if c.ident {
		data = replaceIdents(data, "$Id: "+object.Hash(object.TypeBlob, data).String()+" $", false)
	}
	data = c.endings.smudge(data)
	if c.encoding != "" {
		data = t.encode(c.encoding, path, data)
	}
	if c.filter != "" {
		data = t.runFilter(c.filter, "smudge", path, data)
	}
	return data
}

// Smudges reports whether Smudge may change what is stored at a path.
func (t *Tree) Smudges(path string) bool { return t.conversion(path).changesCheckout() }

// Normalize returns stored content as it would be stored after a checkout under today's attributes.
func (t *Tree) Normalize(path string, data []byte) []byte {
	s := source{path: path, conversion: t.conversion(path)}
	return t.convert(&s, t.Smudge(path, data), false)
}

// replaceIdents replaces each $Id$ and $Id: text $. Text of several words is from some other system,
// and is kept unless foreignToo is set.
func replaceIdents(data []byte, ident string, foreignToo bool) []byte {
	var result []byte
	for {
		before, rest, found := bytes.Cut(data, []byte("$Id"))
		result = append(result, before...)
		if !found {
			return result
		}
		text, after, closed := bytes.Cut(rest, []byte("$"))
		isIdent := closed && (len(text) == 0 || text[0] == ':' && !bytes.Contains(text, lf))
		if isIdent && (foreignToo || len(text) < 3 || !bytes.Contains(text[2:len(text)-1], []byte(" "))) {
			result, data = append(result, ident...), after
		} else {
			result, data = append(result, "$Id"...), rest
		}
	}
}
