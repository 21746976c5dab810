package regex

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

func mustCompile(t *testing.T, pattern string, options Options) *Regexp {
	t.Helper()
	re, err := Compile(pattern, options)
	if err != nil {
		t.Fatalf("%s: %v", pattern, err)
	}
	return re
}

func TestDialects(t *testing.T) {
	for _, c := range []struct {
		options       Options
		pattern, text string
		want          []int
	}{
		{Options{}, `\(a*\)b\1`, "aabaaa", []int{0, 5, 0, 2}},
		{Options{}, `a.b`, "a\nb", []int{0, 3}},
		{Options{Multiline: true}, `^b[^x]*`, "a\nb\nc", []int{2, 3}},
		{Options{FoldCase: true}, `\(é\)\1`, "éÉ", []int{0, 4, 0, 2}},
		{Options{}, `a.*`, "ab\xffc", []int{0, 2}},
		{Options{}, "\xa9", "é\xa9", []int{2, 3}},
		{Options{Bytes: true}, `a.`, "aé", []int{0, 2}},
		{Options{Syntax: Extended}, `a|ab|(x)`, "ab", []int{0, 2, -1, -1}},
		{Options{Syntax: Awk}, `\y[\t\]]\/\101{`, "a]/A{", []int{1, 5}},
		{Options{Syntax: Awk}, `\303\251+`, "éé", []int{0, 4}},
		{Options{Syntax: Emacs}, `\(a\|b\)+{1}`, "ab{1}", []int{0, 5, 1, 2}},
		{Options{Syntax: Fixed, WholeWord: true}, `a.`, "ba. a.", []int{4, 6}},
		{Options{Syntax: Perl}, `a|ab`, "ab", []int{0, 1}},
		{Options{Syntax: Perl}, `(?=(a+))a*b\1`, "baaabac", []int{3, 6, 3, 4}},
		{Options{Syntax: Perl}, `(a|b)*?\Kc`, "abc", []int{2, 3, 1, 2}},
		{Options{Syntax: Oniguruma}, `\w$`, "aé\n", []int{1, 3}},
		{Options{Syntax: Oniguruma, Longest: true}, `a|ab`, "ab", []int{0, 2}},
		{Options{Syntax: Rust}, `a$`, "a\n", nil},
	} {
		if got := mustCompile(t, c.pattern, c.options).FindStringAt(c.text, 0); !slices.Equal(got, c.want) {
			t.Errorf("%s on %q: got %v, want %v", c.pattern, c.text, got, c.want)
		}
	}
}

func TestOnlyBackReferencesCanExhaustASearch(t *testing.T) {
	text := strings.Repeat("a", 5000)
	for _, pattern := range []string{`^(a+)+[bc]|(a)`, `(?=a)(a|aa)*[bc]|a$`, `(.*)(.*)(.*)(.*)[bc]|a`} {
		if re := mustCompile(t, pattern, Options{Syntax: Perl}); re.FindStringAt(text, 0) == nil || re.Err() != nil {
			t.Errorf("%s gave up", pattern)
		}
	}
	re := mustCompile(t, `(a+)+\1[bc]`, Options{Syntax: Perl})
	if re.MatchString(text) || !errors.Is(re.Err(), ErrLimit) || re.Err() != nil {
		t.Error("the limit was not reported once")
	}
}

func TestHugePatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{strings.Repeat("(", 1e6), "a" + strings.Repeat("*", 1e6), "((a{999}){999}){999}"} {
		if _, err := Compile(pattern, Options{Syntax: Extended}); err == nil || err.Error() != tooBig.posix {
			t.Errorf("%.30s: got %v", pattern, err)
		}
	}
}

func TestSearchesSurviveTheDFABeingDropped(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := make([]byte, 60_000)
	for i := range text {
		text[i] = "ab"[random.IntN(2)]
	}
	text = append(text, "abbbbbbbbbbbbbbbc"...)
	re := mustCompile(t, `a[ab]{15}[cd]`, Options{Syntax: Extended})
	var searches sync.WaitGroup
	for range 3 {
		searches.Go(func() {
			if start, end := re.Locate(text, 0); start != 60_000 || end != len(text) {
				t.Errorf("got %d to %d", start, end)
			}
		})
	}
	searches.Wait()
}

func FuzzCompile(f *testing.F) {
	f.Add(`\(a\|[^[:alpha:]]\)\{1,2\}\1$`, "ab11", uint8(Basic))
	f.Add(`(?<n>a+?)(?!b)\k<n>\x{41}(?1)[\d-]`, "aaAa-", uint8(Perl))
	f.Add(`(?i)[a-z&&[^é]]\b|\pL*`, "É\xffa", uint8(Rust))
	f.Fuzz(func(t *testing.T, pattern, text string, syntax uint8) {
		re, err := Compile(pattern, Options{Syntax: Syntax(syntax % 8), FoldCase: syntax&8 != 0, Bytes: syntax&16 != 0})
		if err != nil {
			return
		}
		found := re.FindStringAt(text, 0)
		if matched := re.MatchString(text); re.Err() == nil && (matched != (found != nil) || matched && found[0] > found[1]) {
			t.Errorf("Match is %v, but FindAt is %v", matched, found)
		}
	})
}
