package sed_test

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

func (g generator) pattern() string {
	atom := func() string {
		return g.pick("a", "b", "ab", ".", "[ab]", "[^a]", " ", `\w`, `\n`, "(a|b)", "(ab|a)") + g.pick("", "", "*", "+", "?")
	}
	return g.pick("", "", "", "^", `\<`) + atom() + g.pick("", atom()) + g.pick("", "", "", "$")
}

// twoGroups never puts ^ straight after $. There GNU sed lets it match after a newline, and POSIX does not.
func (g generator) twoGroups() string {
	return strings.Replace("("+g.pattern()+")("+g.pattern()+")", "$)(^", "$)(", 1)
}

func (g generator) command() string {
	address := func() string { return g.pick("1", "2", "4", "$", "2~3", "/"+g.pattern()+"/") }
	where := g.pick("", "", address(), address()+"!", address()+","+g.pick(address(), "+1", "~3"))
	return where + g.pick(
		"s/"+g.pattern()+"/"+g.pick("", "X", "[&]", `\U&`, `\n`)+"/"+g.pick("", "g", "2", "2g", "p", "Ig"),
		"s/"+g.twoGroups()+`/<\2|\1>/`,
		g.pick("p", "d", "n", "N", "g", "G", "h", "H", "x", "P", "=", "l", "z", "t", "T", "y/ab/ba/"),
		g.pick("a x", "i y", "c z", "{p;n}", "{$!N;P;d}"),
	)
}

func TestAgreesWithGNUOnGeneratedScripts(t *testing.T) {
	storetest.NeedPrograms(t, "sed")
	for seed := range storetest.Seeds(4) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		var script strings.Builder
		script.WriteString("printf '")
		for range 9 {
			script.WriteString(g.pick("", "a", "ab", "b a", "aab") + g.pick("", " Ab", "ba", "c") + `\n`)
		}
		script.WriteString(g.pick("", "ab") + "' >f\n")
		for range 30 {
			line := fmt.Sprintf("sed -E %s -e '%s' -e '%s' -e '%s' f f", g.pick("", "", "-n", "-s"), g.command(), g.command(), g.command())
			fmt.Fprintf(&script, "%s | cksum | tr '\\n' ' '; cat <<'END'\n%[1]s\nEND\n", line)
		}
		shelltest.Agree(t, script.String())
	}
}
