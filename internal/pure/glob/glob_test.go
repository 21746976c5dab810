package glob

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	extended, git := Options{Extended: true}, Options{DoubleStar: true}
	for _, c := range []struct {
		pattern string
		options Options
		yes, no string
	}{
		{"*.go", Options{}, "a.go .go a/b.go", "a.goo go"},
		{"*.go", Options{Pathname: true, Period: true}, "a.go", ".go .a.go a/b.go"},
		{"a?c", Options{}, "abc aéc a\xffc", "ac abbc"},
		{"a??c", Options{Bytes: true}, "aéc", "abc"},
		{"[]a-c][![:digit:]]", Options{}, "]x bx", "dx b1"},
		{`\*[a`, Options{}, "*[a", "x[a"},
		{"A*[x-z]", Options{FoldCase: true}, "aZ Abx", "ab"},
		{"+(ab|c)?(x)", extended, "ab cabx", "x abxx"},
		{"!(*.c|b).h", extended, "a.h .h", "b.h a.c.h"},
		{"*(|a)b", extended, "b aab", "aa"},
		{"a/**/b", git, "a/b a/x/y/b", "ab a/xb"},
		{"a/**", git, "a/b a/b/c", "a"},
		{"a**b", git, "axb", "a/b"},
		{strings.Repeat("*a", 30) + "b*", Options{}, "", strings.Repeat("a", 200)},
	} {
		pattern := Compile(c.pattern, c.options)
		for want, texts := range map[bool]string{true: c.yes, false: c.no} {
			for text := range strings.FieldsSeq(texts) {
				if pattern.Match(text) != want {
					t.Errorf("%q against %q: want %v", c.pattern, text, want)
				}
			}
		}
	}
}

func FuzzPartsAgreeWithMatch(f *testing.F) {
	for _, pattern := range []string{"*/", "/*", "a*b*", "+([ab])", "!(a)b", "?"} {
		f.Add(pattern, "ab/ba/b")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		if len(source) > 20 || len(text) > 20 {
			t.Skip()
		}
		pattern := Compile(source, Options{Extended: true, Bytes: true})
		prefix, suffix := -1, -1
		for i := range len(text) + 1 {
			if pattern.Match(text[:i]) {
				prefix = i
			}
			if pattern.Match(text[i:]) {
				suffix = i
			}
		}
		if pattern.Prefix(text, true) != prefix || pattern.Suffix(text, false) != suffix {
			t.Errorf("%q in %q: want the prefix %d and the suffix %d", source, text, prefix, suffix)
		}
	})
}
