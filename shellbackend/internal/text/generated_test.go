package text_test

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

// file returns the script that writes lines made of pieces, which are spelled for printf's %b.
func (g generator) file(name string, lines, longest int, pieces ...string) string {
	var text strings.Builder
	for range lines {
		for range g.IntN(longest + 1) {
			text.WriteString(g.pick(pieces...))
		}
		text.WriteString(`\n`)
	}
	return fmt.Sprintf("printf %%b '%s%s' > %s\n", text.String(), g.pick("", pieces[0]), name)
}

// agree compares scripts of one set-up and several commands with the real tools.
func agree(t *testing.T, scripts uint64, setUp, command func(g generator) string) {
	t.Parallel()
	storetest.NeedPrograms(t, "sort", "fmt", "join")
	for seed := range storetest.Seeds(scripts) {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		script := setUp(g)
		for range 20 {
			script += fmt.Sprintf("echo \"%s\"; %[1]s 2>&1; echo $?\n", command(g))
		}
		shelltest.Agree(t, script)
	}
}

func (g generator) sortKey() string {
	position := func() string { return g.pick("1", "2", "3") + g.pick("", "", ".1", ".3") + g.pick("", "", "b") }
	return " -k" + position() + g.pick("", ","+position()) + g.pick("", "", "n", "r", "nr", "V", "h", "g", "f", "M", "di")
}

func TestSortAgreesWithGNU(t *testing.T) {
	agree(t, 8, func(g generator) string {
		return g.file("f", 90, 7, "a", "B", "b", " ", " ", `\t`, ",", ",", "0", "1", "10", "9", "-", ".", "K", "M", "e",
			"~", "jan", "Feb", ".tar", "é", `\0377`, `\0001`, `\r`, "inf", "abcdefgh")
	}, func(g generator) string {
		command := "sort" + g.pick("", "", " -n", " -V", " -h", " -g", " -f", " -b", " -d", " -i", " -M", " -fV") +
			g.pick("", " -r") + g.pick("", "", " -s", " -u") + g.pick("", " -t,", " -t.")
		for range g.IntN(3) {
			command += g.sortKey()
		}
		return command + " f"
	})
}

func TestLayoutAgreesWithGNU(t *testing.T) {
	agree(t, 8, func(g generator) string {
		return g.file("f", 25, 16, "word", "a", "longer", " ", " ", " ", " ", "  ", `\t`, ". ", ",", "(", ")", "#")
	}, func(g generator) string {
		width := g.pick("9", "20", "33")
		return g.pick(
			"fmt -w"+width+g.pick("", " -c", " -t", " -s", " -u", " -p#"), "fold -w"+width+g.pick("", " -s", " -bs"),
			"expand"+g.pick("", " -i", " -t3", " -t2,7"), "unexpand"+g.pick("", " -a", " -t3", " -t2,7", " -t1"),
		) + " f"
	})
}

func TestPairingAgreesWithGNU(t *testing.T) {
	agree(t, 8, func(g generator) string {
		pieces := []string{"a", "b", "A", " ", ","}
		return g.file("f", 12, 4, pieces...) + g.file("g", 12, 4, pieces...) + g.pick("", "sort -o f f; sort -o g g\n")
	}, func(g generator) string {
		return g.pick(
			"join"+g.pick("", " -t,", " -i", " -j2")+g.pick("", " -a1", " -v2", " -a1 -a2 -eX -o auto")+" f g",
			"comm"+g.pick("", " -1", " -23")+" f g",
			"uniq"+g.pick("", " -c", " -D", " -u", " --group")+g.pick("", " -i", " -f1", " -s1", " -w1")+" f",
		)
	})
}
