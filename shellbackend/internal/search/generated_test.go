package search_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// pattern returns one that cannot match the empty text, where the real tools have their own faults.
func (g generator) pattern() string {
	atom := func() string {
		return g.pick("a", "b", "ab", "cab", "é", ".", "[ab]", "[^a]", " ", "(a|b)", "(ab|a)", "(ba|cab)")
	}
	repeated := func() string { return g.pick("", atom()+g.pick("", "*", "+", "?", "{2}", "{1,2}")) }
	return g.pick("", "", "", "^") + repeated() + atom() + repeated() + g.pick("", "", "", "$")
}

func agreeOnGeneratedSearches(t *testing.T, search func(g generator) string) {
	for seed := range storetest.Seeds(2) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		var script strings.Builder
		script.WriteString("printf '")
		for range 120 {
			script.WriteString(g.pick("a", "b", "ab", "cab", "A", "é", "É", " ", " ", `\n`, `\n`))
		}
		script.WriteString("' >f; export TERM=xterm\n")
		for range 30 {
			fmt.Fprintf(&script, "{ %s; echo $?; } | cksum | tr '\\n' ' '; cat <<'END'\n%[1]s\nEND\n", search(g))
		}
		shelltest.Agree(t, script.String())
	}
}

func (g generator) flags() string {
	return g.pick("", "-i", "-v", "-vi") + " " + g.pick("", "-n", "-b", "-c", "-l") + " " + g.pick("", "", "-A1", "-B2", "-C1")
}

func TestGrepAgreesWithGNUOnGeneratedSearches(t *testing.T) {
	storetest.NeedPrograms(t, "grep")
	agreeOnGeneratedSearches(t, func(g generator) string {
		syntax := g.pick("-E", "-Ex", "-Ew", "-P", "-E -e '"+g.pattern()+"'", `-E -e '(.)\1'`)
		return fmt.Sprintf("grep %s %s %s -e '%s' f f", syntax, g.flags(), g.pick("", "-o", "-m2"), g.pattern())
	})
}

func TestRgAgreesWithRipgrepOnGeneratedSearches(t *testing.T) {
	storetest.NeedPrograms(t, "rg")
	agreeOnGeneratedSearches(t, func(g generator) string {
		output := g.pick("", "", "-o", "--column", "--vimgrep", "--heading", "-r '<$0>'", "--color always")
		flags := g.flags()
		if strings.Contains(flags, "-c") {
			output = g.pick("", "-x") // ripgrep counts nothing for -c -o -v
		}
		return fmt.Sprintf("rg -j1 %s %s -e '%s' f f", flags, output, g.pattern())
	})
}
