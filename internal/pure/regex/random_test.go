package regex

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// randomPattern returns a pattern that means the same here and to package regexp.
func randomPattern(random *rand.Rand, depth int, quantifiers []string) string {
	var pattern strings.Builder
	for range 1 + random.IntN(4) {
		switch choice := random.IntN(10); {
		case choice == 0:
			pattern.WriteString(pick(random, "^", "$", `\b`, `\B`))
		case choice < 3 && depth > 0:
			inner := func() string { return pick(random, "a", "b", ".") + randomPattern(random, depth-1, quantifiers) }
			pattern.WriteString("(" + inner() + pick(random, "", "|"+inner()) + ")" + pick(random, quantifiers...))
		default:
			pattern.WriteString(pick(random, "a", "b", "ab", "cab", "B", "→", ".", " ", "[ab]", "[^a]", `\w`))
			pattern.WriteString(pick(random, quantifiers...))
		}
	}
	return pattern.String()
}

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 4000 {
		options := Options{Syntax: Extended, FoldCase: round%3 == 0}
		quantifiers := []string{"", "", "", "", "*", "+", "?", "{1,2}"}
		if round%2 == 0 {
			options.Syntax, quantifiers = Rust, append(quantifiers, "*?", "+?")
		}
		pattern := randomPattern(random, 2, quantifiers) + pick(random, "", "", "|"+randomPattern(random, 0, quantifiers))
		theirs := regexp.MustCompile(map[bool]string{true: "(?i)"}[options.FoldCase] + pattern)
		if options.Syntax == Extended {
			theirs.Longest()
		}
		ours, err := Compile(pattern, options)
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		for range 8 {
			var text []byte
			for range random.IntN(40) {
				text = append(text, pick(random, "a", "a", "b", "b", "c", "A", "B", " ", "→")...)
			}
			compareEngines(t, ours, theirs, text)
		}
	}
}

func compareEngines(t *testing.T, ours *Regexp, theirs *regexp.Regexp, text []byte) {
	want := theirs.FindAllSubmatchIndex(text, -1)
	var got [][]int
	for offsets := range ours.All(text) {
		got = append(got, slices.Clone(offsets))
	}
	line, _ := ours.FindLine(append(slices.Clone(text), '\n'), '\n')
	if !slices.EqualFunc(got, want, slices.Equal) || ours.Match(text) != (want != nil) || line == 0 != (want != nil) {
		t.Fatalf("%s on %q: got %v, want %v", theirs, text, got, want)
	}
	alone := backtracker{program: ours.forward}
	if alone.search(text, 0, bestEnd) != (want != nil) || want != nil && !slices.Equal(alone.found[:2], want[0][:2]) {
		t.Fatalf("%s on %q: the backtracker got %v, want %v", theirs, text, alone.found, want)
	}
}
