package search

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/computerfs/computerfs/shellbackend/internal/codec"
)

// rgDecoder turns a file into UTF-8, by its suffix, its byte order mark and the options.
type rgDecoder struct {
	expand, raw bool
	encoding    encoding.Encoding
}

func (d *rgDecoder) setEncoding(name string) error {
	d.encoding, d.raw = nil, name == "none"
	switch strings.ToLower(name) {
	case "auto", "none":
	case "utf-8", "utf8":
		d.encoding = unicode.UTF8
	case "utf-16", "utf-16le":
		d.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf-16be":
		d.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "latin1", "iso-8859-1", "windows-1252", "cp1252", "ascii":
		d.encoding = charmap.Windows1252
	default:
		return fmt.Errorf("grep config error: unknown encoding: %s", name)
	}
	return nil
}

func (d *rgDecoder) decode(name string, content io.Reader) (_ io.Reader, err error) {
	if format, _ := codec.ByName(name); d.expand && format != codec.Plain {
		if content, err = codec.Expand(content); err != nil {
			return nil, err
		}
	}
	switch {
	case d.raw:
		return content, nil
	case d.encoding != nil:
		return transform.NewReader(content, unicode.BOMOverride(d.encoding.NewDecoder())), nil
	}
	return &markReader{content: content}, nil
}

func (d *rgDecoder) leavesAlone(name string, content []byte) bool {
	if d.expand {
		if format, _ := codec.ByName(name); format != codec.Plain {
			return false
		}
	}
	const firstBytesOfMarks = "\xef\xfe\xff"
	mayBeMarked := len(content) > 0 && strings.IndexByte(firstBytesOfMarks, content[0]) >= 0
	return d.raw || d.encoding == nil && !mayBeMarked
}

// markReader looks for a byte order mark in its first read, and so costs other files nothing.
type markReader struct {
	content io.Reader
	looked  bool
}

func (r *markReader) Read(p []byte) (int, error) {
	n, err := r.content.Read(p)
	if r.looked || err != nil && !errors.Is(err, io.EOF) {
		return n, err
	}
	r.looked = true
	if rest, marked := bytes.CutPrefix(p[:n], []byte("\ufeff")); marked {
		return copy(p, rest), err
	}
	if start := string(p[:min(n, 2)]); start != "\xff\xfe" && start != "\xfe\xff" {
		return n, err
	}
	whole := io.MultiReader(bytes.NewReader(bytes.Clone(p[:n])), r.content)
	r.content = transform.NewReader(whole, unicode.BOMOverride(transform.Nop))
	return r.content.Read(p)
}
