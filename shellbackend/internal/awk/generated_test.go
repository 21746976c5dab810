package awk_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func TestArraysIterateInGawksOrder(t *testing.T) {
	storetest.NeedPrograms(t, "gawk")
	keys := []string{`"k" i`, `int(rand()*1e6)`, `int(rand()*2e9)`, `int(rand()*600)-300`, `i%3 ? i*7 : "é" i`, `-i`}
	for _, key := range keys {
		shelltest.Agree(t, `gawk 'BEGIN { for (n = split("5 38 39 40 380 381 382 3500", sizes); n; n--) {
			delete a; for (i = 1; i <= sizes[n]; i++) a[`+key+`]; for (k in a) print k } }'`)
	}
}

func expression(random *rand.Rand, depth int) string {
	atoms := strings.Fields(`0 1 2.5 10 "" "a" "10" "3x" $1 $2 $3 $9 NF unset 1e3`)
	forms := []string{
		"%s + %s", "%s - %s", "%s * %s", "(%s) (%s)", "(%s < %s)", "(%s == %s)", "(%s >= %s)", "(%s && %s)",
		"(!%s || %s)", "(%s ? %s : 7)", "substr(%s, %s)", "index(%s, %s)", "length(%s) %% (1 + length(%s))",
		`sprintf("%%4s|%%d", %s, %s)`, "(int(%s) != %s)", "split(%s, parts, length(%s))",
	}
	if depth == 0 {
		return atoms[random.IntN(len(atoms))]
	}
	return fmt.Sprintf(forms[random.IntN(len(forms))],
		expression(random, random.IntN(depth)), expression(random, random.IntN(depth)))
}

func TestExpressionsAgreeWithGawk(t *testing.T) {
	storetest.NeedPrograms(t, "gawk")
	random := rand.New(rand.NewPCG(1, 2))
	var program strings.Builder
	for i := range 1000 {
		e := expression(random, 4)
		fmt.Fprintf(&program, "print %d, %q, (%s)\n", i, e, e)
	}
	shelltest.Agree(t, "cat > p <<'END'\n{"+program.String()+"}\nEND\necho '10 9.50 abc' | gawk -f p")
}
